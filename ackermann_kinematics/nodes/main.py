"""The node executables. Each stops cleanly on a signal, and reports bad set-up in one line."""

import importlib
import os
import signal
import sys

from ..core import AckermannError
from . import console

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def command() -> int:
    """Run command_node."""
    return _run('command', 'CommandNode')


def odometry() -> int:
    """Run odometry_node."""
    return _run('odometry', 'OdometryNode')


def simulator() -> int:
    """Run simulator_node."""
    return _run('simulator', 'SimulatorNode')


def demo() -> int:
    """Run the driver of demo.launch.py."""
    return _run('demo', 'DemoNode')


def tf_filter() -> int:
    """Run the TF relay of replay.launch.py."""
    return _run('tf_filter', 'TfFilterNode')


def calibration() -> int:
    """Run calibration_node."""
    # The matrices are small, and more threads would only take cores from the other nodes.
    os.environ.setdefault('OPENBLAS_NUM_THREADS', '1')
    return _run('calibration', 'CalibrationNode')


def watchdog() -> int:
    """Run watchdog_node."""
    return _run('watchdog')


def _run(module: str, name: str = '') -> int:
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
