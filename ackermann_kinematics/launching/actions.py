"""Builds launch descriptions from plain functions of their arguments."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch_ros.actions import Node

from launch import LaunchDescription

from ..core import AckermannError, Settings
from ..core.config.groups import GROUPS, SIMULATOR
from ..core.config.parameter import NONE

PACKAGE = 'ackermann_kinematics'
OWN_TF = {'/tf': 'tf', '/tf_static': 'tf_static'}
"""Keeps TF inside a node's namespace, as Nav2 does."""

Arguments = Mapping[str, str]


def shared(name: str) -> Path:
    """Return an installed file of this package."""
    return Path(get_package_share_path(PACKAGE), name)


def describe(actions: Callable[[Arguments], list[Any]], **declared: tuple[str | None, str]) -> Any:
    """Return a description. Each argument has a default, or None if required, and a meaning."""

    def start(context: Any) -> list[Any]:
        return actions({name: context.launch_configurations[name] for name in declared})

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in declared.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def flag(arguments: Arguments, name: str) -> bool:
    """Return a true or false argument."""
    if arguments[name].lower() not in ('true', 'false'):
        raise AckermannError(f'{name} must be true or false, not {arguments[name]!r}')
    return arguments[name].lower() == 'true'


def end_launch(event: Any, context: Any, *, delay: float = 0.0) -> Any:
    """An `on_exit` that ends the launch: at once if the process failed, else after `delay` s."""
    if event.returncode and not context.is_shutdown:
        # Only an exception gives the launch a failing exit code.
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
    # As JSON, a text such as "no" or "1e3" stays text.
    settings = [
        f'{name}:={json.dumps(value, ensure_ascii=False)}' for name, value in values.items()
    ]
    return Node(
        package=package,
        executable=executable,
        namespace=namespace or None,
        parameters=[str(file)] if file else None,
        ros_arguments=[word for setting in settings for word in ('-p', setting)] or None,
        remappings=list(remaps.items()),
        output='screen',
        **({'respawn': True, 'respawn_delay': 1.0} if respawn else {'on_exit': end_launch}),
        **options,
    )


def simulated(settings: Settings) -> dict[str, Any]:
    """Return a car's sizes and limits, without the wiring and calibration of the real one."""
    names = [
        parameter.name
        for group in GROUPS
        if group.title == 'Dimensions' or 'limits' in group.title or group.nodes == (SIMULATOR,)
        for parameter in group.parameters().values()
    ]
    names.remove('correct_commands')
    return {name: settings[name] for name in names if settings[name] != NONE}
