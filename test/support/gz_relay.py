"""The Gazebo half of bridge.py."""

import importlib
import json
import sys
import threading
from pathlib import Path

import gz

LOCK = threading.Lock()


def library(prefix, module=''):
    """Import a Gazebo library, whose name ends in its version."""
    found = (
        path.name.split('.')[0]
        for folder in gz.__path__
        for path in Path(folder).glob(f'{prefix}*')
    )
    return importlib.import_module(f'gz.{max(found)}{module}')


def fields(kind, message):
    def time(value):
        return {'sec': value.sec, 'nanosec': value.nsec}

    if kind == 'Clock':
        return {'clock': time(message.sim)}
    header = {'header': {'stamp': time(message.header.stamp)}}
    if kind == 'Model':
        joints = message.joint
        return header | {
            'name': [joint.name for joint in joints],
            'position': [joint.axis1.position for joint in joints],
            'velocity': [joint.axis1.velocity for joint in joints],
        }
    p, q = message.pose.position, message.pose.orientation
    pose = {'position': {'x': p.x, 'y': p.y}, 'orientation': {'z': q.z, 'w': q.w}}
    return header | {'pose': {'pose': pose}}


def main():
    transport = library('transport')
    node, publishers = transport.Node(), {}
    for index, route in enumerate(json.loads(sys.argv[1])):
        name = route['gz_type_name'].rpartition('.')[2]
        kind = getattr(library('msgs', f'.{name.lower()}_pb2'), name)
        if route['direction'] == 'ROS_TO_GZ':
            publishers[index] = node.advertise(route['gz_topic_name'], kind), kind
            continue

        def hear(message, index=index, name=name):
            with LOCK:
                print(json.dumps([index, fields(name, message)]), flush=True)

        options = transport.SubscribeOptions()
        options.msgs_per_sec = 100
        node.subscribe(kind, route['gz_topic_name'], hear, options)
    for line in sys.stdin:
        index, value = json.loads(line)
        publisher, kind = publishers[index]
        if kind.__name__ == 'Twist':
            publisher.publish(kind(linear={'x': value[0]}, angular={'z': value[1]}))
        else:
            publisher.publish(kind(data=value))


if __name__ == '__main__':
    main()
