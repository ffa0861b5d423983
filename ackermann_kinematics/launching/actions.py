"""The nodes and processes that the launch files start."""

import json
import signal
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_path
from launch.actions import Shutdown, TimerAction
from launch.events.process import SignalProcess, matches_executable
from launch_ros.actions import Node

from ..core import AckermannError, Settings
from ..core.config.groups import LIMITS, Dimensions, Simulation
from ..core.config.parameter import NONE

PACKAGE = 'ackermann_kinematics'
OWN_TF = {'/tf': 'tf', '/tf_static': 'tf_static'}
"""Keeps TF inside a node's namespace, as Nav2 does."""


def shared(name: str) -> Path:
    """Return an installed file of this package."""
    return Path(get_package_share_path(PACKAGE), name)


def end_launch(event: Any, context: Any, *, delay: float = 0.0) -> Any:
    """An `on_exit` that ends the launch: at once if the process failed, else after `delay` s."""
    if event.returncode and not context.is_shutdown:
        # The shutdown's own SIGINT would pass for Ctrl-C, after which a stop is forgotten.
        ours = matches_executable('command_node')
        context.emit_event_sync(SignalProcess(signal_number=signal.SIGTERM, process_matcher=ours))
        # Only an exception gives the launch a failing exit code.
        if event.returncode < 0:
            cause = signal.Signals(-event.returncode).name
            raise AckermannError(f'{event.process_name} was killed by {cause}')
        raise AckermannError(f'{event.process_name} failed; its message is above')
    return TimerAction(period=delay, actions=[Shutdown()]) if delay else Shutdown()


def node(
    executable: str,
    namespace: str,
    values: Mapping[str, Any],
    remaps: Mapping[str, str],
    *,
    file: Path | None = None,
    package: str = PACKAGE,
    respawn: bool = False,
    **options: Any,
) -> Any:
    """Return a node that takes the whole launch with it when it ends, unless it is to respawn."""
    if package == PACKAGE:
        # As JSON, a text such as "no" or "1e3" stays text.
        options['arguments'] = ['--set', json.dumps(values)]
    else:
        settings = (f'{n}:={json.dumps(value, ensure_ascii=False)}' for n, value in values.items())
        options['ros_arguments'] = [word for text in settings for word in ('-p', text)] or None
    return Node(
        package=package,
        executable=executable,
        namespace=namespace or None,
        parameters=[str(file)] if file else None,
        remappings=list(remaps.items()),
        output='screen',
        **({'respawn': True, 'respawn_delay': 1.0} if respawn else {'on_exit': end_launch})
        | options,
    )


def simulated(settings: Settings) -> dict[str, Any]:
    """Return a car's sizes and limits, without the wiring and calibration of the real one."""
    groups = Dimensions.parameters().values(), Simulation.parameters().values()
    names = [
        *LIMITS,
        'driven_wheels',
        *(parameter.name for group in groups for parameter in group),
    ]
    return {name: settings[name] for name in names if settings[name] != NONE}
