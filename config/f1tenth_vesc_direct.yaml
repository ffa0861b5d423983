# An F1TENTH car with only vesc_driver running: we command the VESC's own topics. Stop
# ackermann_to_vesc, vesc_to_odom and ackermann_mux, and give the joystick joystick.yaml, so that
# everything passes through our limits and stop. To keep the mux, use f1tenth_vesc.yaml.
/**:
  ros__parameters:
    wheelbase: 0.33
    track_width: 0.25
    wheel_radius: 0.05

    # The driver clips the servo to 0.15-0.85, which is not centred on straight ahead.
    max_steering_left: 0.313
    max_steering_right: 0.263
    max_speed: 2.0
    max_acceleration: 2.5
    max_deceleration: 5.0

    # Each scale is 1 / the stock gain: speed_to_erpm_gain, and steering_angle_to_servo_gain.
    outputs: [fields]
    speed_output: {topic: commands/motor/speed, field: data, scale: 0.000216732}
    steering_output: {topic: commands/servo/position, field: data, zero: 0.5304, scale: -0.824063}
    speed_input: {topic: sensors/core, field: state.speed, scale: 0.000216732}
    steering_input:
      {topic: sensors/servo_position_command, field: data, zero: 0.5304, scale: -0.824063}

    # The steering feedback is the command itself, so a calibration holds for commands too.
    correct_commands: true
