"""The node executables. Each stops cleanly on a signal, and reports bad set-up in one line."""

import importlib
import signal
import sys
from pathlib import Path

from .. import parameter_file
from ..core import AckermannError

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


def _run(module: str, name: str) -> int:
    # rclpy's own handlers close the context first, and then no stop command could be sent.
    # Ours go in before rclpy is imported, which takes long enough to be interrupted.
    received: list[int] = []
    for number in _SIGNALS:
        signal.signal(number, lambda number, frame: received.append(number))
    from .spin import run

    node_type = getattr(importlib.import_module(f'.{module}', __package__), name)
    try:
        for option, value in zip(sys.argv, sys.argv[1:]):
            if option == '--params-file':
                parameter_file.load(Path(value))
        run(node_type, received)
    except AckermannError as error:
        print(f'{module}_node: error: {error}', file=sys.stderr)
        return 1
    finally:
        # Python restores the default handlers as it exits, and a second signal would be fatal.
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)
    return 0
