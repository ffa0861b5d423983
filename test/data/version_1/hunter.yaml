/**:
  ros__parameters:
    wheelbase: 0.65
    track_width: 0.605
    wheel_radius: 0.165

    max_wheel_angle: 0.58     # of the inner wheel
    max_speed: 1.5
    max_acceleration: 1.0
    max_deceleration: 2.0
    outputs: [drive]

    speed_input:
      topic: hunter_status
      field: linear_velocity
    steering_input:           # this must be the centre angle
      topic: hunter_status
      field: steering_angle
