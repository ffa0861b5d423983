"""Calibrates while the car drives, by running the offline fit on what it remembers."""
