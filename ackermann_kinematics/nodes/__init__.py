"""The ROS 2 nodes: messages in, core, messages out."""
