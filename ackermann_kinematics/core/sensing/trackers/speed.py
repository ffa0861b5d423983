"""A sensor that reports how fast a wheel turns."""

from ...config.mounts import Mount
from ...errors import Report
from ...units import FASTEST
from .base import NEVER, Rolling

_HARDEST_ACCELERATION = 30.0
_BRIEF = 0.25
_LEAP_FROM_REST = 0.35
"""In metres. A lone reading that adds less travel may be one tick of a coarse encoder."""


class Speed(Rolling):
    """Integrates its readings, except across a silence longer than `timeout` nanoseconds.

    One reading that breaks a steady run is doubted, and counts only if the next bears it out.
    A jump like the sensor's usual jitter is not doubted: dropping those would bias the distance.
    """

    __slots__ = ('_doubted', '_jitter', '_report', '_steady', '_timeout', 'started')

    def __init__(self, label: str, mount: Mount, timeout: int, report: Report) -> None:
        super().__init__(label, mount)
        self.started = NEVER
        """Since when `total` has missed nothing."""
        self._timeout, self._report = timeout, report
        self._steady, self._jitter = 0, 0.0
        self._doubted: tuple[float, float] | None = None

    def add(self, time: int, value: float) -> None:
        """Take the joint's velocity."""
        speed, before, elapsed = value * self._scale, self.speed, time - self.time
        if not -FASTEST < speed < FASTEST:
            # NaN from a joint that has never had a value is only padding.
            if value == value or self.samples:
                self._report('bad reading', f'ignored a velocity of {value:g} for {self.label}')
            return
        duration, self.time = elapsed * 1e-9, time
        self.samples += 1
        if elapsed > self._timeout:
            self.started, self._doubted, self._steady = time, None, 0
        else:
            if self._doubted:
                before = self._settle(speed, *self._doubted)
            elif speed == before or (speed and -0.5 < speed - before < 0.5):
                self._steady += 1
            elif self._steady > 2 and duration < _BRIEF and self._surprising(speed, duration):
                self._doubted = speed, duration
                speed = before
            else:
                self._steady = 0
            self.total += (before + speed) * 0.5 * duration
            if change := speed - before:
                # Only noise keeps turning back. Zeros are left out, as they may be the fault.
                if change * self._last_change < 0 and speed and before:
                    self._jitter += (abs(change) - self._jitter) * 0.1
                self._count(change)
        self.value, self.speed = value, speed
        if speed:
            self.moved = 2

    def _surprising(self, speed: float, duration: float) -> bool:
        before, change = abs(self.speed), abs(speed - self.speed)
        if not before:
            return change * duration > _LEAP_FROM_REST
        if 0.5 * self.finest < change < 1.5 * self.finest:
            # A coarse sensor shows a speed between two steps of its scale by alternating.
            return False
        if not speed:
            return change > 3 * self._jitter
        return change > 0.5 * before + _HARDEST_ACCELERATION * duration + 4 * self._jitter

    def _settle(self, speed: float, doubted: float, duration: float) -> float:
        """Return the speed that the doubted sample really had."""
        self._doubted = None
        if abs(speed - self.speed) < abs(speed - doubted):
            self._report(
                'speed glitch', f'ignored one reading of {doubted:.3g} m/s from {self.label}'
            )
            return self.speed
        self.total += (doubted - self.speed) * 0.5 * duration
        self.irregular, self._steady = self.time if doubted else self.irregular, 0
        self._count(doubted - self.speed)
        return doubted
