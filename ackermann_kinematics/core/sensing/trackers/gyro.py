"""A gyro, which may turn the car only while the car moves."""

import math

from ...errors import Report
from ...model.interval import NO_GYRO, GyroReading
from .base import NEVER, Tracker
from .bias import Bias
from .signal import Signal

_FASTEST_TURN = 100.0
_STALE_AFTER = 0.15
_HOLE = 250_000_000
_FADE = 0.2
_PARKED_AFTER = 0.5
_TURNING = 0.15
"""A rate this far from the bias, in rad/s, is a slide if the wheels have only just stopped."""

_LONGEST_SLIDE = 4.0


class Gyro(Tracker):
    """The yaw rate about the car's z axis. `total` is the turn that it has given, in radians."""

    __slots__ = (
        '_changes', '_creep', '_creep_limit', '_held_time', '_held_turn', '_hole', '_parked',
        '_report', '_share', '_signal', '_smooth', '_still', '_stopped', 'age', 'bias',
        'shared', 'unlearnt',
    )  # fmt: skip

    def __init__(self, wheelbase: float, assumed_bias: float, report: Report) -> None:
        super().__init__('the gyro')
        self.bias = Bias(assumed_bias)
        self.age = math.inf
        """Seconds of travel since its last sample."""
        self.shared = self.unlearnt = 0.0
        """Running sums of the seconds for which it was there, and had no learnt bias."""
        self._signal, self._report = Signal(), report
        self._creep_limit = 0.002 * wheelbase
        self._creep = self._smooth = self._held_turn = self._held_time = self._stopped = 0.0
        self._hole, self._changes = (0, 0), 0
        self._still: float | None = None
        self._parked, self._share = False, 1.0

    @property
    def stale(self) -> bool:
        """Whether the samples have stopped."""
        return self.age > _STALE_AFTER

    def add(self, time: int | None, rate: float) -> None:
        """Take a rate in rad/s."""
        if not abs(rate) < _FASTEST_TURN:
            hint = '; if that is degrees a second, it must be radians' if abs(rate) < 5000 else ''
            return self._report('gyro reading', f'ignored a gyro rate of {rate:g}{hint}')
        if rate != self.value and self.samples:
            self._count(rate - self.value)
        if time is not None:
            if time - self.time > _HOLE and self.time != NEVER:
                self._hole = self.time, time
            self.time = time
        self.value, self.age = rate, 0.0
        self.samples += 1
        return self._signal.add(time, rate)

    def interval(
        self, start: int, end: int, distance: float, steering: float, gap: bool
    ) -> GyroReading:
        """Return its reading while the wheels rolled a `distance`, perhaps across a `gap`."""
        rate, duration, fresh = self._signal.mean(start, end), (end - start) * 1e-9, not self.stale
        unseen = (gap and self.age > 0) or (start < self._hole[1] and end > self._hole[0])
        if fresh and not unseen:
            self._share = min(self._share + duration / _FADE, 1.0)
        else:
            self._share = 0.0 if self.age > 1 else max(self._share - duration / _FADE, 0.0)
        self.age += duration
        if not duration or unseen:
            # Across a gap that it did not see, even the time that passed is in doubt.
            return NO_GYRO
        unbiased = rate - (self.bias.value or 0.0)
        self._smooth += (unbiased - self._smooth) * duration / (0.05 + duration)
        sliding = self._follow_wheels(distance, duration, fresh)
        if self._parked:
            self._held_turn = self._held_time = 0.0
            if fresh and self._still:
                self.bias.learn(rate, duration, abs(steering) > 0.05)
            return NO_GYRO

        # Between encoder ticks the turn is held back, in case the car has in fact stopped.
        self._held_turn += unbiased * duration
        self._held_time += duration
        self.shared += self._share * duration
        if not distance and not sliding:
            return 0.0, 0.0, self._share
        turn, unlearnt = self._held_turn, self._held_time * (self.bias.value is None)
        self._held_turn = self._held_time = 0.0
        self.total += turn
        self.unlearnt += unlearnt
        return turn / duration, unlearnt / duration, self._share

    def _follow_wheels(self, distance: float, duration: float, fresh: bool) -> bool:
        """Decide whether the car is parked. Return whether it slides on with its wheels still."""
        self._creep += distance
        rolled = abs(self._creep) > self._creep_limit
        if self._still is None:
            self._still, self._parked = 0.0, not rolled
        self._still += duration
        self._stopped += duration
        if rolled:
            self.bias.ticked(math.copysign(self._still, self._creep))
            self._stopped, self._changes = 0.0, self.changes
        alive = self._stopped < (_LONGEST_SLIDE if self.changes > self._changes else _PARKED_AFTER)
        sliding = fresh and alive and not self._parked and abs(self._smooth) > _TURNING
        if rolled or sliding:
            # One late tick proves nothing: it takes two in quick succession to leave a stand.
            self._parked = self._still > _PARKED_AFTER + duration and self._parked
            self._creep = self._still = 0.0
            self.bias.interrupt()
        elif self._still > _PARKED_AFTER:
            self._parked = True
        return sliding
