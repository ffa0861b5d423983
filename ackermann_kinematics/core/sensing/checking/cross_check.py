"""Holds a hearing every few tenths of a second, and keeps the verdicts."""

from collections import deque
from collections.abc import Sequence

from ...errors import Report
from ...model.interval import NO_GYRO, Interval
from ...model.response import Response
from ..choice import Choice
from ..trackers.angle import Angle
from ..trackers.base import Rolling, Tracker
from ..trackers.gyro import Gyro
from . import travel, turning, wiring
from .hearing import Hearing, Testimony, Turn
from .record import Findings, Record
from .slip import Slip, slip

BEAT = 400_000_000
"""The nanoseconds that a hearing lasts at least."""

_LONGEST = 3.0
_ENOUGH_TICKS = 6
REMEMBERED = 750
"""Hearings, which is five minutes of driving or more."""

_FADING = 12.0
_DISPUTED, _MISWIRED = 1.2, 3.0
"""Seconds after which a dispute, or a sign of wrong wiring, is reported."""


class CrossCheck:
    """`left_out` gives the reason for each sensor that is not believed."""

    def __init__(self, response: Response, report: Report) -> None:
        self.response = response
        self.left_out: dict[Tracker, str] = {}
        self.problems: dict[str, str] = {}
        """A sentence for everything that is wrong now, under a fixed label."""
        self.slip = Slip()
        self.differential = False
        """Whether the pair's difference has ever shown a turn, which a solid axle's does not."""
        self._report = report
        self._records: dict[Tracker, Record] = {}
        self._history: deque[Hearing] = deque(maxlen=REMEMBERED)
        self._marks: dict[Tracker, tuple[float, int, int, float]] = {}
        self._gyro_marks = 0.0, 0.0
        self._suspicions: dict[str, tuple[float, str]] = {}
        self._opened: int | None = None
        self._reach, self._turned = 0, False

    def hear(
        self,
        time: int,
        angles: Sequence[Angle],
        wheels: Sequence[Rolling],
        gyro: Gyro | None,
        choice: Choice,
    ) -> bool:
        """Close a hearing of the fresh sensors if the car has gone far enough. Return whether."""
        marks, duration = (
            self._marks,
            0.0 if self._opened is None else (time - self._opened) * 1e-9,
        )
        rolled = {wheel: wheel.total - marks[wheel][0] for wheel in wheels if wheel in marks}
        far = max(map(abs, rolled.values()), default=0.0)
        tick = max((wheel.tick for wheel in rolled), default=0.0)
        if 0 < far < _ENOUGH_TICKS * tick and duration < _LONGEST:
            return False
        every: list[Tracker] = [*angles, *wheels, *([gyro] if gyro else [])]
        self._opened = time
        self._marks = {t: (t.total, t.changes, t.time, getattr(t, 'impossible', 0)) for t in every}
        if duration <= 0:
            return False
        slopes = {a: _mean_slope(a, *marks[a][::2]) for a in angles if a in marks}
        reading = NO_GYRO
        if gyro:
            sums = (
                gyro.total - marks.get(gyro, (gyro.total,))[0],
                gyro.unlearnt - self._gyro_marks[0],
                gyro.shared - self._gyro_marks[1],
            )
            self._gyro_marks = gyro.unlearnt, gyro.shared
            reading = (
                (sums[0] / duration, sums[1] / duration, sums[2] / duration)
                if gyro in marks
                else reading
            )
        changed = {t for t in every if t in marks and t.changes != marks[t][1]}
        self._history.append(Hearing(duration, rolled, slopes, reading, changed, choice))
        self._records = {t: self._records.get(t) or Record(t) for t in (*every, *self.left_out)}
        for tracker, record in self._records.items():
            record.observe(tracker in changed, duration)
        found = Findings()
        for angle in slopes:
            if angle.impossible - marks[angle][3] > 1:
                found.charge(
                    angle, 'no wheel has such angles; they must be radians, not degrees', 0.7
                )
        self._judge(Testimony(self._history[-1], self.response, gyro), found, far > 0)
        return True

    def revise(self, choice: Choice) -> list[Interval]:
        """Return the hearings that a new verdict spoils, as they should have been."""
        spoilt = (
            list(self._history)[len(self._history) - min(self._reach, len(self._history)) :]
            if self._reach
            else []
        )
        self._reach, revised = 0, []
        for hearing in spoilt:
            if interval := hearing.interval(choice):
                hearing.choice = choice
            revised.append(
                interval or hearing.interval(hearing.choice) or Interval(0, 0.0, 0.0, 0.0)
            )
        return revised

    def _judge(self, said: Testimony, found: Findings, moving: bool) -> None:
        records, choice = self._records, said.hearing.choice
        # A car that shuffles to and fro can turn either way, whatever its mean steering.
        steady = all(
            0 <= wheel.speed * rolled * said.duration <= 3 * rolled * rolled
            for wheel, rolled in said.hearing.rolled.items()
        )
        mistakes = dict(wiring.mistakes(said, self.left_out)) if moving and steady else {}
        travel.judge(said, records, found)
        # While the travel is in doubt, so is every turn that is worked out from it.
        doubted = [w for w in (*choice.wheels, *choice.pair) if w in found.charges]
        if not doubted and 'wheels' not in mistakes:
            turning.judge(said, self._difference(said), records, found)
        self.slip = slip(said, self.left_out, self.response.terms.gyro_weight)
        for tracker, record in records.items():
            record.weigh(found.charges.get(tracker), tracker in found.cleared, said.duration)
            if record.verdict and tracker not in self.left_out:
                self.left_out[tracker] = record.verdict
                self._reach = max(self._reach, record.since + 1, record.frozen_hearings + 1)
            elif tracker in self.left_out and not record.verdict:
                del self.left_out[tracker]
                self._report(
                    f'{tracker.label} is back', f'{tracker.label} agrees again, and is used'
                )
        seen = {label: (text, _DISPUTED) for label, text in found.disputes.items()}
        seen |= {label: (text, _MISWIRED) for label, text in mistakes.items()}
        self._announce(seen, min(said.duration, 0.6) * moving)
        if not self.slip.cause and any(label in self.problems for label in found.disputes):
            speed = max(map(abs, said.travel.values()), default=0.0) / said.duration
            self.slip = Slip('', speed / 2, speed / said.lever / 10)

    def _difference(self, said: Testimony) -> Turn | None:
        own = said.difference
        if own and not self.differential:
            shown = abs(own.angle) > 3 * own.blur
            self.differential, self._turned = shown and self._turned, shown
        return own if self.differential else None

    def _announce(self, seen: dict[str, tuple[str, float]], duration: float) -> None:
        """Report what has lasted. Wrong wiring shows only in turns, so suspicion fades slowly."""
        suspicions = {
            label: (proof - duration / _FADING, text)
            for label, (proof, text) in self._suspicions.items()
            if proof > 0
        }
        for label, (text, patience) in seen.items():
            proof = self._suspicions.get(label, (0.0, ''))[0] + duration / patience
            suspicions[label] = min(proof, 2.0), text
        self._suspicions = suspicions
        problems = {label: text for label, (proof, text) in suspicions.items() if proof >= 1}
        for tracker, reason in self.left_out.items():
            problems[tracker.label] = f'left out {tracker.label}: {reason}'
        for label in problems.keys() - self.problems.keys():
            self._report(f'sensing: {label}', problems[label])
        self.problems = problems


def _mean_slope(angle: Angle, total: float, time: float) -> float:
    return (
        (angle.total - total) / ((angle.time - time) * 1e-9) if angle.time > time else angle.slope
    )
