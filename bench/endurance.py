"""The long forms of the fault tests."""

import os
import signal
import subprocess
import sys

from support import faults
from support.cars import ROOT
from support.ros import Ros


def stops(folder):
    """Both nodes stopped under traffic. A fault is a non-zero speed or exit, or a traceback."""
    yield 'Signal', 'Stops', 'Faults'
    for number in (signal.SIGINT, signal.SIGTERM):
        found = []
        for _ in range(50):
            with Ros(folder) as ros:
                found.append(faults.stop_under_traffic(ros, number))
        yield number.name, len(found), '; '.join(filter(None, found)) or 'none'


def million(folder):
    """A million messages through each node, half of them bad."""
    yield 'Node', 'Memory gained after the first third', 'Log lines', 'Seconds'
    for name in ('command', 'odometry'):
        with Ros(folder) as ros:
            growth, lines, seconds = faults.flood(ros, name, 1_000_000)
        yield f'{name}_node', f'{growth:.1f} MB', lines, f'{seconds:.0f}'


def network(folder):
    """Commands from another host, with 10% loss and then none at all. The limit is 0.52 s."""
    if reason := faults.cannot_partition():
        yield [f'skipped: {reason}']
        return
    with Ros(folder) as ros:
        gaps, oldest = faults.partition(ros, 20)
    yield 'Partitions, each with driving resumed', 'Last command to braking', 'Oldest echo'
    yield len(gaps), f'{min(gaps):.4f} to {max(gaps):.4f} s', f'{oldest} commands'


def sequences(folder):
    """The estimator and the limiter, each under 10,000 arbitrary message sequences."""
    command = [sys.executable, '-m', 'pytest', '-q', ROOT / 'test/core', '-k', 'any_sequence']
    environment = os.environ | {'ACKERMANN_EXAMPLES': '10000'}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    yield ['Result']
    yield [done.stdout if done.returncode else done.stdout.splitlines()[-1]]
