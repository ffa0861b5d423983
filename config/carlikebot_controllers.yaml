# The controllers for carlikebot.yaml.
controller_manager:
  ros__parameters:
    update_rate: 50
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    steering_controller:
      type: forward_command_controller/ForwardCommandController
    wheel_controller:
      type: forward_command_controller/ForwardCommandController

steering_controller:
  ros__parameters:
    interface_name: position
    joints: [virtual_front_wheel_joint]

wheel_controller:
  ros__parameters:
    interface_name: velocity
    joints: [virtual_rear_wheel_joint]
