/**:
  ros__parameters:
    wheelbase: 0.26
    track_width: 0.16
    wheel_radius: 0.033

    max_wheel_angle: 0.5
    max_speed: 1.0
    max_acceleration: 1.0
    max_deceleration: 2.0
    max_steering_rate: 3.0
    outputs: [drive]

    speed_input:
      topic: limited_cmd
      field: drive.speed
    steering_input:
      topic: limited_cmd
      field: drive.steering_angle
    speed_gain_error: 0.1
    steering_gain_error: 0.15
    correct_commands: true
