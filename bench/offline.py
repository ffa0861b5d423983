"""The command line and the library, against the least that their job could cost."""

import compileall
import os
import random
import subprocess
import sys
import time
import timeit
from functools import partial
from itertools import count

import numpy as np

from ackermann_kinematics import arrays
from ackermann_kinematics.core import Commander, Odometry, Settings
from support import bags, trials, urdfs
from support.cars import CAR, NAMES, ROOT, SECOND, columns, overrides

FAULTS = {
    'speed_gain': 0.97,
    'steering_gain': 1.1,
    'steering_offset': -0.01,
    'steering_delay': 0.06,
    'speed_noise': 0.03,
    'steering_noise': 0.005,
    'gyro_noise': 0.01,
}
READ = """
import sys
from pathlib import Path
from rosbags.highlevel import AnyReader
with AnyReader([Path(sys.argv[1])]) as reader:
    wanted = [c for c in reader.connections if sys.argv[2] in ('all', c.topic)]
    for connection, _, data in reader.messages(wanted):
        if connection.topic == sys.argv[3]:
            reader.deserialize(data, connection.msgtype)
"""
# A child's peak memory counts its parent's at the fork, so a small process starts it.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def measure(*commands, repeats=3):
    """Run the commands in turn, and return the least seconds and megabytes of each."""
    runs = [
        subprocess.check_output([sys.executable, '-c', MEASURE, *map(str, command)]).split()
        for command in commands * repeats
    ]
    return np.array(runs, float).reshape(repeats, -1, 2).min(axis=0)


def tool(name, *words):
    return 'ackermann', name, *overrides(CAR), '--force', *words


