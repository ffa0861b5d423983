"""A steering sensor."""

import math

from ...config.mounts import Mount
from ...errors import Report
from ...vehicle.geometry import Geometry
from .base import NEVER, Tracker

_PAST_SQUARE = 0.2
"""Radians by which a tricycle's wheel may read past a right angle, and be taken as at one."""


class Angle(Tracker):
    """`slope` is the tangent of the centre angle that it implies, and `total` that over time."""

    __slots__ = ('_report', '_slope_at', '_widest', 'impossible', 'mount', 'slope')

    def __init__(self, label: str, mount: Mount, geometry: Geometry, report: Report) -> None:
        super().__init__(label)
        self.mount, self.slope = mount, 0.0
        self.impossible = 0
        """How many readings no wheel could have had."""
        self._slope_at, self._report = mount.slope_reader(geometry), report
        self._widest = math.pi / 2 + _PAST_SQUARE * (geometry.tricycle or not mount.side)

    def add(self, time: int, value: float) -> None:
        """Take the joint's position."""
        if not -self._widest < value < self._widest:
            if not math.tau - self._widest < abs(value) < math.tau + self._widest:
                return self._refuse(value)
            value -= math.copysign(math.tau, value)
        before, last = self.slope, self.time
        if value != self.value:
            if last == NEVER:
                self.moved = 1
            else:
                self.moved = 2
                self._count(value - self.value)
            self.value, self.slope = value, self._slope_at(value)
        if time > last:
            self.time = time
            if last != NEVER:
                self.total += (before + self.slope) * 0.5e-9 * (time - last)
        self.samples += 1
        return None

    def _refuse(self, value: float) -> None:
        # NaN from a joint that has never had a value is only padding.
        if value == value or self.samples:
            self.impossible += 1
            hint = '; if that is degrees, it must be radians' if abs(value) <= 360 else ''
            self._report(
                f'reading of {self.label}', f'ignored an angle of {value:g} for {self.label}{hint}'
            )
