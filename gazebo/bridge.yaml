# For ros_gz_bridge and car.urdf.xacro. Relative ROS names follow the bridge's namespace.

- ros_topic_name: commands/front_left_steering_joint
  gz_topic_name: /ackermann/front_left_steering_joint
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ

- ros_topic_name: commands/front_right_steering_joint
  gz_topic_name: /ackermann/front_right_steering_joint
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ

- ros_topic_name: commands/rear_left_wheel_joint
  gz_topic_name: /ackermann/rear_left_wheel_joint
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ

- ros_topic_name: commands/rear_right_wheel_joint
  gz_topic_name: /ackermann/rear_right_wheel_joint
  ros_type_name: std_msgs/msg/Float64
  gz_type_name: gz.msgs.Double
  direction: ROS_TO_GZ

- ros_topic_name: joint_states
  gz_topic_name: /ackermann/joint_states
  ros_type_name: sensor_msgs/msg/JointState
  gz_type_name: gz.msgs.Model
  direction: GZ_TO_ROS

- ros_topic_name: ground_truth
  gz_topic_name: /ackermann/ground_truth
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

- ros_topic_name: /clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS
