"""A simulated car: tyre models, faulty sensors and scenarios. Imports no ROS."""
