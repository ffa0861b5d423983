"""The nodes' CPU, latency and memory, through their topics."""

import random
import sys
import time
from pathlib import Path

import numpy as np
from ackermann_msgs.msg import AckermannDriveStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from support.cars import NAMES, SECOND, columns
from support.ros import RELIABLE, Ros, clock, drive, joint_state, nanoseconds

TOPICS = {
    'command': [(AckermannDriveStamped, 'ackermann_cmd'), (JointState, 'joint_commands')],
    'odometry': [(JointState, 'joint_states'), (Odometry, 'odom'), (TFMessage, 'tf')],
}


class Probe:
    """A node in a namespace of its own. It is timed by the stamp that DDS gives each output."""

    def __init__(self, ros, role, baseline='', **values):
        space = f'{baseline or "ours"}_{role}'
        remaps = [f'__ns:={ros.namespace}/{space}']
        if baseline:
            script = Path(__file__).with_name('baselines.py')
            self.process = ros.run(sys.executable, script, space, *ros.arguments({}, remaps))
        else:
            self.process = ros.start(role, remaps=remaps, **values)
        (kind, topic), *outputs = TOPICS[role]
        self._outputs = [
            ros.node.create_subscription(own, f'{space}/{name}', lambda _: None, RELIABLE)
            for own, name in outputs
        ]
        self._input = ros.publisher(kind, f'{space}/{topic}')
        self.sent, self.heard = [], []

    def send(self, data):
        self.sent.append(time.time_ns())
        self._input.publish(data)

    def collect(self):
        for index, output in enumerate(self._outputs):
            while taken := output.handle.take_message(output.msg_type, True):
                if not index:
                    self.heard.append((taken[1]['source_timestamp'], taken[0]))

    def restart(self):
        self.collect()
        self.sent, self.heard, self._cpu = [], [], self.process.cpu

    @property
    def cpu(self):
        return self.process.cpu - self._cpu

    def latencies(self):
        published = np.array([stamp for stamp, _ in self.heard])
        assert len(published) >= len(self.sent), 'an input got no answer'
        return (published[np.searchsorted(published, self.sent)] - self.sent) / 1000


def paced(rate, items):
    """Yield `rate` items a second."""
    began = time.monotonic()
    for index, item in enumerate(items):
        time.sleep(max(began + index / rate - time.monotonic(), 0))
        yield item


def traffic(role, count, extra_joints, rate=100):
    draw, positions = random.Random(7), np.zeros(2)
    speed, steering = 1.0, 0.0
    names = (*NAMES, *(f'arm_{index}_joint' for index in range(extra_joints)))
    for index in range(count):
        speed = 1 + 0.99 * (speed - 1) + draw.gauss(0, 0.02)
        steering = 0.99 * steering + draw.gauss(0, 0.01)
        _, angles, rates = columns(0, steering=steering, speed=speed)
        positions += np.array(rates[2:]) / rate
        rest = [draw.random() for _ in range(extra_joints)]
        joints = [*angles[:2], *positions, *rest], [*rates, *rest]
        yield serialize_message(
            drive(speed, steering)
            if role == 'command'
            else joint_state(100 + index / rate, names, *joints)
        )


def nodes(folder):
    """Each node beside its baselines, all fed in turn at 100 Hz for 30 s. Times are in µs."""
    yield (
        'Node',
        'CPU a message',
        '÷ textbook',
        'Median latency',
        '÷ textbook',
        '99th',
        '÷ textbook',
    )
    for role, extra_joints in (('command', 0), ('odometry', 0), ('odometry', 46)):
        with Ros(folder) as ros:
            probes = {name: Probe(ros, role, name) for name in ('textbook', 'floor', '')}
            shuffled = random.Random(1).sample
            stream = list(traffic(role, 3300, extra_joints))
            for part in (stream[:300], stream[300:]):
                for probe in probes.values():
                    probe.restart()
                # A node runs faster just after a similar one, so the order varies.
                turns = [
                    (probe, data) for data in part for probe in shuffled([*probes.values()], 3)
                ]
                for probe, data in paced(100 * len(probes), turns):
                    probe.collect()
                    probe.send(data)
                time.sleep(0.015)
            found = {}
            for name, probe in probes.items():
                probe.collect()
                cpu = 1e6 * probe.cpu / len(probe.sent)
                found[name] = np.array([cpu, *np.percentile(probe.latencies(), (50, 99))])
        for name, figures in found.items():
            pairs = zip(figures, figures / found['textbook'])
            title = (
                f'{role}{f", {4 + extra_joints} joints" * bool(extra_joints)}: {name or "ours"}'
            )
            yield title, *(text for x, ratio in pairs for text in (f'{x:.0f}', f'{ratio:.3f}'))


