"""Our two nodes beside ros2_controllers' C++ controller, wherever that is installed."""

import time
from pathlib import Path

import numpy as np
import yaml
from ament_index_python import get_package_prefix, get_packages_with_prefixes
from control_msgs.msg import SteeringControllerStatus
from controller_manager_msgs.srv import ConfigureController, LoadController, SwitchController
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from support.cars import CAR, NAMES
from support.ros import LATCHED, RELIABLE, Ros, stamped, twist

from .live import Probe, paced, traffic

_SECONDS = 20


def _description():
    joints = hardware = ''
    for name in NAMES:
        kind = 'position' if 'steering' in name else 'velocity'
        joints += (
            f'<link name="{name}_link"/><joint name="{name}" type="continuous">'
            f'<parent link="base_link"/><child link="{name}_link"/></joint>'
        )
        hardware += (
            f'<joint name="{name}"><command_interface name="{kind}"/>'
            f'<state_interface name="{kind}"><param name="initial_value">0</param>'
            '</state_interface></joint>'
        )
    return (
        f'<robot name="car"><link name="base_link"/>{joints}'
        '<ros2_control name="car" type="system">'
        f'<hardware><plugin>mock_components/GenericSystem</plugin></hardware>{hardware}'
        '</ros2_control></robot>'
    )


def _start_peer(ros, rate):
    kind = 'ackermann_steering_controller/AckermannSteeringController'
    manager = {'update_rate': rate, 'peer': {'type': kind}}
    controller = {
        'steering_joints_names': [NAMES[1], NAMES[0]],
        'traction_joints_names': [NAMES[3], NAMES[2]],
        'wheelbase': float(CAR['wheelbase']),
        'traction_track_width': CAR['track_width'],
        'traction_wheels_radius': CAR['wheel_radius'],
    }
    sections = {'/**/controller_manager': manager, '/**/peer': controller}
    file = ros.folder / 'peer.yaml'
    file.write_text(yaml.safe_dump({n: {'ros__parameters': x} for n, x in sections.items()}))
    ros.publisher(String, 'robot_description', LATCHED, wait=False).publish(
        String(data=_description())
    )
    program = Path(get_package_prefix('controller_manager'), 'lib/controller_manager')
    process = ros.run(program / 'ros2_control_node', *ros.arguments({}), '--params-file', file)
    for service, name, fields in (
        (LoadController, 'load', {'name': 'peer'}),
        (ConfigureController, 'configure', {'name': 'peer'}),
        (SwitchController, 'switch', {'activate_controllers': ['peer'], 'strictness': 1}),
    ):
        answer = ros.call(
            service, f'controller_manager/{name}_controller', service.Request(**fields)
        )
        assert answer.ok, process.output
    return process


def _measure(ros, rate):
    process, command, odometry = (
        _start_peer(ros, rate),
        *(Probe(ros, role) for role in ('command', 'odometry')),
    )
    heard = [
        ros.node.create_subscription(kind, f'peer/{topic}', lambda _: None, RELIABLE)
        for kind, topic in (
            (SteeringControllerStatus, 'controller_state'),
            (Odometry, 'odometry'),
            (TFMessage, 'tf_odometry'),
        )
    ]
    reference, sent, states = ros.publisher(TwistStamped, 'peer/reference'), [], []
    count, warm = (_SECONDS + 3) * rate, 3 * rate
    streams = [list(traffic(role, count, 0, rate)) for role in ('command', 'odometry')]
    # The commands run a little slow, so that they meet the peer's tick at every phase.
    for step in paced(3 * 0.99 * rate, range(3 * count)):
        index, turn = divmod(step, 3)
        if step == 3 * warm:
            command.restart(), odometry.restart()
            before, began, sent, states = process.cpu, time.monotonic(), [], []
        if turn < 2:
            (probe := (command, odometry)[turn]).collect()
            probe.send(streams[turn][index])
            continue
        for own in heard:
            while taken := own.handle.take_message(own.msg_type, True):
                states += [taken] * (own is heard[0])
        # Each command has a speed of its own, by which its effect is recognised.
        message = stamped(twist(1 + index / 1e4, 0, TwistStamped), time.time())
        sent.append((index, time.time_ns()))
        reference.publish(message)
    seconds, theirs, ours = (
        time.monotonic() - began,
        process.cpu - before,
        command.cpu + odometry.cpu,
    )
    time.sleep(0.015)
    command.collect()
    first = {}
    for data, info in states:
        wheel = deserialize_message(data, SteeringControllerStatus).linear_velocity_command[0]
        first.setdefault(round((wheel * CAR['wheel_radius'] - 1) * 1e4), info['source_timestamp'])
    waits = [first[index] - when for index, when in sent if index in first]
    return (
        f'{rate} Hz',
        f'{ours / seconds:.1%}, {theirs / seconds:.1%}',
        f'{ours / theirs:.2f}',
        f'{command.process.megabytes + odometry.process.megabytes:.0f}, {process.megabytes:.0f}',
        f'{np.median(command.latencies()) / 1e3:.2f}, {np.median(waits) / 1e6:.1f}',
    )


def peer(folder):
    """Our two nodes, then ackermann_steering_controller in its manager, side by side."""
    yield 'Rate', 'Share of a core', 'CPU ratio', 'Memory, MB', 'Command to wheel command, ms'
    if 'ackermann_steering_controller' not in get_packages_with_prefixes():
        print('ros2_controllers is not installed.')
        return
    for rate in (50, 200):
        with Ros(folder) as ros:
            yield _measure(ros, rate)
