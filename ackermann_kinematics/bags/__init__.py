"""Reading, replaying and writing recordings, without ROS."""
