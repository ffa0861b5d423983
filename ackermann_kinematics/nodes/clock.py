"""Time for the nodes, as integer nanoseconds, from this machine or from /clock."""

import time
from collections.abc import Callable
from typing import Any

from ..core.units import SECOND
from ..wire import cdr, messages
from .inputs import Input

_LONGEST_GAP = SECOND // 20
"""Between the last of some quick commands and the first tick after them."""

Timer = Callable[[float, Callable[[], None]], Any]


class WallClock:
    """`stamp` is for headers. `elapsed` never goes back, and is for durations."""

    def __init__(self, timer: Timer) -> None:
        self.stamp: Callable[[], int] = time.time_ns
        self.elapsed: Callable[[], int] = time.monotonic_ns
        self.stalled = False
        self._timer = timer

    def every(self, period: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Call back regularly. Return a function that puts the next call off by a period.

        Moving a timer wakes a thread, and costs as much as a command does. So while the function
        is called about as often as the timer would fire, it moves the timer seldom, and further.
        """
        timer, usual = self._timer(period, callback).handle, round(period * SECOND)
        longer = max(usual, min(_LONGEST_GAP, usual * 5 // 2))
        last = due = 0

        def postpone() -> None:
            nonlocal last, due
            now = time.monotonic_ns()
            step, last = now - last, now
            if 2 * step > 3 * usual:
                timer.reset_timer()
                due = now + usual
            elif due - now < step + usual // 4:
                timer.change_timer_period(longer)
                timer.reset_timer()
                timer.change_timer_period(usual)
                due = now + longer

        return postpone


class SimClock(WallClock):
    """Follows /clock, at a fraction of the cost of rclpy's own handling of it.

    `on_break` hears the reason when the clock stalls or jumps back.
    """

    def __init__(self, timer: Timer, listen: Callable[..., Input]) -> None:
        super().__init__(timer)
        self.stamp, self.elapsed = lambda: self._stamp, lambda: self._elapsed
        self.stalled = True
        self.on_break: Callable[[str], None] = lambda reason: None
        self._stamp = self._elapsed = self._due = self._period = 0
        self._moved = self._checked = time.monotonic_ns()
        self._callback: Callable[[], None] | None = None
        takers = {messages.CLOCK: self._hear}
        self.input = listen('/clock', takers, depth=1, reliable=False)

    def every(self, period: float, callback: Callable[[], None]) -> Callable[[], None]:
        self._period, self._callback = round(period * SECOND), callback

        def restart() -> None:
            self._due = self._elapsed + self._period

        return restart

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
        stamp = cdr.read_clock(data)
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
