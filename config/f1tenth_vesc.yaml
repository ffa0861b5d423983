# An F1TENTH car on a VESC, with the stock gains. Keep vesc_driver, ackermann_to_vesc and
# ackermann_mux running, and stop vesc_to_odom. Send autonomous commands to auto_cmd or cmd_vel.
# Our output goes into the mux, so its joystick and dead-man buttons stay in charge:
#
#   ros2 launch ackermann_kinematics bringup.launch.py params_file:=f1tenth_vesc.yaml \
#       ackermann_cmd_topic:=auto_cmd limited_cmd_topic:=drive
#
# The mux's joystick does not pass through our limits or stop. Never send our output to
# ackermann_cmd while the mux runs: both would then command the VESC.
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

    # The steering feedback is the command itself, so a calibration holds for commands too.
    correct_commands: true
