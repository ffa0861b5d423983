# A hobby car whose servo and speed controller take pulse widths in microseconds, both in one
# array, with no sensors. Change the topic and the type to what your PWM driver takes.
#
# Lift the wheels and find each zero first: a wrong speed_output.zero means that the car cannot
# stop. Then time a run to find speed_output.scale. Many controllers take a first reverse pulse as
# a brake, so reversing is forbidden here until you have tried it.
/**:
  ros__parameters:
    wheelbase: 0.26
    track_width: 0.16
    wheel_radius: 0.033

    max_steering_left: 0.35
    max_steering_right: 0.35
    max_speed: 1.0
    max_reverse_speed: 0.0
    min_speed: 0.3            # the motor stalls below this
    max_acceleration: 2.0
    max_deceleration: 3.0
    max_steering_rate: 3.0

    outputs: [fields]
    steering_output:
      topic: pulse_widths
      type: std_msgs/msg/UInt16MultiArray
      field: data[0]
      zero: 1500.0
      scale: -0.001           # radians to the left for each microsecond
    speed_output:
      topic: pulse_widths
      type: std_msgs/msg/UInt16MultiArray
      field: data[1]
      zero: 1500.0
      scale: 0.01             # m/s for each microsecond

    # The odometry integrates the pulses themselves.
    steering_input: {topic: pulse_widths, field: "data[0]", zero: 1500.0, scale: -0.001}
    speed_input: {topic: pulse_widths, field: "data[1]", zero: 1500.0, scale: 0.01}
    speed_gain_error: 0.2
    steering_gain_error: 0.15
    correct_commands: true
