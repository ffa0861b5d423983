"""The arithmetic and the filters that the motion model runs on, one sample at a time.

Calibration swaps in versions that take a whole drive at once.
"""

import math
from bisect import bisect
from collections import deque
from collections.abc import Sequence
from types import SimpleNamespace


class Lag:
    """A first-order lag, which starts afresh from the value when the duration is 0."""

    __slots__ = ('_value',)

    def __init__(self) -> None:
        self._value = 0.0

    def __call__(self, value: float, duration: float, seconds: float) -> float:
        if duration:
            value += (self._value - value) * seconds / (seconds + duration)
        self._value = value
        return value


class Delay:
    """A pure delay of a signal that is given as its mean over successive intervals."""

    __slots__ = ('_queue', '_queued')

    def __init__(self) -> None:
        self._queue: deque[list[float]] = deque()
        self._queued = 0.0

    def __call__(self, value: float, duration: float, seconds: float) -> float:
        queue = self._queue
        if not duration:
            return value
        # At the start, or when the delay is raised, the oldest value stands in for the past.
        entering = duration + max(seconds - self._queued, 0.0)
        leaving = left = duration + max(self._queued - seconds, 0.0)
        self._queued = seconds
        queue.append([entering, value])
        total = 0.0
        while queue and queue[0][0] <= left:
            length, past = queue.popleft()
            total += length * past
            left -= length
        if queue:
            queue[0][0] -= left
            total += left * queue[0][1]
        return total / leaving


class Play:
    """Backlash: the output stays where it is until the input is more than `half` away."""

    __slots__ = ('_value',)

    def __init__(self) -> None:
        self._value: float | None = None

    def __call__(self, value: float, half: float) -> float:
        self._value = (
            value if self._value is None else _clip(self._value, value - half, value + half)
        )
        return self._value


def along(x: float, xs: Sequence[float], ys: Sequence[float]) -> float:
    """Return y on straight lines through some points, which go on past both ends."""
    right = bisect(xs, x, 1, len(xs) - 1)
    left = right - 1
    return ys[left] + (x - xs[left]) * (ys[right] - ys[left]) / (xs[right] - xs[left])


def _clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


ONE_BY_ONE = SimpleNamespace(
    sin=math.sin,
    tan=math.tan,
    hypot=math.hypot,
    maximum=max,
    clip=_clip,
    along=along,
    Lag=Lag,
    Delay=Delay,
    Play=Play,
)
