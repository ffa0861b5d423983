/**:
  ros__parameters:
    wheelbase: 0.5
    track_width: 0.35
    wheel_radius: 8e-2
    front_track_width: 0.01
    reversed_joints: [left]
    joints: {rear_left_wheel: left}
/**/ackermann_command:
  ros__parameters:
    max_speed: 2
    max_jerk: .inf
    driven_wheels: all
    outputs: [ros2_control, gazebo]
/**/ackermann_simulator:
  ros__parameters:
    tyre_model: pacejka
    sim.seed: 3
teleop:
  ros__parameters:
    max_speed: 5.0
    button: 4
