"""How the errors change with each term. Working that out is most of a fit's cost."""

from collections.abc import Sequence

from ..tracks.track import Array
from .problem import Comparison
from .terms import Term, Values, bounds, from_fit, to_fit

STEP = 1e-3
_NEAR = 0.02
"""In spreads: the step for a slope, and how far the terms may move before it is out of date."""


class Slopes:
    """Keeps a problem's slopes for the next round, and the next fit, that stands near enough."""

    def __init__(self, problem: Comparison) -> None:
        self.problem = problem
        self._columns: dict[Term, Array] = {}
        self._at: Values = {}

    def of(self, terms: Sequence[Term], values: Values, errors: Array) -> list[Array]:
        """Return the change in the `errors` at some `values`, for one spread of each term."""
        if not self._at or any(
            abs(to_fit(term.name, values[term.name]) - to_fit(term.name, self._at[term.name]))
            > _NEAR * term.spread
            for term in (*terms, *self._columns)
        ):
            self._columns, self._at = {}, values
        # The reference sensor's terms are last in the list, and reuse the tracks of `errors`.
        for term in reversed(terms):
            if term not in self._columns:
                number = to_fit(term.name, values[term.name])
                step = STEP if number + STEP * term.spread < bounds(term.name)[1] else -STEP
                moved = {**values, term.name: from_fit(term.name, number + step * term.spread)}
                self._columns[term] = (self.problem.errors(moved) - errors) / step
        return [self._columns[term] for term in terms]
