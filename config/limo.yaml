# An AgileX LIMO in its Ackermann mode, under limo_ros2. Its driver takes a Twist on /cmd_vel,
# which would bypass our limits and stop, and it publishes its own /odom. So start it with those
# renamed, and with its transform off:
#
#   ros2 run limo_base limo_base --ros-args -p pub_odom_tf:=false \
#       -r /cmd_vel:=/limited_cmd_vel -r /odom:=/limo/odom
#   ros2 launch ackermann_kinematics bringup.launch.py params_file:=limo.yaml
/**:
  ros__parameters:
    wheelbase: 0.2
    track_width: 0.172
    wheel_radius: 0.045
    base_offset: 0.1          # base_link is midway between the axles in LIMO's description

    max_wheel_angle: 0.488    # the driver clips the inner wheel at 28 degrees
    max_speed: 1.0
    max_acceleration: 1.0
    max_deceleration: 2.0
    outputs: [twist]

    # The driver reports no joints and no steering angle, so the gyro gives the heading. Its
    # speed is multiplied by the cosine of the steering angle: up to 8% low at full lock.
    speed_input:
      topic: /limo/odom
      field: twist.twist.linear.x
    yaw_rate_input:
      topic: /imu
      field: angular_velocity.z
