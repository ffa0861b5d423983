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

    # What the motors listen to: joint_state, drive, twist, ros2_control and others.
    outputs: [joint_state]

    # If your joints have other names than these, say so.
    # joints:
    #   front_left_steering: front_left_steering_joint
    #   front_right_steering: front_right_steering_joint
    #   rear_left_wheel: rear_left_wheel_joint
    #   rear_right_wheel: rear_right_wheel_joint
