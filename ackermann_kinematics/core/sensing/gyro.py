"""Decides when a gyro may turn the car, and learns its bias while the car stands."""

import math

from .signal import Signal

_STALE_AFTER = 0.15
_FADE = 0.2
_PARKED_AFTER = 0.5
_BLOCK = 0.25
_BIAS_MEMORY = 10.0
_TURNING = 0.15
"""A rate this far from the bias, in rad/s, is a real turn whatever the wheels say."""


class Gyro:
    """The yaw rate about the car's z axis. `bias` is None until the car has stood still."""

    def __init__(self, wheelbase: float) -> None:
        self.signal = Signal()
        self.bias: float | None = None
        self._creep_limit = 0.002 * wheelbase
        self._creep = 0.0
        self._still: float | None = None
        self._parked = False
        self._share = 1.0
        self._smooth = 0.0
        self._held_turn = self._held_time = 0.0
        self._block_turn = self._block_time = self._memory = 0.0
        self._last_block: float | None = None
        self._last_wait = math.inf
        self._earlier: tuple[float | None, float] = None, 0.0
        self._latest: tuple[float | None, float] = None, 0.0

    @property
    def stale(self) -> bool:
        """Whether the samples have stopped."""
        return self.signal.age > _STALE_AFTER

    def interval(
        self, start: int, end: int, duration: float, distance: float
    ) -> tuple[float, float, float]:
        """Return the rate, how much of an unlearnt bias is in it, and how far to trust it."""
        signal = self.signal
        rate = signal.mean(start, end)
        fade, fresh = duration / _FADE, not self.stale
        if fresh:
            self._share = min(self._share + fade, 1.0)
        else:
            self._share = 0.0 if signal.age > 1 else max(self._share - fade, 0.0)
        signal.age += duration
        unbiased, unlearnt = rate - (self.bias or 0.0), float(self.bias is None)
        if not duration:
            return 0.0, 0.0, 0.0
        self._smooth += (unbiased - self._smooth) * duration / (0.05 + duration)

        self._creep += distance
        rolled = abs(self._creep) > self._creep_limit
        if self._still is None:
            self._still, self._parked = 0.0, not rolled
        sliding = fresh and not self._parked and abs(self._smooth) > _TURNING
        self._still += duration
        if rolled:
            self._tick(math.copysign(self._still, self._creep))
        if rolled or sliding:
            # One late tick proves nothing: it takes two in quick succession to leave a stand.
            self._parked = self._still > _PARKED_AFTER + duration and self._parked
            self._creep = self._still = self._block_turn = self._block_time = 0.0
            self._last_block = None
        elif self._still > _PARKED_AFTER:
            self._parked = True
        if self._parked:
            self._held_turn = self._held_time = 0.0
            if fresh and self._still:
                self._learn(rate, duration)
            return 0.0, 0.0, 0.0

        # Between encoder ticks the turn is held back, in case the car has in fact stopped.
        self._held_turn += unbiased * duration
        self._held_time += duration
        if not distance and not sliding:
            return 0.0, 0.0, self._share
        turn, time = self._held_turn, self._held_time
        self._held_turn = self._held_time = 0.0
        return turn / duration, unlearnt * time / duration, self._share

    def _tick(self, wait: float) -> None:
        """Ticks at a steady pace, however slow, were no stands: forget what they taught."""
        if 1 / 3 < wait / self._last_wait < 3:
            self.bias, self._memory = self._latest = self._earlier
        self._earlier, self._latest = self._latest, (self.bias, self._memory)
        self._last_wait = wait

    def _learn(self, rate: float, duration: float) -> None:
        """Average in blocks, each accepted only once the next shows that the car stayed put."""
        self._block_turn += rate * duration
        self._block_time += duration
        if self._block_time < _BLOCK:
            return
        block, self._last_block = self._last_block, self._block_turn / self._block_time
        bias = self.bias or 0.0
        if block is not None and abs(block - bias) < (0.05 if self._memory > 1 else _TURNING):
            self._memory = min(self._memory + self._block_time, _BIAS_MEMORY)
            self.bias = bias + (block - bias) * min(self._block_time / self._memory, 1.0)
        self._block_turn = self._block_time = 0.0