def kilohertz(folder):
    """Both nodes for 10 s, with feedback and /clock at 1 kHz and commands at 100 Hz."""
    draw = random.Random(3)
    rates = [draw.uniform(5, 15) for _ in range(13_001)]
    steps = [
        (
            serialize_message(clock(100 + index / 1000)),
            serialize_message(joint_state(100 + index / 1000, NAMES[2:], (), [rate] * 2)),
        )
        for index, rate in enumerate(rates)
    ]
    with Ros(folder) as ros:
        probes = {role: Probe(ros, role, use_sim_time=True) for role in TOPICS}
        clocks = [ros.publisher(Clock, f'ours_{role}/clock') for role in TOPICS]
        command, odometry = probes.values()
        time.sleep(2)
        for index, (tick, feedback) in enumerate(paced(1000, steps)):
            for probe in probes.values() if index == 3001 else ():
                probe.restart()
            for publisher in clocks:
                publisher.publish(tick)
            odometry.send(feedback)
            if index % 10 == 0:
                command.send(drive(1))
                command.collect()
                odometry.collect()
        shares = [f'{probe.cpu / 10:.1%}' for probe in probes.values()]
    heard = [(when, deserialize_message(data, Odometry)) for when, data in odometry.heard]
    rows = [round((nanoseconds(message) - 100 * SECOND) / 1e6) for _, message in heard]
    lags = [
        (when - odometry.sent[i - 3001]) / 1e6 for (when, _), i in zip(heard, rows) if i > 3000
    ]
    # Every sample has a speed of its own, so a lost one would show in the distance.
    distance = sum(rates[i] + rates[i + 1] for i in range(rows[-1])) / 2 * 0.1 / 1000
    yield 'command_node CPU', 'odometry_node CPU', 'Distance error', 'Lag, first s', 'Lag, last s'
    error = abs(heard[-1][1].pose.pose.position.x - distance)
    yield *shares, f'{error:.0e} m', *(f'{np.median(x):.2f} ms' for x in (lags[:200], lags[-200:]))


def idle(folder):
    """Each node with no input, over 20 s."""
    yield 'Node', 'Share of a core', 'Resident memory'
    with Ros(folder) as ros:
        processes = {role: ros.start(role) for role in TOPICS}
        time.sleep(5)
        before = [process.cpu for process in processes.values()]
        time.sleep(20)
        for (role, process), cpu in zip(processes.items(), before):
            yield f'{role}_node', f'{(process.cpu - cpu) / 20:.2%}', f'{process.megabytes:.0f} MB'


def company(folder):
    """The command node's latency beside a car that drives, without learning and then with it."""
    yield 'Learning', '99th-percentile latency', "calibration_node's share of a core"
    faults = {'sim.steering_gain': 0.8, 'sim.speed_noise': 0.01, 'sim.rate': 50}
    draw = random.Random(5)
    legs = [drive(draw.uniform(0.7, 2), draw.uniform(-0.4, 0.4)) for _ in range(60)]
    for learns in (False, True):
        with Ros(folder) as ros:
            probe = Probe(ros, 'command')
            remaps = [f'__ns:={ros.namespace}/ours_command']
            ros.start('simulator', remaps=remaps, **faults)
            ros.start('odometry', remaps=remaps)
            own = {'learn': 'ground_truth', 'learnt_file': str(folder / 'learnt.yaml')}
            learner = learns and ros.start('calibration', remaps=remaps, **own)
            time.sleep(8)
            probe.restart()
            before = learner and learner.cpu
            for command in paced(50, [leg for leg in legs for _ in range(100)]):
                probe.collect()
                probe.send(command)
            time.sleep(0.015)
            probe.collect()
            share = f'{(learner.cpu - before) / 120:.1%}' if learner else ''
            assert not learner or 'learnt new terms' in learner.output, learner.output
        yield 'on' if learns else 'off', f'{np.percentile(probe.latencies(), 99):.0f} µs', share
