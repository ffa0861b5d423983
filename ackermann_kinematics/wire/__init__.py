"""Messages as bytes and fields, shared by the nodes and the bag tools. Imports no ROS."""
