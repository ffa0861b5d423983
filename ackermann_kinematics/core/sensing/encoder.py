"""Turns a wheel joint's positions into steps, through wraps, restarts and glitches."""

import math

from ..errors import Report
from ..units import FASTEST

_SLACK = 0.25
"""Radians by which jitter may put a step off its prediction."""

_CREEP = 0.5
"""A velocity below this, in rad/s, may be only a sensor's bias."""

_WIDEST_WRAP = 2 * math.tau + 0.01
_HARDEST_ACCELERATION = 20.0
_BRIEF = 0.1
_MEMORY = 0.05
_BURST = 0.0005
"""Readings closer than this, in seconds, were stamped as a queue was emptied."""


class Encoder:
    """One joint's position counter. `scale` is metres for each radian, and `timeout` seconds."""

    def __init__(self, name: str, scale: float, timeout: float, report: Report) -> None:
        self.shadowed = False
        """Whether a second publisher has been caught sending zeros between the real readings."""
        self._name, self._scale, self._timeout, self._report = name, abs(scale), timeout, report
        self._turned, self._time = 0.0, 0.002
        self._duration = self._usual_step = self._usual_duration = 0.0
        self._tick, self._uncounted = math.inf, 0.0
        self._wraps = False
        self._before_zero: float | None = None

    def step(self, previous: float, position: float, duration: float, rate: float | None) -> float:
        """Return the radians turned in `duration` seconds, at a reported mean `rate` if any."""
        expected = (self._turned / self._time if rate is None else rate) * duration
        step = position - previous
        if step or rate is None or abs(rate) < _CREEP or duration > self._timeout:
            self._uncounted = 0.0
        else:
            self._uncounted += expected
            # Either reading may be the stuck one, and a stuck velocity would move a parked car.
            if abs(self._uncounted) > math.tau + abs(rate) * self._timeout:
                self._report(
                    'encoder stuck',
                    f'{self._name} keeps one position while its velocity is {rate:.3g} rad/s; '
                    'one is stuck, and the odometry believes the position',
                )
        if duration > self._timeout and _irregular(duration, self._duration):
            step = self._across_gap(previous, position, duration, rate or 0.0)
        elif not -_SLACK < step - expected < _SLACK or self._before_zero is not None:
            step = self._explain(previous, position, duration, expected)
        # Turn and time are summed apart, so a late stamp and the burst after it cancel out.
        kept = _MEMORY / (_MEMORY + duration)
        self._turned, self._time = self._turned * kept + step, self._time * kept + duration
        if duration > _BURST and not _irregular(duration, self._duration):
            self._usual_step, self._usual_duration = step, duration
        if 1e-6 < abs(step) < self._tick and step == position - previous:
            self._tick = abs(step)
        self._duration = duration
        return step

    def _across_gap(self, previous: float, position: float, duration: float, rate: float) -> float:
        """The speed before a long gap says nothing of what happened during it."""
        if self._wraps:
            self._report(
                'encoder gap',
                f'{self._name} wraps and was silent for {duration:.1f} s; whole turns may be lost',
            )
            return math.remainder(position - previous, math.tau)
        near_zero = abs(position) < min(abs(previous) / 2, _SLACK + 2 * abs(rate) * _BRIEF)
        if near_zero or abs(position - previous) * self._scale > FASTEST / 4 * duration:
            self._jump(previous, position)
            return 0.0
        return position - previous

    def _explain(
        self, previous: float, position: float, duration: float, expected: float
    ) -> float:
        step = position - previous
        may_wrap = max(abs(previous), abs(position)) < _WIDEST_WRAP
        if self._usual_duration and _irregular(duration, self._usual_duration):
            if position == 0 != previous and duration > _BRIEF and not self._wraps:
                self._jump(previous, position)
                return 0.0
            # Either messages were lost, or this one's stamp is off and its step is the usual one.
            span = math.tau if may_wrap else math.inf
            expected = min(
                expected, self._usual_step, key=lambda x: abs(math.remainder(step - x, span))
            )
        brief = min(duration, _BRIEF)
        reach = _SLACK + abs(expected) * brief / duration
        reach += _HARDEST_ACCELERATION * brief * brief / (2 * self._scale)
        reach += self._tick if self._tick < 2 else 0.0

        def plausible(turned: float) -> bool:
            return min(expected, 0) - reach <= turned <= max(expected, 0) + reach

        before_zero, self._before_zero = self._before_zero, None
        if before_zero is not None:
            if position == 0:
                self._before_zero = before_zero
            elif abs(position - before_zero) < abs(position) and not plausible(step):
                self.shadowed = True
                return expected

        jumped = not plausible(step)
        restarted = jumped and abs(position) < abs(previous) / 2 and plausible(position)
        if step and may_wrap and abs(step - expected) > math.pi:
            miss = math.remainder(step - expected, math.tau)
            # A restart from zero can look like a poor wrap, so then only a good one counts.
            fair = math.pi if self._wraps else math.pi / 2
            if abs(miss) < (min(reach, fair) if restarted else fair):
                self._wraps = True
                return expected + miss

        if restarted or (jumped and abs(step) * self._scale > FASTEST / 4 * max(duration, 0.02)):
            self._jump(previous, position)
            return expected if duration <= _BRIEF else 0.0
        return step

    def _jump(self, previous: float, position: float) -> None:
        if position == 0:
            self._before_zero = previous
        self._report(
            'encoder jump',
            f'{self._name} jumped from {previous:g} to {position:g} rad; counting on from there',
        )


def _irregular(duration: float, usual: float) -> bool:
    return not 0.6 * usual < duration < 1.5 * usual
