"""Keeps what the sensing pipeline gives, for a fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.model.interval import CENTRE, Interval
from ..core.units import SECOND
from ..tracks.track import Array, Samples, seconds


class Recording:
    """Give it the intervals and the hearings. What a faulty sensor spoilt is left out."""

    def __init__(self) -> None:
        self._samples = Samples()
        self._spoilt: list[tuple[int, int]] = []
        self._stamp = 0

    def __len__(self) -> int:
        return len(self._samples)

    def add(self, interval: Interval, arrival: int) -> None:
        """Take an interval, and the time at which it was recorded."""
        self._stamp, duration, speed, steering, place, gyro, blind, wheel_turn, _ = interval
        self._samples.add(
            self._stamp, arrival, duration, speed, steering, blind, wheel_turn, *gyro, *place
        )

    def hear(self, revised: Sequence[Interval]) -> None:
        """Take a hearing's revisions."""
        if revised:
            self.spoil(self._stamp, revised)

    def spoil(self, end: int, revised: Sequence[Interval]) -> None:
        """Leave out the time that some revisions cover, up to the stamp `end`."""
        start = end - round(sum(interval.duration for interval in revised) * SECOND)
        if start < self._stamp:
            self._spoilt.append((start, end))

    def readings(self) -> tuple[Array, Array, Interval]:
        """Return the stamps, the arrivals, and one Interval of arrays that is timed in seconds."""
        stamps, arrivals, columns = self._samples.longest_run()
        sound = np.ones(len(stamps), bool)
        for start, end in self._spoilt:
            sound &= (stamps <= start) | (stamps > end)
        if sound.sum() > 1:
            stamps, arrivals, columns = stamps[sound], arrivals[sound], columns[:, sound]
        duration, speed, steering, blind, wheel_turn, rate, unlearnt, share, *place = columns
        where: Any = tuple(place) if np.any(place) else CENTRE
        time, gyro = seconds(stamps, stamps[0]), (rate, unlearnt, share)
        return (
            stamps,
            arrivals,
            Interval(time, duration, speed, steering, where, gyro, blind, wheel_turn),
        )
