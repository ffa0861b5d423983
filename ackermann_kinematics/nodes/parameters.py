"""Declares a node's parameters from the table, and checks changes to them."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from .. import parameter_file
from ..core import AckermannError, Settings
from ..core.config.groups import COMMAND, FIXED, GROUPS, LIMITS, PARAMETERS, READERS


def _options(flag: str) -> list[str]:
    return [value for option, value in zip(sys.argv, sys.argv[1:]) if option == flag]


def files() -> dict[str, dict[str, Any]]:
    """Return the contents of each parameter file on the command line."""
    return {name: parameter_file.load(Path(name)) for name in _options('--params-file')}


def overrides() -> list[Any]:
    """Return what the launch files give as `--set JSON`, which outranks every file's section."""
    given = [item for text in _options('--set') for item in json.loads(text).items()]
    return [Parameter(name, value=value) for name, value in given]


def declare(node: Node, role: str, apply: Callable[[Settings], None]) -> Settings:
    """Return the settings that a node was given. `apply` gets them again after each change."""
    # rclpy has no public way to list overrides that does not reject an empty list.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    settings = Settings(given)
    for name, document in files().items() if role == COMMAND else ():
        parameter_file.refuse_lost_limits(
            document, name, node.get_fully_qualified_name(), settings
        )
    if foreign := [name for name in settings.foreign if not node.has_parameter(name)]:
        node.get_logger().info(f'not parameters of this package: {", ".join(foreign)}')
    for group in GROUPS:
        for parameter in group.parameters().values() if role in group.nodes else ():
            descriptor = ParameterDescriptor(
                description=parameter.description + (parameter.unit and f' [{parameter.unit}]'),
                additional_constraints=parameter.allowed
                if group.live
                else 'set only at the start',
                dynamic_typing=True,
            )
            value = settings[parameter.name]
            if parameter.kind is tuple:
                # An empty list has no type, and `ros2 param dump` could not be loaded again.
                value = list(value) or ['']
            node.declare_parameter(parameter.name, value, descriptor, ignore_override=True)

    def change(parameters: list[Any]) -> Any:
        nonlocal settings
        values = {parameter.name: parameter.value for parameter in parameters}
        try:
            for name, value in values.items():
                if value is None:
                    raise AckermannError(f'{name} cannot be deleted; set its default instead')
                if (
                    name not in PARAMETERS
                    and node.has_parameter(name)
                    and value != node.get_parameter(name).value
                ):
                    raise AckermannError(f'{name} can be set only when the node starts')
            changed = settings.changed(values)
            # `ros2 param load` sends a whole file, so a fixed value may be set to what it is.
            for name in (n for n in values if n in PARAMETERS and changed[n] != settings[n]):
                if name in FIXED:
                    raise AckermannError(f'{name} can be set only when the node starts')
                if name in LIMITS and role not in READERS[name]:
                    raise AckermannError(f'{name} is read by {COMMAND}, so set it there')
            settings = changed
        except AckermannError as error:
            return SetParametersResult(successful=False, reason=str(error))
        apply(settings)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)
    return settings
