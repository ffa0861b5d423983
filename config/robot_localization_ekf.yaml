# The EKF's half of a pair with robot_localization.yaml. Point Nav2's odom_topic at odometry/filtered.
#
#   ros2 run robot_localization ekf_node --ros-args --params-file robot_localization_ekf.yaml
/**:
  ros__parameters:
    frequency: 50.0
    two_d_mode: true
    publish_tf: true
    odom_frame: odom
    base_link_frame: base_link
    world_frame: odom

    # Velocities only: the pose comes from the same encoders.
    odom0: odom
    odom0_config: [
      false, false, false,    # x, y, z
      false, false, false,    # roll, pitch, yaw
      true, true, false,      # vx, vy, vz
      false, false, true,     # angular rates
      false, false, false     # accelerations
    ]

    imu0: imu
    imu0_config: [
      false, false, false,    # x, y, z
      false, false, false,    # roll, pitch, yaw
      false, false, false,    # vx, vy, vz
      false, false, true,     # angular rates
      false, false, false     # accelerations
    ]
