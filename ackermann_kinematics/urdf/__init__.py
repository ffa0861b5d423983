"""Finds a car in a robot description, and writes its parameter file."""
