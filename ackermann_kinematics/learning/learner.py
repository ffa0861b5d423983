"""Decides when to refit, and on which driving."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ..calibration.coverage import coverage
from ..calibration.drive import Drive
from ..calibration.problem import Problem, drift
from ..calibration.procedure import Calibration, calibrate
from ..calibration.terms import Values
from ..core import AckermannError, Settings
from ..core.sensing.sensors import Sensors
from .adoption import FAIR, GOOD, safe_terms, wins
from .memory import Memory

_FIRST_FIT = 12.0
_CHECK = 25.0
_WINDOW = 100.0
"""In wheelbases: the first fit, the spacing of the checks, and the driving that shows a change."""

_GROWTH = 1.0
"""A refit waits until this share of what is remembered has been driven again."""

_NEWS = 0.05
"""When the reference ends, a refit is worth it for this share of new driving."""

_KINDS = frozenset({'turns', 'both ways', 'sliding'})
"""When one of these is first driven there is much to learn, so the refits come quickly again."""


class Lesson(NamedTuple):
    """All that is remembered, and the share of it that the terms in force were not fitted on.

    If the car seems to have changed, `recent` is what was driven `since` then.
    """

    drive: Drive
    wheelbases: float
    unseen: float
    recent: Drive | None
    since: float


class Verdict(NamedTuple):
    """A fit or why there is none, the terms to adopt if any, and which driving to forget."""

    fit: Calibration | str
    terms: dict[str, Any] | None = None
    outdated: tuple[float, float] = 0.0, 0.0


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
        self._fitted_at = self._checked_at = self._adopted_at = self._novel_at = 0.0
        self._kinds = frozenset[str]()
        self._due, self._patience, self._held = _FIRST_FIT, 1.0, 0.0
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
        news = seen - self._fitted_at
        ended = (ending or memory.reference_ended) and news > max(1, _NEWS * self._held)
        if seen < min(self._checked_at + _CHECK, self._due) and not ended:
            return None
        self._checked_at = seen
        if kinds := self._new_kinds():
            self._kinds |= kinds
            self._novel_at, self._patience, self._due = max(seen - _CHECK, 0.0), 1.0, seen
        elif self._changed_at is None and not ended and self._has_changed():
            self._changed_at = seen - _CHECK
            self._due = max(self._due, seen + _WINDOW)
        since = self._changed_at or 0.0
        if not ended and seen < self._due and not (since and memory.held(since) >= _WINDOW):
            return None
        self._fitted_at, self._held, self._changed_at = seen, memory.held(), None
        self._due = self._next_fit()
        if not (drive := memory.drive()):
            return None
        unseen = (seen - self._adopted_at) / self._held if self._adopted_at else 1.0
        return Lesson(drive, self._held, unseen, memory.drive(since) if since else None, since)

    def study(self, lesson: Lesson) -> Verdict:
        """Fit, and judge the fit against the terms in force."""
        whole = _fit(lesson.drive, self.settings)
        if lesson.recent:
            # The car has changed only if no one set of terms explains both the old and the new.
            both = self.settings.changed({} if isinstance(whole, str) else whole.changes)
            recent = _fit(lesson.recent, both)
            if isinstance(recent, str) or min(recent.drifts) > GOOD:
                # Nothing explains the recent driving, so the reference was lost during it.
                return Verdict(recent, outdated=(lesson.since, math.inf))
            if _far_worse(*recent.drifts):
                return Verdict(recent, safe_terms(recent, self.settings), (0.0, lesson.since))
        if isinstance(whole, str) or not wins(whole, lesson.wheelbases, lesson.unseen):
            return Verdict(whole)
        return Verdict(whole, safe_terms(whole, self.settings))

    def conclude(self, verdict: Verdict) -> bool:
        """Act on a verdict, and return whether the terms have changed."""
        fit = verdict.fit
        self.memory.forget(*verdict.outdated)
        if isinstance(fit, str):
            self.advice = fit
            return False
        hints = (finding.advice for finding in fit.findings.values() if finding.advice)
        self.advice = '; '.join(dict.fromkeys(hints))
        before, after = fit.drifts
        if verdict.terms:
            self.adopt(verdict.terms)
            self.drift, self._mount, self._patience = after, fit.after, 1.0
            self._adopted_at = self._fitted_at
            self._due = min(self._due, self._next_fit())
        elif before < FAIR:
            self.drift, self._mount = before, fit.before
            if self._held > _WINDOW:
                self._patience = min(1.5 * self._patience, 8.0)
        return bool(verdict.terms)

    def _next_fit(self) -> float:
        known = min(self.memory.held(), self._fitted_at - self._novel_at)
        return self._fitted_at + max(_FIRST_FIT, _GROWTH * self._patience * known)

    def _new_kinds(self) -> frozenset[str]:
        if self._kinds == _KINDS or not (drive := self.memory.drive()):
            return frozenset()
        terms = self.settings.calibration
        shown = coverage([drive], terms.speed_gain, terms.steering_gain).shown
        return (shown & _KINDS) - self._kinds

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
        return bool(late.any() and early.any()) and _far_worse(
            drift(errors[late]), drift(errors[early])
        )


def _far_worse(one: float, other: float) -> bool:
    return one > 2 * other + 0.5


def _fit(drive: Drive, settings: Settings) -> Calibration | str:
    try:
        return calibrate([drive], settings)
    except AckermannError as error:
        return str(error)
