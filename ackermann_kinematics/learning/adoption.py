"""Decides whether a fit may change the car, and which of its terms may."""

import math
from typing import Any

from ..calibration.problem import drift
from ..calibration.procedure import Calibration
from ..calibration.terms import EXTRAS, STEERING
from ..core import Settings

GOOD, FAIR = 6.0, 12.0
"""Percentages of drift. Above the first a fit must halve the drift, and above the second the
reference is more likely wrong than the car."""

_LUCK = 2.4
"""Noise alone can lower the kept-out drift by a share of this ÷ √(wheelbases driven)."""

_CLEARLY, _TOLERATED = 0.5, 1.1
_OF_STEERING = {'steering_curve', *(term.name for group in (STEERING, *EXTRAS) for term in group)}


def wins(fit: Calibration, wheelbases: float, unseen: float) -> bool:
    """Return whether a fit beats the terms in force, which have not seen the last share `unseen`.

    They have an edge on the rest, so a fit also wins by doing better on that share.
    """
    before, after = fit.drifts
    beyond_luck = after < before * (1 - _LUCK / math.sqrt(wheelbases))
    if after > GOOD:
        return beyond_luck and after < min(_CLEARLY * before, FAIR)
    if beyond_luck and (after < _CLEARLY * before or _finds_a_fault(fit)):
        return True
    new = fit.problem.begins >= 1 - unseen
    on_new = 0 < new.mean() < 1 and drift(fit.errors_after[new]) < drift(fit.errors_before[new])
    return bool(on_new and after < _TOLERATED * before)


def _finds_a_fault(fit: Calibration) -> bool:
    """Return whether it rules out a term in force, rather than just suiting one circle."""
    return fit.after['use_imu'] != fit.before['use_imu'] or any(
        not interval[0] <= fit.before[name] <= interval[1]
        for name, (_, interval, _) in fit.findings.items()
        if interval and not name.startswith('reference_')
    )


def safe_terms(fit: Calibration, settings: Settings) -> dict[str, Any]:
    """Return those of a fit's terms that will do no harm in the turns that it has not seen."""
    terms, shown = fit.fitted, fit.coverage.shown
    if 'turns' not in shown:
        # An error of speed may be hiding one of steering, so the yaw rate stays as it was.
        ratio = settings['speed_gain'] / fit.after['speed_gain']
        names = 'steering_gain', 'steering_offset'
        return terms | {name: round(ratio * fit.after[name], 6) for name in names}
    if 'both ways' in shown or _knows_other_side(fit):
        return terms
    # A gyro needs no turns to the other side, if it does the work without the new steering.
    rest = {name: x for name, x in terms.items() if name not in _OF_STEERING}
    values = {**fit.after, **{name: fit.before[name] for name in _OF_STEERING}}
    helps = rest.get('use_imu') and drift(fit.problem.errors(values)) < _CLEARLY * fit.drifts[0]
    return rest if helps else {}


def _knows_other_side(fit: Calibration) -> bool:
    """Return whether the change to a mirrored turn is larger than the doubt about it."""
    mirrored = -max(fit.coverage.left, fit.coverage.right, key=abs)
    change, doubts = 0.0, []
    for name, weight in (('steering_gain', mirrored), ('steering_offset', 1.0)):
        finding = fit.findings.get(name)
        low, high = (finding and finding.interval) or (-math.inf, math.inf)
        change += weight * (fit.after[name] - fit.before[name])
        doubts.append(weight * (high - low) / 2)
    by_steering = fit.gyro_drifts[0] if fit.gyro_drifts else fit.drifts[1]
    return by_steering < GOOD and abs(change) > math.hypot(*doubts)
