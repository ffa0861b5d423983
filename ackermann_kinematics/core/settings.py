"""A complete, checked set of parameter values."""

import difflib
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from .errors import AckermannError
from .geometry import Geometry
from .parameters import FRONT_WHEELS, JOINTS, NONE, PARAMETERS, REAR_WHEELS, Parameter

_ROS_NAMES = re.compile(r'use_sim_time|start_type_description_service|qos_overrides\..*')
_OUR_GROUPS = ('joints.', 'speed_input.', 'steering_input.', 'sim.')
_BOOLEANS = {'true': True, 'yes': True, 'on': True, 'false': False, 'no': False, 'off': False}
_OTHER_NAMES = {
    'max_speed': r'max_(linear_)?vel(ocity|_x)?|max_linear_speed|(speed|velocity)_(limit|max)',
    'max_wheel_angle': r'max_steer(ing)?(_angle)?|steer(ing)?_(angle_)?(limit|max)',
    'max_acceleration': r'max_accel?|accel(eration)?_limit',
    'max_deceleration': r'max_decel?|decel(eration)?_limit',
    'command_timeout': r'(cmd|cmd_vel|reference)_timeout',
    'track_width': r'track|wheel_(separation|track)',
    'wheel_radius': r'wheel_diameter',
}
"""What other packages call ours. Taken for another node's, one would leave a limit unset."""


