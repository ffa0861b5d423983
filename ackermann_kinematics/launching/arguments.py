"""Launch arguments that apply or are refused, and that stay inside their own include."""

import inspect
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from launch import LaunchDescription

from ..core import AckermannError, Settings
from ..core.config.groups import LIMITS, PARAMETERS
from ..core.config.names import nearest
from ..core.config.parameter import convert
from ..parameter_file import parse_overrides, read_values


class Arguments(dict[str, str]):
    """The declared arguments' texts. `parameters` holds those that name a parameter."""

    parameters: dict[str, Any]
    whole_namespace: str
    """With any that a parent file has pushed."""

    def settings(self) -> Settings:
        """Return the settings in `params_file`, with those parameters."""
        return Settings(read_values(Path(self['params_file']).expanduser()) | self.parameters)


def flag(arguments: Arguments, name: str) -> bool:
    """Return a true or false argument."""
    if arguments[name].lower() not in ('true', 'false'):
        raise AckermannError(f'{name} must be true or false, not {arguments[name]!r}')
    return arguments[name].lower() == 'true'


class _Description(LaunchDescription):  # type: ignore[misc]
    """Notes what its include passes, and what was set before.

    launch keeps every file's arguments in one dictionary, and has no way to ask for either. But an
    include checks our arguments just before it sets them, and is then on the call stack.
    """

    passed: Collection[str] = ()
    before: Mapping[str, Any] | None = None

    def get_launch_arguments_with_include_launch_description_actions(
        self, *arguments: Any, **options: Any
    ) -> Any:
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            include, context = frame.f_locals.get('self'), frame.f_locals.get('context')
            if isinstance(include, IncludeLaunchDescription) and frame.f_code.co_name == 'execute':
                assert context
                self.before = dict(context.launch_configurations)
                self.passed = [
                    perform_substitutions(context, normalize_to_list_of_substitutions(name))
                    for name, _ in include.launch_arguments
                ]
                break
        method = super().get_launch_arguments_with_include_launch_description_actions
        return method(*arguments, **options)


def describe(actions: Callable[[Arguments], list[Any]], **declared: tuple[str | None, str]) -> Any:
    """Return a description. Each argument has a default, or None if required, and a meaning."""

    def start(context: Any) -> list[Any]:
        known = context.launch_configurations
        arguments = Arguments({name: known[name] for name in declared})
        if 'namespace' in declared:
            arguments['namespace'] = _below(known.get('ros_namespace', ''), arguments['namespace'])
        extra = [name for name in description.passed if name not in declared]
        arguments.parameters = _parameters({name: known[name] for name in extra}, declared)
        namespace = arguments.get('namespace', '')
        if not namespace.startswith('/'):
            namespace = f'{known.get("ros_namespace", "")}/{namespace}'
        arguments.whole_namespace = namespace
        if inherited := [name for name in LIMITS if name in known and name not in extra]:
            own = read_values(Path(arguments['params_file']).expanduser(), namespace)
            arguments.parameters |= _tighter({name: known[name] for name in inherited}, own)
        if description.before is not None:
            known.clear()
            known.update(description.before)
        return actions(arguments)

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in declared.items()
    ]
    description = _Description([*declarations, OpaqueFunction(function=start)])
    return description


def _below(pushed: str, namespace: str) -> str:
    """A parent that pushes its `namespace` argument also passes it on, and it must count once."""
    return '' if f'/{pushed}'.endswith(f'/{namespace}') else namespace


def _parameters(texts: Mapping[str, str], declared: Collection[str]) -> dict[str, Any]:
    for name in texts:
        if name not in PARAMETERS:
            meant = nearest(name, [*declared, *PARAMETERS])
            raise AckermannError(f'unknown launch argument {name!r}; did you mean {meant!r}?')
    values = parse_overrides([f'{name}:={text}' for name, text in texts.items()])
    converted = {name: convert(PARAMETERS[name], value) for name, value in values.items()}
    # ROS cannot type an empty list.
    return {name: [''] if value == () else value for name, value in converted.items()}


def _tighter(texts: Mapping[str, str], own: Mapping[str, Any]) -> dict[str, Any]:
    """A parent file's limit may be meant for another node, so it can only tighten the car's."""
    return {
        name: value
        for name, value in _parameters(texts, ()).items()
        if value < convert(PARAMETERS[name], own.get(name, PARAMETERS[name].default))
    }
