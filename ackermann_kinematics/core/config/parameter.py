"""How a parameter is declared, and how a given value becomes one of its type."""

import math
import re
from array import array
from dataclasses import dataclass, field
from typing import Any

from ..errors import AckermannError

NONE = math.inf
"""The value of a limit that is not set."""

_BOOLEANS = {'true': True, 'yes': True, 'on': True, 'false': False, 'no': False, 'off': False}


@dataclass(frozen=True)
class Parameter:
    """One setting. With no default it is required, unless it `follows` a share of another."""

    name: str
    default: Any
    description: str
    unit: str = ''
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    follows: str = ''
    share: float = 1.0
    loose: bool = False
    """Whether numbers and flags are taken as their text."""

    @property
    def kind(self) -> type:
        """float, int, bool, str, or tuple for a list."""
        return float if self.default is None else type(self.default)

    @property
    def allowed(self) -> str:
        """The range or the choices, in words."""
        if self.choices:
            return ', '.join(choice or "''" for choice in self.choices)
        return f'{self.low:g} to {self.high:g}' if math.isfinite(self.low) else ''


def setting(default: Any, description: str, *unit_and_range: Any, **more: Any) -> Any:
    """Declare a dataclass field that is a parameter. Its name is filled in from the field's."""
    parameter = Parameter(more.pop('name', ''), default, description, *unit_and_range, **more)
    return field(metadata={'parameter': parameter})


def convert(parameter: Parameter, value: Any) -> Any:
    """Return `value` as the parameter's type. Text is accepted, as YAML readers disagree."""
    name = parameter.name
    if parameter.kind is bool:
        if str(value).lower() not in _BOOLEANS:
            raise AckermannError(f'{name} must be true or false, not {value!r}')
        return _BOOLEANS[str(value).lower()]
    if parameter.kind is str:
        return _text(parameter, value)
    if parameter.kind is tuple:
        items = value if isinstance(value, list | tuple | array) else [value]
        if parameter.unit:
            return _curve(parameter, [_number(parameter, item) for item in items])
        return tuple(dict.fromkeys(_text(parameter, item) for item in items if item != ''))
    return _number(parameter, value)


def _curve(parameter: Parameter, numbers: list[float]) -> tuple[float, ...]:
    rising = all(later > earlier for earlier, later in zip(numbers, numbers[2:]))
    if len(numbers) < 4 or len(numbers) % 2 or not rising:
        raise AckermannError(
            f'{parameter.name} must be two or more pairs, with both numbers rising'
        )
    return tuple(numbers)


def _text(parameter: Parameter, value: Any) -> str:
    if parameter.loose:
        return str(value)
    if not isinstance(value, str):
        raise AckermannError(f'{parameter.name} must be text, not {value!r}; put it in quotes')
    if parameter.choices and value not in parameter.choices:
        scope = ' (crab steering is not supported)' if value == 'crab' else ''
        raise AckermannError(
            f'{parameter.name} cannot be {value!r}{scope}; choose from {parameter.allowed}'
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
