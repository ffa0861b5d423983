"""Robust least squares over sub-path errors, with its uncertainty and its kept-out errors."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from ..tracks.track import Array
from .slopes import STEP, Slopes
from .terms import Term, Values, bounds, from_fit, to_fit

_FOLDS = 4
_BLOCKS = 8
_FINEST = 1e-5
"""An error per metre below this counts as none, so that perfect data leaves a prior some say."""


class Fit:
    """The best `values` for some `terms`, under weak priors that centre on `prior`.

    Inside, each term is measured from its prior, in units of its spread.
    """

    def __init__(
        self, slopes: Slopes, terms: Sequence[Term], prior: Values, start: Values
    ) -> None:
        self._problem = problem = slopes.problem
        self.terms, self._slopes, self._prior = terms, slopes, prior
        self._known: dict[bytes, Array] = {}
        self._spread = np.array([term.spread for term in terms])
        self._centre = np.array([to_fit(term.name, prior[term.name]) for term in terms])
        limits = np.array([bounds(term.name) for term in terms]).reshape(-1, 2)
        self._bounds = (limits.T - self._centre) / self._spread
        self._weight = np.sqrt(problem.independent / len(problem.length))
        given = np.array([to_fit(term.name, start[term.name]) for term in terms])
        x = np.clip((given - self._centre) / self._spread, *self._bounds)
        self._noise = self._typical(x)
        for _ in range(6 * bool(terms)):
            x = self._solve(x, slice(None), self._jacobian)
            noise, self._noise = self._noise, self._typical(x)
            if self._noise > 0.7 * noise:
                break
        self._x = x
        self.values = self._values(x)
        self.errors = self._errors(x)
        self._slope = self._jacobian(x)
        self._residual = self._residuals(x)

    def resolution(self) -> Array:
        """Return each term's uncertainty as a share of its prior's: 1 means nothing was learnt."""
        return np.asarray(np.sqrt(np.diag(np.linalg.inv(self._slope.T @ self._slope))))

    def margins(self) -> Array:
        """Return each fitted number's 95% half-interval, from leaving out parts of the drive."""
        middle = (self._problem.begins + self._problem.ends) / 2
        block = np.argsort(np.argsort(middle)) * _BLOCKS // len(middle)
        shifts = []
        for left_out in range(_BLOCKS):
            rows = self._rows(block != left_out)
            shifts.append(np.linalg.lstsq(self._slope[rows], -self._residual[rows], rcond=None)[0])
        spread = np.std(shifts, axis=0) * np.sqrt(_BLOCKS - 1) * stdtrit(_BLOCKS - 1, 0.975)
        return np.asarray(np.maximum(spread, 1.96 * self.resolution()) * self._spread)

    def changes(self) -> Array:
        """Return how far each fitted number has moved from its prior."""
        return np.asarray(self._x * self._spread)

    def kept_out(self) -> Array:
        """Return each sub-path's errors under a fit that saw none of its part of the drive."""
        problem = self._problem
        fold = np.minimum((problem.begins + problem.ends) / 2 * _FOLDS, _FOLDS - 1).astype(int)
        errors = self.errors.copy()
        for index in np.unique(fold) if self.terms else ():
            tested = fold == index
            apart = (problem.ends <= problem.begins[tested].min()) | (
                problem.begins >= problem.ends[tested].max()
            )
            # The slope barely changes between folds, so it is not worked out again.
            x = self._solve(self._x, self._rows(apart), lambda _: self._slope)
            errors[tested] = self._errors(x)[tested]
        return errors

    def _solve(self, x: Array, rows: Array | slice, slope: Callable[[Array], Array]) -> Array:
        # The solver sizes its first step by the start's norm, so the start is kept off zero.
        solution = least_squares(
            lambda shifted: self._residuals(shifted - 1)[rows],
            x + 1,
            lambda shifted: slope(shifted - 1)[rows],
            bounds=self._bounds + 1,
            ftol=1e-4,
            max_nfev=30,
        )
        return np.asarray(np.clip(solution.x - 1, *self._bounds))

    def _rows(self, paths: Array) -> Array:
        return np.concatenate([np.repeat(paths, 3), np.ones(len(self.terms), bool)])

    def _values(self, x: Array) -> Values:
        numbers = self._centre + x * self._spread
        fitted = {t.name: from_fit(t.name, number) for t, number in zip(self.terms, numbers)}
        return {**self._prior, **fitted}

    def _typical(self, x: Array) -> float:
        return max(float(np.median(np.linalg.norm(self._errors(x), axis=1))), _FINEST)

    def _errors(self, x: Array) -> Array:
        """Each round of reweighting starts with the point that the last ended on."""
        key = np.round(x, 12).tobytes()
        if key not in self._known:
            if len(self._known) > 3:
                del self._known[next(iter(self._known))]
            self._known[key] = self._problem.errors(self._values(x))
        return self._known[key]

    def _residuals(self, x: Array) -> Array:
        """Return residuals whose squares sum to a soft-L1 loss on each sub-path, and the prior."""
        return np.concatenate([self._softened(self._errors(x)), x])

    def _softened(self, errors: Array) -> Array:
        errors = errors / self._noise
        softening = np.sqrt(2 / (1 + np.sqrt(1 + np.einsum('ij,ij->i', errors, errors))))
        return np.asarray((errors * (self._weight * softening)[:, None]).ravel())

    def _jacobian(self, x: Array) -> Array:
        errors = self._errors(x)
        here = self._softened(errors)
        slope = np.eye(len(here) + len(x), len(x), -len(here))
        for index, column in enumerate(self._slopes.of(self.terms, self._values(x), errors)):
            slope[: len(here), index] = (self._softened(errors + STEP * column) - here) / STEP
        return slope
