"""The nodes that ours are measured against. Usage: baselines.py NAME --ros-args ..."""

import math
import sys
from contextlib import suppress

import rclpy
import rclpy.executors
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage
from tf2_ros.transform_broadcaster import TransformBroadcaster

WHEELBASE, TRACK, RADIUS = 1.0, 0.6, 0.1
NAMES = [
    f'{name}_joint'
    for name in (
        'front_left_steering',
        'front_right_steering',
        'rear_left_wheel',
        'rear_right_wheel',
    )
]


def textbook_command(node):
    publisher = node.create_publisher(JointState, 'joint_commands', 10)

    def hear(command):
        slope = math.tan(command.drive.steering_angle)
        sides = [1 - slope * TRACK / (2 * WHEELBASE), 1 + slope * TRACK / (2 * WHEELBASE)]
        message = JointState()
        message.header.stamp = node.get_clock().now().to_msg()
        message.name = NAMES
        message.position = [math.atan2(slope, side) for side in sides] + [math.nan] * 2
        message.velocity = [math.nan] * 2 + [command.drive.speed * x / RADIUS for x in sides]
        publisher.publish(message)

    node.create_subscription(AckermannDriveStamped, 'ackermann_cmd', hear, 10)
    rclpy.spin(node)


def textbook_odometry(node):
    publisher, broadcaster = (
        node.create_publisher(Odometry, 'odom', 10),
        TransformBroadcaster(node),
    )
    x = y = yaw = before = 0.0

    def hear(joints):
        nonlocal x, y, yaw, before
        now = joints.header.stamp.sec + joints.header.stamp.nanosec / 1e9
        duration, before = now - (before or now), now
        speed = RADIUS * (joints.velocity[2] + joints.velocity[3]) / 2
        yaw_rate = speed * math.tan((joints.position[0] + joints.position[1]) / 2) / WHEELBASE
        x += speed * duration * math.cos(yaw)
        y += speed * duration * math.sin(yaw)
        yaw += yaw_rate * duration
        odom, transform = Odometry(), TransformStamped()
        for message in (odom, transform):
            message.header.stamp = joints.header.stamp
            message.header.frame_id, message.child_frame_id = 'odom', 'base_link'
        for position in (odom.pose.pose.position, transform.transform.translation):
            position.x, position.y = x, y
        for rotation in (odom.pose.pose.orientation, transform.transform.rotation):
            rotation.z, rotation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        odom.twist.twist.linear.x, odom.twist.twist.angular.z = speed, yaw_rate
        publisher.publish(odom)
        broadcaster.sendTransform(transform)

    node.create_subscription(JointState, 'joint_states', hear, 10)
    rclpy.spin(node)


def floor(node, kind, topic, outputs):
    """Bytes in and bytes out, with no maths, on the distro's cheapest stock executor."""
    sends = [
        (node.create_publisher(type(message), name, 10).publish, serialize_message(message))
        for name, message in outputs.items()
    ]

    def hear(data):
        for publish, constant in sends:
            publish(constant)

    node.create_subscription(kind, topic, hear, 10, raw=True)
    executor = None
    with suppress(ImportError):
        from rclpy.experimental import EventsExecutor

        executor = EventsExecutor()
        executor.add_node(node)
        executor.spin()
    if not executor:
        rclpy.spin(node)


def floor_command(node):
    floor(node, AckermannDriveStamped, 'ackermann_cmd', {'joint_commands': JointState(name=NAMES)})


def floor_odometry(node):
    outputs = {'odom': Odometry(), '/tf': TFMessage(transforms=[TransformStamped()])}
    floor(node, JointState, 'joint_states', outputs)


if __name__ == '__main__':
    rclpy.init()
    with suppress(KeyboardInterrupt, rclpy.executors.ExternalShutdownException):
        globals()[sys.argv[1]](rclpy.create_node(sys.argv[1]))
