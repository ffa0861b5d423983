"""What calibration can fit, how far each term usually strays, and what reveals it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from ..core.config.groups import PARAMETERS
from ..core.config.parameter import NONE


class Term(NamedTuple):
    """`spread` is a weak prior's standard deviation. `needs` names what the drive must hold."""

    name: str
    spread: float
    needs: str
    optional: bool = False
    """Whether it is left as it was unless the drive clearly asks for a change."""
    start: float = 0.0
    """Where the search for an extra term begins."""


STEERING = (
    Term('steering_gain', 0.3, 'turns'),
    Term('steering_offset', 0.03, 'straights'),
    Term('steering_delay', 0.1, 'weaving'),
    Term('understeer_gradient', 0.005, 'cornering'),
)
SHAPES = tuple(Term(f'curve_{number}', 0.1, 'both ways') for number in range(1, 6))
DRAG = (Term('turn_drag', 0.3, 'turns'),)
EXTRAS = (
    SHAPES[1:2],
    SHAPES[:1],
    (Term('grip_limit', 0.01, 'sliding', start=20.0),),
    (Term('steering_backlash', 0.03, 'both ways', start=0.005),),
    SHAPES[2:],
)
"""Groups of terms that are used only where they win on kept-out data."""

TRAVEL = (
    Term('speed_gain', 0.1, 'travel'),
    Term('speed_delay', 0.03, 'speeds', optional=True),
    Term('rear_slip_gradient', 0.01, 'sliding', optional=True),
    Term('rear_slip_progression', 0.002, 'sliding', optional=True),
    Term('rear_slip_delay', 0.1, 'sliding', optional=True),
)
GYRO_BIAS = Term('gyro_bias', 0.01, 'rolling start')
GYRO = (Term('gyro_gain', 0.03, 'turns'), GYRO_BIAS, Term('gyro_weight', 0.5, 'travel'))


def mount_terms(wheelbase: float) -> tuple[Term, ...]:
    """Return the terms that place the reference sensor, in the order of Mount's fields."""
    return (
        Term('reference_x', wheelbase, 'turns'),
        Term('reference_y', wheelbase / 10, 'turns'),
        Term('reference_yaw', 0.05, 'travel'),
        Term('reference_time', 0.05, 'travel'),
    )


def to_fit(name: str, value: float) -> float:
    """Return the number that is fitted for a value: the model is smooth in 1 / grip_limit²."""
    return value**-2 if name == 'grip_limit' else value


def from_fit(name: str, number: float) -> float:
    """Undo `to_fit`."""
    if name != 'grip_limit':
        return float(number)
    return float(number**-0.5) if number > PARAMETERS[name].high ** -2 else NONE


def bounds(name: str) -> tuple[float, float]:
    """Return the range of the fitted number."""
    if name not in PARAMETERS:
        return -math.inf, math.inf
    parameter = PARAMETERS[name]
    return (0.0, parameter.low**-2) if name == 'grip_limit' else (parameter.low, parameter.high)


Values = Mapping[str, Any]
"""Every parameter, the reference sensor's four terms, and the curve's shapes and range."""
