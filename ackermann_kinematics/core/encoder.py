"""Turns a wheel joint's positions into steps, through wraps, restarts and glitches."""

import math

from .errors import Report
from .units import FASTEST

_SLACK = 0.25
"""Radians by which ticks and jitter may put a step off its prediction."""

_WIDEST_WRAP = 2 * math.tau + 0.01
_HARDEST_ACCELERATION = 20.0
_BRIEF = 0.1


class Encoder:
    """One joint's position counter. `scale` is metres for each radian."""

    def __init__(self, name: str, scale: float, report: Report) -> None:
        self.shadowed = False
        """Whether a second publisher has been caught sending zeros between the real readings."""
        self._name, self._scale, self._report = name, abs(scale), report
        self._rate = 0.0
        self._wraps = False
        self._before_zero: float | None = None

    def step(self, previous: float, position: float, duration: float, rate: float | None) -> float:
        """Return the radians turned in `duration` seconds, at a reported mean `rate` if any."""
        expected = (self._rate if rate is None else rate) * duration
        step = position - previous
        if not -_SLACK < step - expected < _SLACK or self._before_zero is not None:
            step = self._explain(previous, position, duration, expected)
        # Smoothing keeps two stamps that are close together from predicting a wild speed.
        self._rate = (self._rate * 0.002 + step) / (0.002 + duration)
        return step

    def _explain(
        self, previous: float, position: float, duration: float, expected: float
    ) -> float:
        step = position - previous
        brief = min(duration, _BRIEF)
        reach = _SLACK + abs(expected) * brief / duration
        reach += _HARDEST_ACCELERATION * brief * brief / (2 * self._scale)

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
        if abs(step - expected) > math.pi and max(abs(previous), abs(position)) < _WIDEST_WRAP:
            miss = math.remainder(step - expected, math.tau)
            # A restart from zero can look like a poor wrap, so then only a good one counts.
            fair = math.pi if self._wraps else math.pi / 2
            if abs(miss) < (min(reach, fair) if restarted else fair):
                self._wraps = True
                return expected + miss

        if restarted or (jumped and abs(step) * self._scale > FASTEST / 4 * max(duration, 0.02)):
            if position == 0:
                self._before_zero = previous
            self._report(
                'encoder jump',
                f'{self._name} jumped from {previous:g} to {position:g} rad; '
                'counting on from there',
            )
            return expected if duration <= _BRIEF else 0.0
        return step
