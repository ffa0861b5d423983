# The controllers for ros2_control.yaml. Their names give our topics, and joints go left then right.
# With driven_wheels: all, list the rear wheels and then the front ones.
controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    steering_controller:
      type: forward_command_controller/ForwardCommandController
    wheel_controller:
      type: forward_command_controller/ForwardCommandController

steering_controller:
  ros__parameters:
    interface_name: position
    joints: [front_left_steering_joint, front_right_steering_joint]

wheel_controller:
  ros__parameters:
    interface_name: velocity
    joints: [rear_left_wheel_joint, rear_right_wheel_joint]
