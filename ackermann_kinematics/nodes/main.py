"""The node executables. Each stops cleanly on a signal, and reports bad set-up in one line."""

import importlib
import os
import signal
import sys

from ..core import AckermannError
from . import console

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def command() -> int:
    """Turns AckermannDrive or Twist commands into what the motors take, within the limits."""
    return _run('command', 'CommandNode')


def odometry() -> int:
    """Turns wheel and steering feedback into odom and TF."""
    return _run('odometry', 'OdometryNode')


def simulator() -> int:
    """Acts as a car: it takes joint_commands, and gives feedback and the true pose."""
    return _run('simulator', 'SimulatorNode')


def demo() -> int:
    """Drives the car of demo.launch.py, which starts it."""
    return _run('demo', 'DemoNode')


def tf_filter() -> int:
    """Passes on a bag's TF without its odometry. replay.launch.py starts it."""
    return _run('tf_filter', 'TfFilterNode')


def calibration() -> int:
    """Learns the car as it drives, from the reference in `learn`, and keeps `learnt_file`."""
    # The matrices are small, and more threads would only take cores from the other nodes.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    return _run('calibration', 'CalibrationNode')


def watchdog() -> int:
    """Sends zero speed if command_node dies or freezes. bringup.launch.py starts it."""
    return _run('watchdog')


def _run(module: str, name: str = '') -> int:
    if {'-h', '--help'} & set(sys.argv[1:]):
        from .usage import usage

        print(usage(module, globals()[module].__doc__))
        return 0
    # rclpy's own handlers close the context first, and then no stop command could be sent.
    # Ours go in before rclpy is imported, which takes long enough to be interrupted.
    received: list[int] = []
    for number in _SIGNALS:
        signal.signal(number, lambda number, frame: received.append(number))
    console.never_block()
    code = importlib.import_module(f'.{module}', __package__)
    try:
        if name:
            from .spin import run

            run(getattr(code, name), received)
        else:
            code.run(received)
    except AckermannError as error:
        print(f'{module}_node: error: {error}', file=sys.stderr)
        return 1
    finally:
        # Python restores the default handlers as it exits, and a second signal would be fatal.
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
    return 0
