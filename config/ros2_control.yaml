# A car whose joints are run by ros2_control. Give controller_manager ros2_control_controllers.yaml.
# Forward controllers repeat their last command for ever, so start with bringup.launch.py, whose
# watchdog sends the zero if command_node cannot.
/**:
  ros__parameters:
    wheelbase: 0.5
    track_width: 0.35
    wheel_radius: 0.08

    max_wheel_angle: 0.6
    max_speed: 1.5
    max_acceleration: 1.0
    max_deceleration: 3.0
    outputs: [ros2_control]