def drive(minutes):
    return bags.drive(
        CAR, FAULTS, trials.course(random.Random(minutes), minutes * 80 // 3), noise=0.01
    )


def startup(folder):
    """Short commands, against a Python that only imports NumPy."""
    # Installing a package compiles it, as it did NumPy.
    compileall.compile_dir(ROOT / 'ackermann_kinematics', quiet=1)
    robot = folder / 'car.urdf'
    robot.write_text(urdfs.car())
    commands = {
        'python -c "import numpy"': (sys.executable, '-c', 'import numpy'),
        'ackermann --help': ('ackermann', '--help'),
        'ackermann init': ('ackermann', 'init', robot, '--force', '-o', folder / 'car.yaml'),
        'ackermann geometry': tool('geometry', '--steering', '20deg'),
        'ackermann nav2': tool('nav2', '-o', folder / 'nav2'),
        'ackermann simulate': tool('simulate', '-o', folder / 'bag'),
    }
    seconds = measure(*commands.values(), repeats=10)[:, 0]
    yield 'Command', 'Seconds', '÷ NumPy'
    for name, own in zip(commands, seconds):
        yield f'`{name}`', f'{own:.3f}', f'{own / seconds[0]:.1f}'


def recordings(folder):
    """Drives at 100 Hz with an IMU and a reference, against `rosbags` decoding only the joints."""
    yield (
        'Bag',
        'Decode',
        '`replay --tum`',
        '÷ decode',
        'Memory',
        '`calibrate`',
        '÷ replay',
        '`replay --learn` ÷ `calibrate`',
    )
    for minutes, storage in (
        (1, 'MCAP'),
        (6, 'MCAP'),
        (10, 'MCAP'),
        (60, 'MCAP'),
        (60, 'SQLITE3'),
    ):
        bag = bags.write(folder / f'{storage}{minutes}', drive(minutes), storage)
        (decode, _), (replay, memory), (calibrate, _), (learn, _) = measure(
            (sys.executable, '-c', READ, bag, '/joint_states', '/joint_states'),
            tool('replay', bag, '--tum', folder / 'out.tum'),
            tool('calibrate', bag, '--reference', '/reference', '-o', folder / 'out.yaml'),
            tool('replay', bag, '--learn', '/reference'),
            repeats=1 if minutes > 10 else 3,
        )
        yield (
            f'{minutes} min, {storage}',
            *(f'{decode:.2f} s', f'{replay:.2f} s', f'{replay / decode:.2f}', f'{memory:.0f} MB'),
            *(f'{calibrate:.1f} s', f'{calibrate / replay:.1f}', f'{learn / calibrate:.1f}'),
        )


def options(folder):
    """Replay's other features on a ten-minute drive, against a plain replay."""
    bag = bags.write(folder / 'bag', drive(10))
    field = {'speed_input.topic': 'joint_states', 'speed_input.field': 'velocity[2]'}
    choices = {
        '`--tum`': ('--tum', folder / 'out.tum'),
        '`-o`': ('-o', folder / 'out'),
        '`--reference --plot`': ('--reference', '/reference', '--plot', folder / 'out.png'),
        '`use_imu`': ('-p', 'use_imu:=true'),
        '`speed_input`': overrides(field | {'speed_input.scale': 0.1}),
    }
    seconds = measure(*(tool('replay', bag, *words) for words in choices.values()))[:, 0]
    yield 'With', 'Seconds', 'Ratio'
    for name, own in zip(choices, seconds):
        yield name, f'{own:.2f}', f'{own / seconds[0]:.1f}'


def cameras(folder):
    """Bags that are mostly images, against `rosbags` reading past them to decode the joints."""
    yield 'Bag', 'Images', '`replay --tum`', '÷ reading past', '÷ decoding nothing'
    kind = 'sensor_msgs/msg/CompressedImage'
    for minutes, size in ((10, 48_000), (1, 900_000)):
        data = bags.row('', kind, bags.START, {'data': list(os.urandom(size))})[3]
        for storage in ('MCAP', 'SQLITE3'):
            rows = (
                ('/camera', kind, row[2], data) if row[0] == '/reference' else row
                for row in drive(minutes)
                if row[0] != '/imu'
            )
            bag = bags.write(folder / f'{storage}{minutes}', rows, storage)
            bare, past, replay = measure(
                (sys.executable, '-c', READ, bag, 'all', 'nothing'),
                (sys.executable, '-c', READ, bag, 'all', '/joint_states'),
                tool('replay', bag, '--tum', folder / 'out.tum'),
            )[:, 0]
            share = size / (size + 10 * len(next(bags.arc())[3]))
            times = f'{replay:.2f} s', f'{replay / past:.2f}', f'{replay / bare:.2f}'
            yield f'{minutes} min, {storage}', f'{share:.1%}', *times


def library(folder):
    """One call of each part of the core, against the bare formulas for the four wheels."""
    settings = Settings(CAR, max_acceleration=2, max_steering_rate=1)
    commander, odometry, stamps = Commander(settings), Odometry(settings), count(0, SECOND // 100)
    joints = (columns(step / 100)[1:] for step in count())
    feedback = iter([next(joints) for _ in range(100_000)])
    calls = {
        'the bare formulas': lambda: columns(1.0),
        '`Geometry.wheels`': lambda: settings.geometry.wheels(0.3, 1.0),
        '`Commander.drive`': lambda: commander.drive(next(stamps), time.time() % 0.5, 1.0),
        '`Odometry`, one sample': lambda: odometry.sensors.add_joints(
            next(stamps), NAMES, *next(feedback)
        ),
    }
    costs = [min(timeit.repeat(call, number=20_000, repeat=5)) / 0.02 for call in calls.values()]
    yield 'Call', 'µs', 'Ratio'
    for name, cost in zip(calls, costs):
        yield name, f'{cost:.1f}', f'{cost / costs[0]:.1f}'


def notebooks(folder):
    """`arrays.odometry` with default terms, against a bare NumPy integration."""

    def bare(times, speed, steering):
        distance = speed * np.diff(times, prepend=0)
        yaw = np.cumsum(distance * np.tan(steering) / CAR['wheelbase'])
        return np.cumsum(distance * np.cos(yaw)), np.cumsum(distance * np.sin(yaw))

    yield 'Samples', 'Bare', 'Ours', 'Ratio'
    for size in (10**4, 10**6, 10**7):
        times = np.arange(size) / 100
        given = times, 1 + np.sin(times / 7) / 2, 0.3 * np.sin(times / 3)
        calls = partial(bare, *given), partial(arrays.odometry, Settings(CAR), *given)
        least, ours = (min(timeit.repeat(call, number=1, repeat=5)) for call in calls)
        yield size, f'{least:.4f} s', f'{ours:.4f} s', f'{ours / least:.1f}'
