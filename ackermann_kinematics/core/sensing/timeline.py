"""Puts every sample on one time that never goes back. What a jump in time means is decided here.

Travel sets the pace. Each source of it has a Stream, which holds back a stamp that is far from
the last until its neighbours show whether it is a stray, a gap, a burst or a step of the clock.
Other samples wait for the next sample of travel, and are placed beside it.
"""

from collections import deque
from collections.abc import Callable
from typing import Any

from ..errors import Report
from ..units import CLOCK_JUMP, SECOND

_PAUSE = SECOND // 10
"""A silence this much longer than a few periods is a gap, or a stray stamp."""

_RUN = 3
"""Consistent stamps in a row that prove that a clock went back."""

_LONGEST_BURST = 1000
_YEAR_2000 = 946_684_800 * SECOND

Deliver = Callable[[int, int, Any], None]
"""Takes a sample's time, the stamp to publish for it, and the sample."""


class Timeline:
    """`now` is the time of the newest travel, in nanoseconds. `restarts` counts looped clocks."""

    def __init__(self, report: Report) -> None:
        self.now: int | None = None
        self.restarts = 0
        self.report = report
        self.offset = 0
        """From the stamps of the stream that last advanced, to the time."""
        self.waiting: deque[tuple[int | None, Callable[[int | None, Any], None], Any]] = deque(
            maxlen=4000
        )
        """Append a stamp if there is one, what takes the time and the sample, and the sample."""

    def release(self, since: int, time: int, offset: int) -> None:
        """Place the waiting samples beside the travel from `since` to `time`."""
        waiting = self.waiting
        while waiting:
            stamp, take, sample = waiting.popleft()
            if stamp is not None:
                stamp += offset
                # On another clock, or astray, only the order of arrival is known.
                if not since - CLOCK_JUMP <= stamp <= time + CLOCK_JUMP:
                    stamp = time
            take(stamp, sample)


class Stream:
    """One source of travel. `period` is the usual nanoseconds between its samples."""

    __slots__ = (
        '_before',
        '_deliver',
        '_held',
        '_left',
        '_offset',
        '_stamp',
        '_timeline',
        'period',
    )

    def __init__(self, timeline: Timeline, deliver: Deliver) -> None:
        self.period = 0.0
        self._timeline, self._deliver = timeline, deliver
        self._stamp: int | None = None
        self._before = self._offset = 0
        self._left = 0, 0
        self._held: list[tuple[int, Any]] = []

    def add(self, stamp: int, sample: Any) -> None:
        """Take a sample. It is delivered now, later or never."""
        if self._stamp is None:
            self._join(stamp)
        elif self._held:
            return self._decide(stamp, sample)
        elif not 0 < (step := stamp - self._stamp) <= 2.5 * self.period + _PAUSE:
            if step <= 0 and stamp >= self._before:
                # It is late, or the last stamp was a little early.
                return None
            if step < 0 or self.period:
                return self._held.append((stamp, sample))
        return self._accept(stamp, sample)

    def _accept(self, stamp: int, sample: Any) -> None:
        timeline, last = self._timeline, stamp if self._stamp is None else self._stamp
        step, period, time = stamp - last, self.period, stamp + self._offset
        if not period:
            self.period = step
        else:
            self.period += ((step if step < 4 * period + _PAUSE else 4 * period) - period) * 0.1
        self._before, self._stamp = last, stamp
        if timeline.now is None or time > timeline.now:
            timeline.now, timeline.offset = time, self._offset
        if timeline.waiting:
            timeline.release(time - step, time, self._offset)
        self._deliver(time, stamp, sample)

    def _join(self, stamp: int) -> None:
        """Share the others' clock if the stamps allow it. Otherwise start from now."""
        now, offset = self._timeline.now, self._timeline.offset
        near = now is None or abs(stamp + offset - now) <= CLOCK_JUMP
        self._offset = offset if near or now is None else now - stamp

    def _decide(self, stamp: int, sample: Any) -> None:
        held, last = self._held, self._stamp or 0
        step, ahead = stamp - held[-1][0], held[0][0] > last
        if step < 0 or (not ahead and stamp > last):
            off = (held[0][0] - last) / SECOND
            self._timeline.report(
                'stray stamp', f'ignored a stamp {off:+.3f} s from its neighbours'
            )
            self._held = []
            self.add(stamp, sample)
        elif not ahead:
            held.append((stamp, sample))
            if len(held) >= _RUN:
                self._step_back(last)
        elif 0 < step < self.period / 4 and len(held) < _LONGEST_BURST:
            held.append((stamp, sample))
        else:
            # A burst after a gap is a queue being emptied, so its samples belong in the gap.
            self._held, end = [], held[-1][0]
            self._left = last, end
            self._timeline.release(last + self._offset, end + self._offset, self._offset)
            for index, (_, late) in enumerate(held, 1):
                self._accept(last + (end - last) * index // len(held), late)
            self.add(stamp, sample)

    def _step_back(self, last: int) -> None:
        timeline, (first, sample), *rest = self._timeline, *self._held
        time, period = last + self._offset, max(round(self.period), 1)
        left, landed = self._left
        self._held = []
        if time < first + timeline.offset <= time + CLOCK_JUMP:
            # Another stream has taken this step already.
            self._offset = timeline.offset
        else:
            self._offset = time + period - first
            returned = last - landed < CLOCK_JUMP and first > left - CLOCK_JUMP
            if last - first > CLOCK_JUMP and not returned:
                timeline.restarts += 1
            timeline.report('clock jump', f'time went back by {(last - first) / SECOND:.1f} s')
        self._stamp = first - period
        self._accept(first, sample)
        for held in rest:
            self.add(*held)


class BootClock:
    """Maps stamps that count from a device's boot onto the wall clock, so that TF can use them."""

    _DRIFT = 1e-3
    """How much slower than the wall clock a device's may run."""

    def __init__(self) -> None:
        self._offset = self._now = self._last = 0

    @staticmethod
    def suits(stamp: int, now: int) -> bool:
        """Return whether a stamp is from before the year 2000, while the time `now` is not."""
        return stamp < _YEAR_2000 < now

    def __call__(self, stamp: int, now: int) -> int:
        """Return the stamp in wall time. The quickest delivery so far gives the offset."""
        offset = min(self._offset + round((now - self._now) * self._DRIFT), now - stamp)
        if now - stamp - offset > CLOCK_JUMP:
            offset = now - stamp
        if now < self._now:
            self._last = 0
        self._offset, self._now, self._last = offset, now, max(stamp + offset, self._last + 1000)
        return self._last
