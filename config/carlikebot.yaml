# The carlikebot of ros2_control_demos (example 11): one servo and one motor, which its four
# wheels mimic. Give controller_manager carlikebot_controllers.yaml in place of the example's
# file, and spawn joint_state_broadcaster, steering_controller and wheel_controller.
/**:
  ros__parameters:
    wheelbase: 0.325
    track_width: 0.26
    wheel_radius: 0.05
    base_offset: 0.1625
    ackermann_factor: 0.0     # both front wheels take the servo's angle

    max_wheel_angle: 0.4
    max_speed: 1.0
    max_acceleration: 1.0
    max_deceleration: 3.0
    outputs: [ros2_control]
    commanded_joints: [steering, drive]

    # The description has left and right exchanged in its names, and nothing at the front rolls.
    joints:
      steering: virtual_front_wheel_joint
      drive: virtual_rear_wheel_joint
      front_left_steering: front_right_wheel_joint
      front_right_steering: front_left_wheel_joint
      rear_left_wheel: rear_right_wheel_joint
      rear_right_wheel: rear_left_wheel_joint
      front_left_wheel: absent_front_left_wheel
      front_right_wheel: absent_front_right_wheel
