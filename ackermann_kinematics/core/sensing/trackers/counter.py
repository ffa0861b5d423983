"""A sensor that counts how far a wheel has turned, through wraps, restarts and glitches."""

import math
from typing import NamedTuple

from ...config.mounts import Mount
from ...errors import Report
from .base import NEVER, Rolling

_SLACK = 0.02
"""Metres by which jitter may put a step off its prediction."""

_SUDDEN = 1.5
"""In m/s. A simulated car, or a wheel that loses grip, changes speed by this much at once."""

_LARGEST_TICK = 0.7
_FASTEST_START = 50.0
_WIDEST_WRAP = 2 * math.tau + 0.01
_MEMORY = 0.05
_BRIEF = 0.15
"""Seconds over which the recent speed still predicts a step."""

_LONGEST_BRIDGE = 5.0
"""Seconds across which the speeds at both ends of a gap say what happened within it."""


class _Doubt(NamedTuple):
    """A step in metres that made no sense, and what was `counted` for it until the next one."""

    step: float
    duration: float
    counted: float
    speed_before: float
    wraps: bool


class Counter(Rolling):
    """A step that the car cannot have made is bridged, and counting goes on from there.

    An `angular` counter is a joint's position, which may wrap at each turn.
    """

    __slots__ = (
        '_angular', '_doubt', '_last_step', '_last_wait', '_leap', '_report', '_rolled',
        '_seconds', '_still', '_top_speed', '_usual', '_wraps',
    )  # fmt: skip

    def __init__(self, label: str, mount: Mount, report: Report, angular: bool = True) -> None:
        super().__init__(label, mount)
        self._report, self._angular, self._wraps = report, angular, False
        self._rolled, self._seconds, self._usual = 0.0, 0.002, 0.0
        self._last_wait = self._still = self._last_step = self._top_speed = 0.0
        self._doubt: _Doubt | None = None
        self._leap = 0.0
        """The last refused step that could be a tick. Noise hides ticks from `finest`."""

    @property
    def tick(self) -> float:
        return self.finest if self.changes else 0.0

    def add(self, time: int, value: float, speed: float | None = None) -> None:
        """Take the joint's position, and its `speed` in m/s if the same message has that."""
        if not -1e15 < value < 1e15:
            # NaN from a joint that has never had a value is only padding.
            if value == value or self.samples:
                self._report('bad reading', f'ignored a position of {value:g} for {self.label}')
            return
        self.samples += 1
        if self.time == NEVER:
            self.time, self.value, self.speed = time, value, speed or 0.0
            return
        duration, self.time = (time - self.time) * 1e-9, time
        step = (value - self.value) * self._scale
        expected = (self.speed if speed is None else (self.speed + speed) * 0.5) * duration
        raw, self._still = step, self._still + duration
        if self._doubt or (step and not -_SLACK < step - expected < _SLACK):
            step = self._explain(value, step, duration, expected, speed)
        if raw:
            if not self._doubt:
                finest, change = self.finest, step - self._last_step
                if -finest < change < finest or -finest < step < finest:
                    sizes = abs(step), abs(change)
                    if (size := sizes[1] if 1e-9 < sizes[1] < sizes[0] else sizes[0]) > 1e-9:
                        self.finest = min(size, finest)
                self._last_step, self._last_wait = step, self._still
            self.value, self.moved, self._still = value, 2, 0.0
            self.changes += 1
        self.total += step
        if self.irregular != time:
            # Travel and time are summed apart, so a late stamp and the burst after it cancel out.
            kept = _MEMORY / (_MEMORY + duration)
            self._rolled, self._seconds = (
                self._rolled * kept + step,
                self._seconds * kept + duration,
            )
            usual = self._usual or duration
            longest = 5 * usual + 0.02
            self._usual = usual + ((duration if duration < longest else longest) - usual) * 0.1
        self.speed = self._rolled / self._seconds if speed is None else speed
        if not -self._top_speed <= self.speed <= self._top_speed:
            self._top_speed = abs(self.speed)

    def _explain(
        self, value: float, step: float, duration: float, expected: float, speed: float | None
    ) -> float:
        """Return the travel behind a step that is not the expected one."""
        doubt, self._doubt = self._doubt, None
        if (
            doubt
            and doubt.step < math.inf
            and not (step or doubt.wraps)
            and self._still < 2 * _BRIEF
        ):
            self._doubt = doubt
            return 0.0
        turn = math.tau * abs(self._scale)
        may_wrap = self._angular and max(abs(self.value), abs(value)) < _WIDEST_WRAP
        if doubt and (settled := self._settle(doubt, step, turn)) is not None:
            self.irregular = self.time
            return settled
        if duration > _BRIEF + 2.5 * self._usual and self._usual:
            self.irregular = self.time
            return self._across_gap(value, step, duration, speed, turn if may_wrap else 0.0)

        # Stamps may be bunched, so that a step is the usual one whatever its duration.
        usual = self.speed * self._usual
        # A value that has repeated may make up for it all at once.
        pace = self._last_step / max(self._last_wait, self._usual, 1e-4)
        owed = pace * min(self._still, _LONGEST_BRIDGE)
        guesses = [expected, usual, owed, (speed or 0.0) * min(self._still, _LONGEST_BRIDGE), 0.0]
        if speed is None:
            # A count that was read late follows one that was read early, and so looked slow.
            guesses.append(math.copysign(self._top_speed * self._usual, self.speed))
        reach = _SLACK + min(max(self.finest, 1.2 * self._leap), turn / 3, _LARGEST_TICK)
        reach += _SUDDEN * min(max(self._still, self._usual), _BRIEF)
        low, high = 1.5 * min(guesses) - reach, 1.5 * max(guesses) + reach
        if not self._usual:
            reach = turn / 4
            low, high = -_FASTEST_START * duration, _FASTEST_START * duration
        if may_wrap:
            guesses = guesses[: 2 + (self._still > duration)]
            guess = min(guesses, key=lambda guess: abs(math.remainder(step - guess, turn)))
            miss = math.remainder(step - guess, turn)
            # A restart or an overflow can look like a poor wrap, so the first must be a good one.
            fair = turn / 2 if self._wraps else min(turn / 4, reach + abs(guess) / 4)
            if turn / 2 < abs(step - guess) and abs(step) < 2.1 * turn and abs(miss) <= fair:
                self._wraps = True
                return guess + miss
        if low < step < high:
            if self._still > _BRIEF and abs(step) > 5 * abs(self._last_step) > 0:
                self.irregular = self.time
            return step
        self._doubt, self.irregular = (
            _Doubt(step, self._still, expected, self.speed, False),
            self.time,
        )
        return expected

    def _across_gap(
        self, value: float, step: float, duration: float, speed: float | None, turn: float
    ) -> float:
        """Either messages were lost, or the clock stepped and the travel is that of one sample."""
        bridge = _bridge(self.speed, self.speed if speed is None else speed, duration)
        usual = self.speed * self._usual
        if turn and (self._wraps or abs(bridge) > turn):
            misses = [abs(math.remainder(step - guess, turn)) for guess in (usual, bridge)]
            if misses[0] < min(misses[1], 0.2 * abs(usual)):
                return usual + math.remainder(step - usual, turn)
            if self._wraps:
                counted = bridge + math.remainder(step - bridge, turn)
                if speed is None:
                    self._doubt = _Doubt(step, duration, counted, self.speed, True)
                return counted
        # A driver that restarts comes back at zero, or at its angle within the turn.
        fresh = abs(value) < min(abs(self.value) / 2, math.tau + abs(bridge / self._scale))
        agrees = min(abs(step - bridge), abs(step - usual)) < _SLACK + abs(bridge) / 2
        if agrees or (not fresh and abs(step) < (2 * self._top_speed + 3 * _SUDDEN) * duration):
            return step
        self._doubt = _Doubt(math.inf, duration, bridge, self.speed, False)
        return bridge

    def _settle(self, doubt: _Doubt, step: float, turn: float) -> float | None:
        """Return this step's travel and a correction, if it shows what the doubted one was."""
        if doubt.wraps or doubt.step == math.inf:
            step = math.remainder(step, turn) if doubt.wraps else step
            spell = self._still if 3 * self._still > self._usual else self._usual
            bridge = _bridge(doubt.speed_before, step / spell, doubt.duration)
            if doubt.wraps:
                bridge += math.remainder(doubt.step - bridge, turn)
            else:
                self._jumped()
            return step + bridge - doubt.counted
        if abs(step + doubt.step - 2 * doubt.counted) < abs(doubt.step - doubt.counted) / 4:
            self._report(f'glitch of {self.label}', f'ignored one wild position of {self.label}')
            return step + doubt.step - doubt.counted
        if step and 0.4 < (doubt.step / doubt.duration) / (step / self._still) < 2.5:
            # The speed really did change so fast.
            self._rolled = step / self._still * self._seconds
            return step + doubt.step - doubt.counted
        if abs(doubt.step) < min(turn / 3, _LARGEST_TICK):
            self._leap = abs(doubt.step)
        self._jumped()
        return None

    def _jumped(self) -> None:
        self._report(
            f'jump of {self.label}',
            f'{self.label} jumped further than the car can have moved; counting on from there',
        )


def _bridge(before: float, after: float, duration: float) -> float:
    """Return the travel in a gap. If the car may have stood in it, none is invented."""
    steady = before * after > 0 and duration <= _LONGEST_BRIDGE
    return (before + after) * 0.5 * duration if steady else 0.0
