# A car in Isaac Sim, whose graph publishes /joint_states and /clock and listens on /joint_command.
# Give the steering joints a position drive and the wheels a velocity drive, and put their names here.
#
#   ros2 launch ackermann_kinematics bringup.launch.py params_file:=isaac_sim.yaml \
#       joint_commands_topic:=joint_command
/**:
  ros__parameters:
    use_sim_time: true
    wheelbase: 0.32
    track_width: 0.24
    wheel_radius: 0.052

    max_wheel_angle: 0.7
    max_speed: 3.0
    outputs: [joint_state]
    joints:
      front_left_steering: front_left_steering_joint
      front_right_steering: front_right_steering_joint
      rear_left_wheel: rear_left_wheel_joint
      rear_right_wheel: rear_right_wheel_joint
