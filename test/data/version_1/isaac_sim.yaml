/**:
  ros__parameters:
    use_sim_time: true
    wheelbase: 0.32
    track_width: 0.24
    wheel_radius: 0.052

    max_wheel_angle: 0.7
    max_speed: 3.0
    outputs: [joint_state]
    joints:
      front_left_steering: front_left_steering_joint
      front_right_steering: front_right_steering_joint
      rear_left_wheel: rear_left_wheel_joint
      rear_right_wheel: rear_right_wheel_joint
