"""Publishes a bag's bytes on live topics. As a script it stands in for `ros2 bag play`."""

import argparse
import sys
import time

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from rosidl_runtime_py.utilities import get_message

from ackermann_kinematics.bags.bag import Bag


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument('bag')
    for name in ('--clock', '--delay', '--rate'):
        parser.add_argument(name, type=float)
    for name in ('--topics', '--remap'):
        parser.add_argument(name, nargs='+')
    options = parser.parse_args(sys.argv[3:])
    names = dict(rule.split(':=') for rule in options.remap)
    rclpy.init(args=[])
    node = rclpy.create_node('player')
    qos = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    clock = node.create_publisher(Clock, '/clock', 1)
    with Bag(options.bag) as bag:
        publishers = {
            topic: node.create_publisher(
                get_message(bag.types[topic]), names.get(topic, topic), qos
            )
            for topic in options.topics
        }
        while not all(publisher.get_subscription_count() for publisher in publishers.values()):
            time.sleep(0.05)
        time.sleep(options.delay)
        before = None
        for topic, stamp, data in bag.messages(options.topics):
            time.sleep((stamp - (before or stamp)) / 1e9 / options.rate)
            before, now = stamp, Clock()
            now.clock.sec, now.clock.nanosec = divmod(stamp, 10**9)
            clock.publish(now)
            publishers[topic].publish(data)
    time.sleep(1)


if __name__ == '__main__':
    main()