class Settings(Mapping[str, Any]):
    """Every parameter's value, by name. Raises AckermannError for a missing or wrong one.

    `foreign` lists the given names that resemble none of ours, and so may be another node's.
    """

    def __init__(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        given = {**(values or {}), **more}
        self.foreign = [n for n in given if n not in PARAMETERS and not _ROS_NAMES.fullmatch(n)]
        for name in self.foreign:
            _refuse_misspelling(name, given)
        self._given = {
            name: _convert(PARAMETERS[name], value)
            for name, value in given.items()
            if name in PARAMETERS and value is not None
        }
        self._values: dict[str, Any] = {}
        for name, parameter in PARAMETERS.items():
            default = self._values[parameter.follows] if parameter.follows else parameter.default
            self._values[name] = self._given.get(name, default)
            if self._values[name] is None:
                raise AckermannError(
                    f'{name} is required ({parameter.description.lower()}, in {parameter.unit}): '
                    f"set it under '/**: ros__parameters:' in the parameter file, "
                    f'or with -p {name}:=VALUE'
                )
        self._check_together()
        self.geometry = Geometry(**{field.name: self[field.name] for field in fields(Geometry)})

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def changed(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> 'Settings':
        """Return a copy with some values replaced, checked as a whole."""
        return Settings({**self._given, **(values or {}), **more})

    @property
    def driven_wheels(self) -> tuple[str, ...]:
        """The keys of the wheels that get a speed: rear before front, and left before right."""
        choices = {'rear': REAR_WHEELS, 'front': FRONT_WHEELS, 'all': REAR_WHEELS + FRONT_WHEELS}
        return choices[self['driven_wheels']]

    def frame(self, name: str) -> str:
        """Return `odom_frame` or `base_frame` with its prefix."""
        return f'{self["frame_prefix"]}{self[name]}'

    def joint(self, key: str) -> str:
        """Return the name of the joint with a key such as `rear_left_wheel`."""
        return str(self[f'joints.{key}'])

    def joint_scale(self, key: str) -> float:
        """Return what one radian of a joint is worth: metres forward, or radians to the left."""
        sign = -1.0 if self.joint(key) in self['reversed_joints'] else 1.0
        if key.endswith('steering'):
            return sign
        radius: float = self['front_wheel_radius' if key.startswith('front') else 'wheel_radius']
        return sign * radius / (float(self['drive_ratio']) if key == 'drive' else 1.0)

    def _check_together(self) -> None:
        names = [self.joint(key) for key in JOINTS]
        for key, name in zip(JOINTS, names):
            if not name or names.count(name) > 1:
                raise AckermannError(f'joints.{key} needs a name of its own, not {name!r}')
        for name in self['reversed_joints']:
            if name not in names:
                nearest = difflib.get_close_matches(name, names, 1, 0)[0]
                raise AckermannError(
                    f'reversed_joints names {name!r}, which is none of joints.*; '
                    f'did you mean {nearest!r}?'
                )
        if not self['outputs']:
            raise AckermannError(f'outputs is empty; choose from {PARAMETERS["outputs"].allowed}')
        for name in ('odom_frame', 'base_frame'):
            if not self[name] or self.frame(name).startswith('/'):
                raise AckermannError(
                    f'{name} is {self.frame(name)!r}; TF needs a name with no leading slash'
                )
        if self['odom_frame'] == self['base_frame']:
            raise AckermannError('odom_frame and base_frame must differ')
        for source in ('speed_input', 'steering_input'):
            if self[f'{source}.field'] and not self[f'{source}.topic']:
                raise AckermannError(f'{source}.field is set, so {source}.topic is needed too')
            if self[f'{source}.topic'] and not self[f'{source}.field']:
                raise AckermannError(f'{source}.topic is set, so {source}.field is needed too')
            if not self[f'{source}.scale']:
                raise AckermannError(f'{source}.scale must not be 0')


def _refuse_misspelling(name: str, given: Mapping[str, Any]) -> None:
    for meant, pattern in _OTHER_NAMES.items():
        if re.fullmatch(pattern, name):
            if meant in given:
                return
            raise AckermannError(f'unknown parameter {name!r}; did you mean {meant!r}?')
    ours = name.startswith(_OUR_GROUPS)
    nearest = difflib.get_close_matches(name.lower(), PARAMETERS, 1, 0.0 if ours else 0.82)
    # One slip in a short name, such as `raet`, scores below the cut-off.
    nearest = nearest or [known for known in PARAMETERS if sorted(known) == sorted(name)]
    if nearest:
        raise AckermannError(f'unknown parameter {name!r}; did you mean {nearest[0]!r}?')
    if any(known.startswith(f'{name}.') for known in PARAMETERS) and name != 'joints':
        raise AckermannError(f'{name} is a group: set {name}.NAME')


def _convert(parameter: Parameter, value: Any) -> Any:
    """Return `value` as the parameter's type. Text is accepted, as YAML readers disagree."""
    name = parameter.name
    if parameter.kind is bool:
        if str(value).lower() not in _BOOLEANS:
            raise AckermannError(f'{name} must be true or false, not {value!r}')
        return _BOOLEANS[str(value).lower()]
    if parameter.kind is str:
        return _text(parameter, value)
    if parameter.kind is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(dict.fromkeys(_text(parameter, item) for item in items if item != ''))
    return _number(parameter, value)


def _text(parameter: Parameter, value: Any) -> str:
    if not isinstance(value, str):
        raise AckermannError(f'{parameter.name} must be text, not {value!r}; put it in quotes')
    if parameter.choices and value not in parameter.choices:
        raise AckermannError(
            f'{parameter.name} cannot be {value!r}; choose from {parameter.allowed}'
        )
    return value


def _number(parameter: Parameter, value: Any) -> float:
    name, text = parameter.name, str(value)
    try:
        number = float(text.lower().replace('.inf', 'inf'))
    except ValueError:
        fix = f'write a plain number{parameter.unit and ", in " + parameter.unit}'
        if re.fullmatch(r'[-+]?\d+,\d+', text):
            fix = f'write {text.replace(",", ".")}, with a decimal point and no comma'
        raise AckermannError(f'{name} is {value!r}, which is not a number; {fix}') from None
    if number == NONE == parameter.default:
        return number
    if not (math.isfinite(number) and parameter.low <= number <= parameter.high):
        allowed = f'from {parameter.allowed} {parameter.unit}' if parameter.allowed else 'finite'
        raise AckermannError(
            f'{name} is {number:g}, but must be {allowed.rstrip()}{_likely_fix(parameter, number)}'
        )
    if parameter.kind is int and not number.is_integer():
        raise AckermannError(f'{name} must be a whole number, not {number:g}')
    return int(number) if parameter.kind is int else number


def _likely_fix(parameter: Parameter, number: float) -> str:
    def fits(value: float) -> bool:
        return parameter.low <= value <= parameter.high

    if number < 0 and fits(-number):
        return '; give it without the minus sign'
    if number == 0 and parameter.default == NONE:
        return '; leave it out for no limit'
    if parameter.unit == 'rad' and fits(math.radians(number)):
        return f'; if that is degrees, write {math.radians(number):.6f}'
    if parameter.unit == 'm' and fits(number / 1000):
        centimetres = f', or {number / 100:g} for centimetres' if fits(number / 100) else ''
        return f'; if that is millimetres, write {number / 1000:g}{centimetres}'
    return ''
