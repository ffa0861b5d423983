"""Stands in for ros_gz_bridge where that is not installed, and reads the same YAML.

Gazebo's Python is another interpreter, so gz_relay.py runs there and lines of JSON pass between.
"""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import rclpy
import yaml
from rclpy.executors import ExternalShutdownException
from rosidl_runtime_py.set_message import set_message_fields
from rosidl_runtime_py.utilities import get_message


def main():
    rclpy.init()
    node = rclpy.create_node('ros_gz_bridge')
    routes = yaml.safe_load(Path(node.declare_parameter('config_file', '').value).read_text())
    command = ['gz-python', Path(__file__).with_name('gz_relay.py'), json.dumps(routes)]
    relay = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    publishers = {}
    for index, route in enumerate(routes):
        kind, topic = get_message(route['ros_type_name']), route['ros_topic_name']
        if route['direction'] == 'GZ_TO_ROS':
            publishers[index] = node.create_publisher(kind, topic, 100)
        else:

            def send(message, index=index):
                value = getattr(message, 'data', None)
                value = (message.linear.x, message.angular.z) if value is None else value
                print(json.dumps([index, value]), file=relay.stdin, flush=True)

            node.create_subscription(kind, topic, lambda message, send=send: send(message), 10)

    def forward():
        for line in relay.stdout:
            index, fields = json.loads(line)
            message = publishers[index].msg_type()
            set_message_fields(message, fields)
            if rclpy.ok():
                publishers[index].publish(message)

    threading.Thread(target=forward, daemon=True).start()
    try:
        with suppress(KeyboardInterrupt, ExternalShutdownException):
            rclpy.spin(node)
    finally:
        relay.kill()


if __name__ == '__main__':
    sys.exit(main())
