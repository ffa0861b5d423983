"""Wheel commands, slip-aware odometry and calibration for car-like robots."""
