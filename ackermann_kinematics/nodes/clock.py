"""Time for the nodes, as integer nanoseconds, from this machine or from /clock."""

import time
from collections.abc import Callable
from typing import Any

from ..core.units import SECOND
from ..wire import cdr
from .inputs import Input

_read_clock = cdr.numbers_reader('iI', stamped=False)


class WallClock:
    """`stamp` is for headers. `elapsed` never goes back, and is for durations."""

    def __init__(self, timer: Callable[[float, Callable[[], None]], Any]) -> None:
        self.stamp: Callable[[], int] = time.time_ns
        self.elapsed: Callable[[], int] = time.monotonic_ns
        self.stalled = False
        self.every = timer
        """Takes a period in seconds, and what to call that often."""


class SimClock(WallClock):
    """Follows /clock, at a fraction of the cost of rclpy's own handling of it.

    `on_break` hears the reason when the clock stalls or jumps back.
    """

    def __init__(self, listen: Callable[..., Input]) -> None:
        super().__init__(self._every)
        self.stamp, self.elapsed = lambda: self._stamp, lambda: self._elapsed
        self.stalled = True
        self.on_break: Callable[[str], None] = lambda reason: None
        self._stamp = self._elapsed = self._due = self._period = 0
        self._moved = self._checked = time.monotonic_ns()
        self._callback: Callable[[], None] | None = None
        takers = {'rosgraph_msgs/msg/Clock': self._hear}
        self.input = listen('/clock', takers, depth=1, reliable=False)

    def _every(self, period: float, callback: Callable[[], None]) -> None:
        self._period, self._callback = round(period * SECOND), callback

    def check(self, patience: float) -> None:
        """Notice a stall of `patience` seconds. During one, `elapsed` follows the steady clock."""
        now, before = time.monotonic_ns(), self._checked
        self._checked = now
        if self.stalled:
            self._pass(now - before)
        elif now - self._moved >= patience * SECOND:
            self.stalled = True
            self.on_break('stale clock')

    def listen(self, patience: float) -> None:
        """Follow /clock, and `check` it."""
        self.input.enabled = True
        self.check(patience)

    def rest(self, stamp: int) -> None:
        """Stop following /clock, and take the time from the caller."""
        self.input.enabled = self.stalled = False
        self._stamp, self._moved = stamp, time.monotonic_ns()

    def _hear(self, data: bytes) -> None:
        seconds, nanoseconds = _read_clock(data)
        stamp = seconds * SECOND + nanoseconds
        step, self._stamp = stamp - self._stamp, stamp
        if step:
            self._moved, self.stalled = time.monotonic_ns(), False
        if step < 0:
            self.on_break('clock jumped back')
        else:
            self._pass(step)

    def _pass(self, step: int) -> None:
        self._elapsed += step
        if self._callback and self._elapsed >= self._due:
            self._due += ((self._elapsed - self._due) // self._period + 1) * self._period
            self._callback()
