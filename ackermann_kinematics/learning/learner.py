"""Decides when to refit, and whether a fit may change the car."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..calibration.drive import Drive
from ..calibration.problem import Problem, drift
from ..calibration.procedure import Calibration, calibrate
from ..calibration.terms import Values
from ..core import AckermannError, Settings
from ..core.sensing.sensors import Sensors
from .memory import Memory

_FIRST_FIT = 40.0
_CHECK = 25.0
_WINDOW = 100.0
"""In wheelbases: the first fit, the spacing of the checks, and the driving that shows a change."""

_GROWTH = 0.7
"""A refit waits until this share of what is remembered has been driven again."""

_REFERENCE_ENDED = 10.0
_MUST_REACH = 0.95
_GOOD, _FAIR = 6.0, 12.0
"""Percentages of drift. Above the first a fit must halve the drift, and above the second the
reference is more likely wrong than the car."""


class Lesson(NamedTuple):
    """What to fit, and from which reading of the memory's odometer it was driven."""

    drive: Drive
    since: float


class Learner:
    """Feed `sensors` and `memory.see`. Whenever there is a `lesson`, `study` it and `conclude`.

    Only `study` is slow, and it may run on another thread.
    """

    def __init__(self, settings: Settings, arrival: Callable[[], int], by_gyro: bool) -> None:
        self.settings = settings
        """With the terms in force."""
        self.memory = memory = Memory(settings.geometry, not by_gyro)
        self.sensors = Sensors(
            settings.changed(use_imu=True),
            lambda interval: memory.add(interval, arrival()),
            on_hearing=memory.hear,
        )
        self.learnt: dict[str, Any] = {}
        self.drift = math.nan
        """In percent, of the terms in force, at the last fit."""
        self.advice = 'drive, turning both ways and at several speeds'
        self._mount: Values = {}
        self._fitted_at = self._checked_at = 0.0
        self._due, self._patience = _FIRST_FIT, 1.0
        self._changed_at: float | None = None

    def adopt(self, changes: dict[str, Any]) -> None:
        """Put terms in force."""
        self.learnt |= changes
        self.settings = self.settings.changed(changes)
        self.sensors.configure(self.settings.changed(use_imu=True))

    def lesson(self, ending: bool = False) -> Lesson | None:
        """Return what to fit, if it is time. At the drive's `ending`, any news is enough."""
        memory = self.memory
        seen = memory.referenced_at
        ended = ending or memory.driven - seen > _REFERENCE_ENDED
        if seen - self._checked_at < _CHECK and not (ended and seen - self._fitted_at > 1):
            return None
        self._checked_at = seen
        if self._changed_at is None and not ended and self._has_changed():
            self._changed_at = seen - _CHECK
        since = self._changed_at or 0.0
        if not ended and (memory.held(since) < _WINDOW if since else seen < self._due):
            return None
        self._fitted_at = seen
        self._due = seen + max(_CHECK, _GROWTH * self._patience * memory.held(since))
        drive = memory.drive(since)
        return Lesson(drive, since) if drive else None

    def study(self, lesson: Lesson) -> Calibration | str:
        """Return the fit, or why there is none."""
        try:
            return calibrate([lesson.drive], self.settings)
        except AckermannError as error:
            return str(error)

    def conclude(self, lesson: Lesson, result: Calibration | str) -> bool:
        """Adopt a fit if it beats the terms in force on unseen data. Return whether it did."""
        self._changed_at = None
        if isinstance(result, str):
            self.advice, before, after = result, math.inf, math.inf
        else:
            before, after = result.drifts
            hints = (finding.advice for finding in result.findings.values() if finding.advice)
            self.advice = '; '.join(dict.fromkeys(hints))
        better = after < before * (_MUST_REACH if after < _GOOD else 0.5) and after < _FAIR
        if isinstance(result, str) or not better:
            if min(before, after) < _FAIR:
                self.drift, self._patience = before, min(1.5 * self._patience, 8.0)
            if lesson.since and min(before, after) >= _GOOD:
                # Nothing explains the recent driving, so the reference was lost during it.
                self.memory.forget(lesson.since, math.inf)
            if not isinstance(result, str) and before < _FAIR:
                self._mount = result.before
            return False
        self.memory.forget(0.0, lesson.since)
        self.adopt(result.changes)
        self.drift, self._mount, self._patience = after, result.after, 1.0
        return True

    def _has_changed(self) -> bool:
        """Return whether the latest driving drifts far more than what came before it."""
        if (
            not self._mount
            or self.memory.held() < 1.5 * _WINDOW
            or not (drive := self.memory.drive())
        ):
            return False
        places = {name: x for name, x in self._mount.items() if name.startswith('reference_')}
        values = {**self.settings, **places}
        try:
            problem = Problem(
                Drive.thinned([drive]), values, self.settings.sensing.feedback_timeout
            )
        except AckermannError:
            return False
        errors = problem.errors(values)
        edge = 1 - 2 * _CHECK * self.settings.geometry.wheelbase / problem.distance
        late, early = problem.begins > edge, problem.ends < edge
        return (
            bool(late.any() and early.any())
            and drift(errors[late]) > 2 * drift(errors[early]) + 0.5
        )
