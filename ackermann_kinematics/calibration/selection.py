"""Chooses which terms a drive pins down, and which of the extra ones earn their place."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..tracks.track import Array
from .coverage import Coverage
from .fit import Fit
from .problem import Problem, drift
from .slopes import Slopes
from .terms import Term, Values, bounds, from_fit, to_fit

_UNREVEALED = 0.85
"""A term stays as it was if the drive leaves more than this share of its prior uncertainty."""

_CLEAR_GAIN, _STEADY_GAIN = 0.05, 0.01
"""The share of the kept-out drift that an extra term must save: outright, or all along the way."""

_PARTS = 8

NO_DRIFT = 0.005
"""In percent. A difference below this is none."""


class Finding(NamedTuple):
    """A term's value with its 95% interval, or else the `advice` on how to reveal it."""

    value: float
    interval: tuple[float, float] | None = None
    advice: str = ''


class Outcome(NamedTuple):
    """The values, each sub-path's errors when kept out of the fit, and each term's finding."""

    values: Values
    errors: Array
    findings: dict[str, Finding]


class Selection:
    """Fits around a `prior` from a `start`. A term that is left out has its `kept` value."""

    def __init__(
        self, problem: Problem, coverage: Coverage, kept: Values, prior: Values, start: Values
    ) -> None:
        self._problem, self._coverage = problem, coverage
        self._slopes = Slopes(problem)
        self._kept, self._prior, self._start = kept, prior, start

    def choose(self, terms: Sequence[Term], extras: Sequence[Sequence[Term]] = ()) -> Outcome:
        """Fit the terms that the drive shows, and try each group of `extras` on top of them."""
        shown = self._coverage.shown
        fit = full = self._fit([term for term in terms if term.needs in shown], self._start)
        errors = None
        unneeded = {term for group in extras for term in group if term.needs in shown}
        for group in (group for group in extras if group[0].needs in shown):
            errors = fit.kept_out() if errors is None else errors
            trial = self._fit(
                [*group, *fit.terms], {**fit.values, **{t.name: t.start for t in group}}
            )
            # Testing on kept-out data is slow, and needless for what does not help even here.
            if self._wins(trial.errors, fit.errors) and self._wins(
                tested := trial.kept_out(), errors
            ):
                fit, full, errors = trial, trial, tested
        # The intervals allow for the terms that are left out, since they come from the full fit.
        margins = dict(zip(full.terms, full.margins()))
        while weakest := next(_doubtful(fit, unneeded), None):
            fit, errors = (
                self._fit([term for term in fit.terms if term != weakest], fit.values),
                None,
            )

        findings = {}
        for term in (*terms, *(term for group in extras for term in group)):
            value = fit.values[term.name]
            if term in fit.terms:
                ends = [to_fit(term.name, v[term.name]) for v in (fit.values, full.values)]
                ends = [min(ends) - margins[term], max(ends) + margins[term]]
                low, high = sorted(
                    from_fit(term.name, x) for x in np.clip(ends, *bounds(term.name))
                )
                findings[term.name] = Finding(value, (low, high))
            else:
                advice = '' if term in unneeded else self._coverage.advice(term.needs)
                findings[term.name] = Finding(value, advice=advice)
        return Outcome(fit.values, fit.kept_out() if errors is None else errors, findings)

    def _wins(self, errors: Array, others: Array) -> bool:
        before = drift(others)
        if (saved := before - drift(errors) - NO_DRIFT / 5) < _STEADY_GAIN * before:
            return False
        parts = np.array_split(np.argsort(self._problem.begins + self._problem.ends), _PARTS)
        gains = [drift(others[rows]) - drift(errors[rows]) for rows in parts]
        steady = np.mean(gains) > 2 * np.std(gains) / np.sqrt(_PARTS - 1)
        return bool(steady or saved > _CLEAR_GAIN * before + NO_DRIFT)

    def _fit(self, terms: Sequence[Term], start: Values) -> Fit:
        prior = {**self._kept, **{term.name: self._prior[term.name] for term in terms}}
        return Fit(self._slopes, terms, prior, start)


def _doubtful(fit: Fit, unneeded: set[Term]) -> Iterator[Term]:
    resolution = fit.resolution()
    for index in np.argsort(-resolution):
        if resolution[index] > _UNREVEALED:
            yield fit.terms[index]
    strength = abs(fit.changes()) / fit.margins()
    for index in np.argsort(strength):
        if fit.terms[index].optional and strength[index] < 0.25:
            unneeded.add(fit.terms[index])
            yield fit.terms[index]
