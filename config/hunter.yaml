# An AgileX Hunter 2 under hunter_ros2. Its driver takes a Twist on /cmd_vel, which would bypass
# our limits and stop, and it publishes its own odom and TF. So start it with those renamed:
#
#   ros2 run hunter_base hunter_base_node --ros-args -r /cmd_vel:=/limited_cmd_vel \
#       -r odom:=hunter/odom -r /tf:=/hunter/tf
#   ros2 launch ackermann_kinematics bringup.launch.py params_file:=hunter.yaml
#
# A Twist holds no angle at rest, so the driver straightens the wheels when the car stands.
/**:
  ros__parameters:
    wheelbase: 0.65
    track_width: 0.605
    wheel_radius: 0.165

    max_wheel_angle: 0.58     # of the inner wheel
    max_speed: 1.5
    max_acceleration: 1.0
    max_deceleration: 2.0
    outputs: [twist]

    speed_input:
      topic: /hunter_status
      field: linear_velocity
    steering_input:           # the driver has already made this the centre angle
      topic: /hunter_status
      field: steering_angle
