"""Reaches a number in a message of any type, whether rclpy or rosbags decoded it."""

import re
from collections.abc import Callable, Iterator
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


def field_reader(parameter: str, path: str) -> Callable[[Any], float]:
    """Return a reader of a path such as `state.speed` or `data[0]`."""
    steps = [int(s) if re.fullmatch(r'\d+', s) else s for s in re.split(r'[.\[\]]+', path) if s]

    def read(message: Any) -> float:
        value = message
        try:
            for step in steps:
                value = value[step] if isinstance(step, int) else getattr(value, step)
        except (AttributeError, IndexError, TypeError):
            value = None
        if not isinstance(value, float | Real):
            raise AckermannError(
                f'{parameter} is {path!r}, which is no number in {type(message).__name__}; '
                f'its numeric fields are: {", ".join(numeric_fields(message)) or "none"}'
            )
        return float(value)

    return read
