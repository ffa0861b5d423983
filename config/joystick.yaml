# For joy_teleop: the left stick sets the speed and the right stick the steering angle, while the
# left shoulder button is held. With the button up it sends nothing, so the car brakes after
# command_timeout, and Nav2 can have it. The numbers suit an Xbox pad under joy_node.
#
#   ros2 run joy joy_node --ros-args --params-file joystick.yaml
#   ros2 run joy_teleop joy_teleop --ros-args --params-file joystick.yaml
joy_node:
  ros__parameters:
    autorepeat_rate: 20.0     # a stick that is held still must go on commanding

joy_teleop:
  ros__parameters:
    drive:
      type: topic
      interface_type: ackermann_msgs/msg/AckermannDriveStamped
      topic_name: ackermann_cmd
      deadman_buttons: [4]
      axis_mappings:
        drive-speed: {axis: 1, scale: 1.0, offset: 0.0}            # m/s at full stick
        drive-steering_angle: {axis: 3, scale: 0.4, offset: 0.0}   # radians at full stick
