"""What a user's Nav2 file knows about the robot that the car's file may not."""

import json
from contextlib import suppress
from typing import Any

from ..parameter_file import sections


class Base:
    """Reads a Nav2 parameter file. A value that is missing, or is no number, is passed over."""

    def __init__(self, document: Any) -> None:
        self._sections = [values for _, values in sections(document)]
        chosen = [name for name in self._values('odom_topic') if name not in ('odom', '/odom')]
        self.odom_topic = str(chosen[0]) if chosen else 'odom'

    def limit(self, name: str, otherwise: float) -> float:
        """Return the size of one of the velocity smoother's limits along x."""
        for value in self._values(name):
            with suppress(IndexError, TypeError):
                if value[0] or name == 'min_velocity':
                    return float(abs(value[0]))
        return otherwise

    def footprint_around(self, rear: float, front: float, half: float) -> list[list[float]]:
        """Return the file's footprint, if it reaches both axles and the wheels on each side."""
        for text in self._values('footprint'):
            with suppress(TypeError, ValueError):
                corners: list[list[float]] = json.loads(text)
                x, y = zip(*corners)
                if min(x) <= rear and max(x) >= front and min(-min(y), max(y)) >= half:
                    return corners
        return []

    def _values(self, name: str) -> list[Any]:
        return [values[name] for values in self._sections if name in values]
