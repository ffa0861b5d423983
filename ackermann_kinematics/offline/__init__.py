"""Bags, replay, calibration, plots and generated files. Imports no ROS."""
