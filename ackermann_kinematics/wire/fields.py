"""Reaches a number in a message of any type, whether rclpy or rosbags decoded it."""

import re
from collections.abc import Callable, Collection, Iterator
from numbers import Real
from typing import Any

from ..core import AckermannError
from ..core.units import SECOND


def stamp_of(message: Any) -> int | None:
    """Return a message's stamp, unless it has none or it is zero."""
    stamp = getattr(getattr(message, 'header', message), 'stamp', None)
    if not hasattr(stamp, 'nanosec'):
        return None
    return int(stamp.sec * SECOND + stamp.nanosec) or None  # type: ignore[union-attr]


def numeric_fields(message: Any, prefix: str = '') -> Iterator[str]:
    """Yield the path of each number in a message, and of the first few in each array."""
    if isinstance(message, Real):
        yield prefix
    elif hasattr(message, '__len__'):
        for index, item in enumerate([] if isinstance(message, str) else message[:4]):
            yield from numeric_fields(item, f'{prefix}[{index}]')
    else:
        from_rclpy = getattr(message, 'get_fields_and_field_types', None)
        for name in from_rclpy() if from_rclpy else getattr(message, '__dict__', ()):
            if name != 'header' and name.islower() and not name.startswith('_'):
                yield from numeric_fields(getattr(message, name), f'{prefix}.{name}'.lstrip('.'))


def steps_of(path: str) -> list[str | int]:
    """Return the names and indexes in a path such as `state.speed` or `data[0]`."""
    return [int(s) if re.fullmatch(r'\d+', s) else s for s in re.split(r'[.\[\]]+', path) if s]


def value_reader(parameter: str, path: str, kind: Any = float | Real) -> Callable[[Any], Any]:
    """Return a reader of a path. It raises AckermannError unless it finds the `kind` there."""
    steps = steps_of(path)

    def read(message: Any) -> Any:
        value = message
        try:
            for step in steps:
                value = value[step] if isinstance(step, int) else getattr(value, step)
        except (AttributeError, IndexError, TypeError):
            value = None
        if not isinstance(value, kind):
            raise AckermannError(
                f'{parameter} is {path!r}, which is no number in {type(message).__name__}; '
                f'its numeric fields are: {", ".join(numeric_fields(message)) or "none"}'
            )
        return value

    return read


def field_reader(parameter: str, path: str) -> Callable[[Any], float]:
    """Return a reader of the number at a path."""
    read = value_reader(parameter, path)
    return lambda message: float(read(message))


def gear_reader(parameter: str, path: str, reverse: Collection[str]) -> Callable[[Any], bool]:
    """Return a reader of whether a number, a flag or a text is one of the `reverse` values."""
    read = value_reader(parameter, path, Real | str | bytes)

    def plain(value: Any) -> float | str:
        text = str(value[0] if isinstance(value, bytes) else value).lower()
        try:
            return float({'true': '1', 'false': '0'}.get(text, text))
        except ValueError:
            return text

    backwards = set(map(plain, reverse))
    return lambda message: plain(read(message)) in backwards
