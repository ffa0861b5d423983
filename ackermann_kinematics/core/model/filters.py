"""The arithmetic and the filters that the motion model runs on, one sample at a time.

Calibration swaps in versions that take a whole drive at once.
"""

import math
from collections import deque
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


def _clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


ONE_BY_ONE = SimpleNamespace(
    tan=math.tan, hypot=math.hypot, maximum=max, clip=_clip, Lag=Lag, Delay=Delay
)
