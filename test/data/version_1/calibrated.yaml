# The reference car. Copy this file and measure your own: only the first three values are required.
# Lengths are metres and angles radians. docs/parameters.md lists every parameter.
/**:
  ros__parameters:
    wheelbase: 2.0            # from the rear axle to the front axle
    track_width: 1.0          # between the centres of the rear tyres
    wheel_radius: 0.3         # of the rear wheels, under load

    # How far either front wheel can turn. This is the default, 50 degrees.
    # max_wheel_angle: 0.872665

    # A limit that is left out does not apply. Set these before a real car first moves.
    # max_speed: 2.0
    # max_reverse_speed: 1.0
    # max_acceleration: 1.0
    # max_deceleration: 3.0
    # max_steering_rate: 1.0
    # max_lateral_acceleration: 3.0

    # What the motors listen to: any of joint_state, drive, ros2_control and gazebo.
    outputs: [joint_state]
    use_imu: true
    steering_gain: 0.894983
    steering_offset: 0.0004514
    speed_gain: 0.996768
    speed_delay: -0.024923
    steering_delay: 0.0177234
    understeer_gradient: 0.0024978
    grip_limit: 15.9256
    rear_slip_gradient: 0.0047817
    rear_slip_progression: 0.0
    rear_slip_delay: 0.0
    gyro_gain: 0.999312
    gyro_bias: 0.0
    gyro_weight: 1.0
    position_noise: 0.0017593
    heading_noise: 0.0002063
    slip_noise: 8.6e-05
    speed_gain_error: 0.0012098
    steering_gain_error: 0.0057428
    steering_offset_error: 0.0025182
    gyro_gain_error: 0.0006321
    gyro_bias_error: 0.0002088

    # If your joints have other names than these, say so.
    # joints:
    #   front_left_steering: front_left_steering_joint
    #   front_right_steering: front_right_steering_joint
    #   rear_left_wheel: rear_left_wheel_joint
    #   rear_right_wheel: rear_right_wheel_joint
