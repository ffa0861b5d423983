"""Faults that run briefly as tests, and at length as benchmarks."""

import json
import math
import os
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path

from ackermann_msgs.msg import AckermannDriveStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message
from sensor_msgs.msg import JointState

from ackermann_kinematics.nodes.serializing import serialize
from ackermann_kinematics.wire import cdr, messages

from .cars import CAR, NAMES, SECOND
from .ros import drive, executable

START = 2_000_000_000 * SECOND


def stop_under_traffic(ros, number):
    """Signal both nodes while they are busy, and return what went wrong."""
    nodes = [
        ros.start(
            'command', outputs=['joint_state', 'drive'], max_deceleration=20, command_timeout=60
        )
    ]
    fields = {'speed_input.field': 'drive.speed', 'speed_input.topic': 'limited_cmd'}
    nodes.append(ros.start('odometry', **fields))
    heard, odom = ros.listen(JointState, 'joint_commands'), ros.listen(Odometry, 'odom')
    commands = ros.publisher(AckermannDriveStamped, 'ackermann_cmd')

    def push():
        commands.publish(drive(1))

    ros.until(
        lambda: heard and heard[-1].velocity[2] and odom and odom[-1].twist.twist.linear.x,
        push,
        0.004,
    )
    for node in nodes:
        node.send_signal(number)
    ros.until(lambda: all(node.poll() is not None for node in nodes), push, 0.004)
    while True:
        count = len(heard)
        for _ in range(10):
            ros.executor.spin_once(timeout_sec=0.01)
        if count == len(heard):
            break
    if list(heard[-1].velocity[2:]) != [0, 0]:
        return 'the last speed was not zero'
    return ''.join(
        f'exit {n.returncode}: {n.output}'
        for n in nodes
        if n.returncode or 'Traceback' in n.output
    )


def flood(ros, name, count):
    """Send `count` messages, half of them bad. Return megabytes gained, log lines and seconds."""
    node, sent, began = ros.start(name), 0, time.monotonic()
    if name == 'command':
        heard, batch = ros.listen(JointState, 'joint_commands', raw=True), 8
        publisher = ros.commander()
        good, bad = (
            [serialize_message(drive(x, 1.4)) for x in xs] for xs in ((1, 2), (math.nan,))
        )
        read = cdr.joint_state_reader()

        def message(index):
            return good[index // batch % 2] if index % 2 else bad[0]

        def answered(index):
            return heard and round(sum(read(heard[-1])[3][2:]) / 20) == 1 + index // batch % 2
    else:
        publisher = ros.publisher(JointState, 'joint_states')
        heard, batch = ros.listen(Odometry, 'odom', raw=True), 200
        write = messages.joint_state_writer(serialize, NAMES)

        def message(index):
            position = index * 0.1 if index % 2 else math.inf
            return write(
                *divmod(START + index * 10**7, SECOND), 0.1, 0.1, position, position, 0, 0, 10, 10
            )

        def answered(index):
            return heard and cdr.read_header(heard[-1])[0] == START + index * 10**7

    ros.until(lambda: ros.node.count_publishers('joint_commands' if name == 'command' else 'odom'))
    ros.says('')
    settled = None
    while sent < count:
        for index in range(sent, sent + batch):
            publisher.publish(message(index))
        sent += batch
        ros.until(lambda last=sent - 1: answered(last))
        heard.clear()
        if settled is None and sent >= count // 3:
            settled = node.megabytes
    return node.megabytes - settled, len(node.output.splitlines()), time.monotonic() - began


def cannot_partition():
    if os.geteuid() or not (shutil.which('ip') and shutil.which('nft')):
        return 'network namespaces need root, iproute2 and nftables'
    if subprocess.run(['unshare', '--net', 'nft', 'add', 'table', 'ip', 'probe']).returncode:
        return 'this machine does not allow a network namespace with a packet filter'
    return ''


def partition(ros, rounds):
    """Command from another host with 10% loss, and cut the link `rounds` times.

    Return the seconds from the last command's arrival to the first braking output, for each cut,
    and the most commands by which an output that came back over the link was out of date.
    """
    car, desk = (f'ackermann-{uuid.uuid4().hex[:8]}' for _ in range(2))

    def inside(host, text):
        subprocess.run(['ip', 'netns', 'exec', host, *text.split()], check=True)

    for host in (car, desk):
        subprocess.run(['ip', 'netns', 'add', host], check=True)
        ros.callback(subprocess.run, ['ip', 'netns', 'delete', host])
    inside(car, f'ip link add wire type veth peer name wire netns {desk}')
    for number, host in enumerate((car, desk), 1):
        inside(host, f'ip address add 10.77.0.{number}/24 dev wire')
        for text in ('ip link set wire up', 'ip link set lo up', 'ip route add default dev wire'):
            inside(host, text)
        inside(host, 'nft add table ip link')
        inside(host, 'nft add chain ip link in { type filter hook input priority 0 ; }')

    def link(rule):
        # By sender, as a host's own multicast also comes in by the wire.
        for host, other in ((car, 2), (desk, 1)):
            inside(host, f'nft insert rule ip link in ip saddr 10.77.0.{other} {rule}')

    def start(host, *command):
        # The two namespaces reach only each other. Shared memory would bypass the link.
        return ros.run(
            'ip', 'netns', 'exec', host, 'env', '-u', 'ROS_LOCALHOST_ONLY',
            'ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET', 'FASTDDS_BUILTIN_TRANSPORTS=UDPv4', *command,
        )  # fmt: skip

    script = sys.executable, Path(__file__).with_name('remote.py')
    start(car, executable('command_node'), *ros.arguments(CAR))
    motors = start(car, *script, 'motors', *ros.arguments({}))
    driver = start(desk, *script, 'driver', *ros.arguments({}))

    def events(process=motors):
        lines = process.output.split('\n')[:-1]
        return [json.loads(line) for line in lines if line.startswith('[')]

    def await_echoes():
        count = len(events(driver))
        ros.until(lambda: len(events(driver)) > count + 25, period=0.1)

    gaps = []
    await_echoes()
    for _ in range(rounds):
        ros.until(lambda: events() and events()[-1][0] == 'driving')
        link('numgen inc mod 10 0 drop')
        time.sleep(1.5)
        ros.until(lambda: events()[-1][0] == 'driving')
        link('drop')
        ros.until(lambda: events()[-1][0] == 'braking')
        gaps.append(events()[-1][1])
        time.sleep(2)
        link('accept')
        await_echoes()
    return gaps, max(age for _, age in events(driver))
