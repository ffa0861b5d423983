# Our half of a pair with robot_localization_ekf.yaml. The EKF owns the transform and the gyro:
# a gyro fused here as well would be counted twice.
/**:
  ros__parameters:
    wheelbase: 0.5
    track_width: 0.35
    wheel_radius: 0.08

    max_wheel_angle: 0.6
    max_speed: 1.5
    publish_tf: false
    use_imu: false
