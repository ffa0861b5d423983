"""The steering curve as a few smooth shapes, whose sizes can be fitted."""

from functools import lru_cache

import numpy as np

from ..tracks.track import Array
from .terms import SHAPES, Values

_KNOTS_A_SIDE = 8
_FLATTEST = 0.1
"""The least slope, so that the curve has an inverse."""


@lru_cache(maxsize=8)
def _shapes(right: float, left: float) -> tuple[Array, Array]:
    """Return knots over the range that was driven, and each shape's value at them.

    Together they are a cubic on each side. None has any share of a gain or an offset in it.
    """
    side = np.linspace(0, 1, _KNOTS_A_SIDE + 1)
    knots = np.concatenate([right * side[:0:-1], left * side])
    x = knots / max(left, -right)
    columns = np.column_stack([x**0, x, x**3, x**2, abs(x), x * abs(x), abs(x) ** 3])
    shapes = np.linalg.qr(columns)[0][:, 2:]
    return knots, shapes / abs(shapes).max(axis=0) * max(left, -right)


def steering_curve(values: Values) -> tuple[float, ...]:
    """Return the parameter of that name: from the shapes if any is in use, or else as given."""
    sizes = [values.get(term.name, 0.0) for term in SHAPES]
    if not any(sizes):
        return tuple(values['steering_curve'])
    knots, shapes = _shapes(*values['steering_range'])
    bent = knots + shapes @ sizes
    rising = np.cumsum(np.r_[0, np.maximum(np.diff(bent), _FLATTEST * np.diff(knots))])
    rising += bent[_KNOTS_A_SIDE] - rising[_KNOTS_A_SIDE]
    return tuple(np.column_stack([knots, rising]).ravel().tolist())
