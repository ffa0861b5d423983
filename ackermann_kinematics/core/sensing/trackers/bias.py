"""Learns a gyro's bias while the wheels stand, though the car may then creep or be turned."""

import math

_BLOCK = 0.25
_MEMORY = 10.0
_WANDER = 0.01
"""In rad/s: how far a real bias moves between two stands."""

_USUAL = 0.035
"""Most gyros' bias is within this of what was configured."""

_SETTLED = 2.9 * _BLOCK
"""Seconds. In a shorter stand the car is still rocking."""

_LARGEST = 0.15
_PROOF = 30.0
"""Seconds of a steady rate that no hand and no creep would keep up."""


class Bias:
    """`value` is None until a stand has shown it. A steady run of readings is one candidate."""

    def __init__(self, assumed: float) -> None:
        self.assumed = assumed
        self.value: float | None = None
        self._memory = 0.0
        self._earlier: tuple[float | None, float] = None, 0.0
        self._latest: tuple[float | None, float] = None, 0.0
        self._last_wait = math.inf
        self.interrupt()

    def interrupt(self) -> None:
        """Forget the last moments, in which the car may have begun to move."""
        self._turn = self._squares = self._seconds = self._count = self._run_seconds = 0.0
        self._last_block: float | None = None
        self._run = 0.0

    def ticked(self, wait: float) -> None:
        """Ticks at a steady pace, however slow, were no stands: forget what they taught."""
        if 1 / 3 < wait / self._last_wait < 3:
            self.value, self._memory = self._latest = self._earlier
        self._earlier, self._latest = self._latest, (self.value, self._memory)
        self._last_wait = wait

    def learn(self, rate: float, duration: float, steered: bool) -> None:
        """Average in blocks, each accepted only once the next shows that the car stayed put."""
        self._turn += rate * duration
        self._squares += rate * rate * duration
        self._seconds += duration
        self._count += 1
        if self._seconds < _BLOCK:
            return
        seconds, block = self._seconds, self._last_block
        self._last_block = mean = self._turn / seconds
        noise = math.sqrt(max(self._squares / seconds - mean * mean, 0.0) / self._count)
        self._turn = self._squares = self._seconds = self._count = 0.0
        if block is None:
            return
        alike = _WANDER + 6 * noise
        if abs(block - self._run) > alike:
            self._run_seconds = 0.0
        self._run_seconds += seconds
        self._run += (block - self._run) * seconds / self._run_seconds
        if abs(mean - block) <= alike and self._credible(alike, steered):
            if self.value is None or abs(self._run - self.value) > alike:
                self.value, self._memory = self._run, min(self._run_seconds, _MEMORY)
            else:
                self._memory = min(self._memory + seconds, _MEMORY)
                self.value += (block - self.value) * min(seconds / self._memory, 1.0)

    def _credible(self, alike: float, steered: bool) -> bool:
        """Of two rates at rest, the one nearer to the configured bias is the more likely bias."""
        away = abs(self._run - self.assumed)
        if away > _LARGEST or self._run_seconds >= _PROOF:
            return away <= _LARGEST
        if self.value is None:
            # A car that creeps unseen turns only if it is steered.
            return self._run_seconds > _SETTLED and (away < _USUAL or not steered)
        nearer = away < abs(self.value - self.assumed) and self._run_seconds > _SETTLED
        return nearer or abs(self._run - self.value) <= alike
