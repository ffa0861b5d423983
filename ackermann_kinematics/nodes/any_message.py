"""Writes numbers into a message of any type, for the output `fields`."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rclpy.serialization import serialize_message
from rosidl_runtime_py.utilities import get_message

from ..core import AckermannError
from ..core.config.groups import FieldOutput
from ..core.units import SECOND
from ..wire.fields import numeric_fields, steps_of

_FLOATS = {'float': 3.4e38, 'double': 1.7e308}


def numbers_writer(
    type_name: str, outputs: Sequence[FieldOutput]
) -> Callable[[int, Sequence[float]], bytes]:
    """Return a writer of a stamp and each output's SI value. Other fields keep their defaults."""
    try:
        message = get_message(type_name)()
    except (AttributeError, ImportError, ValueError):
        raise AckermannError(
            f'{outputs[0].prefix}type is {type_name}, which is not installed here; source it'
        ) from None
    setters = [_setter(message, output) for output in outputs]
    time = getattr(getattr(message, 'header', message), 'stamp', None)

    def write(stamp: int, values: Sequence[float]) -> bytes:
        if hasattr(time, 'nanosec'):
            time.sec, time.nanosec = divmod(stamp, SECOND)  # type: ignore[union-attr]
        for setter, value in zip(setters, values):
            setter(value)
        return bytes(serialize_message(message))

    return write


def _setter(message: Any, output: FieldOutput) -> Callable[[float], None]:
    try:
        put, kind = _find(message, steps_of(output.field))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError):
        put, kind = print, ''
    whole = re.fullmatch(r'(u?)int(\d+)', kind)
    if not (whole or kind in _FLOATS):
        raise AckermannError(
            f'{output.prefix}field is {output.field!r}, which is no number in {output.type}; '
            f'its numeric fields are: {", ".join(numeric_fields(message)) or "in arrays: NAME[0]"}'
        )
    high = 2 ** (int(whole[2]) - (not whole[1])) - 1 if whole else _FLOATS[kind]
    low, convert = 0 if whole and whole[1] else -high, round if whole else float
    if not low <= output.zero <= high:
        raise AckermannError(f'{output.prefix}zero is {output.zero:g}, which no {kind} can hold')
    return lambda value: put(convert(min(max(value / output.scale + output.zero, low), high)))


def _find(place: Any, steps: list[str | int]) -> tuple[Callable[[Any], None], str]:
    """Return what sets the value at a path, and its type. A sequence grows to hold its index."""
    put: Callable[[Any], None] = print
    kind = ''
    for step in steps:
        if isinstance(step, int):
            kind = re.sub(r'^sequence<|(, *\d+)?>$|\[\d*\]$', '', kind)
            while len(place) <= min(step, 1000):
                place.append(get_message(kind)() if '/' in kind else 0)
            put, place = partial(place.__setitem__, step), place[step]
        else:
            kind = place.get_fields_and_field_types()[step]
            put, place = partial(setattr, place, step), getattr(place, step)
    return put, kind
