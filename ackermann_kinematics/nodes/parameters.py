"""Declares a node's parameters from the table, and checks changes to them."""

from collections.abc import Callable
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from ..core import AckermannError, Settings
from ..core.config.groups import GROUPS, PARAMETERS


def declare(node: Node, role: str, apply: Callable[[Settings], None]) -> Settings:
    """Return the settings that a node was given. `apply` gets them again after each change."""
    # rclpy has no public way to list overrides that does not reject an empty list.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    settings = Settings(given)
    if foreign := [name for name in settings.foreign if not node.has_parameter(name)]:
        node.get_logger().info(f'not parameters of this package: {", ".join(foreign)}')
    for group in GROUPS:
        for parameter in group.parameters().values() if role in group.nodes else ():
            descriptor = ParameterDescriptor(
                description=parameter.description + (parameter.unit and f' [{parameter.unit}]'),
                additional_constraints=parameter.allowed,
                read_only=not group.live,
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
                if name not in PARAMETERS and value != node.get_parameter(name).value:
                    raise AckermannError(f'{name} can be set only when the node starts')
            settings = settings.changed(values)
        except AckermannError as error:
            return SetParametersResult(successful=False, reason=str(error))
        apply(settings)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)
    return settings
