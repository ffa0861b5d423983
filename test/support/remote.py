"""The two ends of a drive across a network, for faults.partition."""

import json
import sys
from contextlib import suppress

import rclpy
from ackermann_msgs.msg import AckermannDriveStamped
from cars import CAR
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import JointState


def driver(node):
    """Each command has a speed of its own, so the outputs show when it arrived, and its age.

    A long history to resend from, and a queue of one, are the worst that a neighbour can choose.
    """
    publisher = node.create_publisher(AckermannDriveStamped, 'ackermann_cmd', 2000)
    sent, message = 0, AckermannDriveStamped()

    def send():
        nonlocal sent
        sent += 1
        message.drive.speed = 1 + sent / 10_000
        publisher.publish(message)

    def hear(output):
        if speed := output.velocity[2] * CAR['wheel_radius']:
            print(json.dumps(['echo', sent - round((speed - 1) * 10_000)]), flush=True)

    node.create_timer(0.02, send)
    node.create_subscription(JointState, 'joint_commands', hear, 1)


def motors(node):
    speed = arrived = 0.0

    def hear(message):
        nonlocal speed, arrived
        now, stamp = (
            message.velocity[2],
            message.header.stamp.sec + message.header.stamp.nanosec / 1e9,
        )
        if bool(now) != bool(speed):
            print(json.dumps(['driving' if now else 'braking', stamp - arrived]), flush=True)
        if now != speed:
            speed, arrived = now, stamp

    node.create_subscription(JointState, 'joint_commands', hear, 100)


if __name__ == '__main__':
    rclpy.init()
    own = rclpy.create_node(sys.argv[1])
    {'driver': driver, 'motors': motors}[sys.argv[1]](own)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(own)
