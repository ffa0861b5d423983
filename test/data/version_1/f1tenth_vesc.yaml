/**:
  ros__parameters:
    wheelbase: 0.33
    track_width: 0.25
    wheel_radius: 0.05

    max_steering_left: 0.313
    max_steering_right: 0.263
    max_speed: 2.0
    max_acceleration: 2.5
    max_deceleration: 5.0
    outputs: [drive]

    speed_input:
      topic: sensors/core
      field: state.speed
      scale: 0.000216732      # 1 / speed_to_erpm_gain; negate it if odom runs backwards
    steering_input:
      topic: sensors/servo_position_command
      field: data
      zero: 0.5304            # steering_angle_to_servo_offset
      scale: -0.824063        # 1 / steering_angle_to_servo_gain

    correct_commands: true
