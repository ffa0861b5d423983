"""Calibrates from a straight line and two circles, measured with a tape."""

import math
from collections.abc import Sequence
from typing import Any

from ..core import AckermannError, Settings
from ..core.config.groups import STRAIGHT
from ..core.model.response import Response


def from_tape(
    settings: Settings,
    straight: Sequence[float] | None,
    left: Sequence[float] | None,
    right: Sequence[float] | None,
) -> dict[str, Any]:
    """Return the terms that some measurements give.

    `straight` is the metres in `odom` and the metres by the tape. Each circle is the size of the
    angle that was commanded, and the diameter that the middle of the pivot line drove.
    """
    changes: dict[str, Any] = {}
    if any(number <= 0 for given in (straight, left, right) for number in given or ()):
        raise AckermannError('give each distance, diameter and angle as a positive number')
    if straight:
        changes['speed_gain'] = settings.calibration.speed_gain * straight[1] / straight[0]
    if bool(left) != bool(right):
        raise AckermannError('one circle cannot tell gain from offset; give --left and --right')
    if left and right:
        response, points = Response.for_commands(settings), []
        low, high = response.locks
        for (angle, diameter), side in ((left, 1), (right, -1)):
            if angle >= math.pi / 2:
                raise AckermannError(
                    f'no car steers {angle:g} rad; for degrees, write {angle:g}deg'
                )
            # The command node cuts an angle short at the lock.
            sent = min(max(response.sent(side * angle), low), high)
            points.append((sent, settings.geometry.steering(side * 2 / diameter)))
        (x, y), (other_x, other_y) = points
        gain = (y - other_y) / (x - other_x)
        changes |= {'steering_gain': gain, 'steering_offset': y - gain * x}
        if settings.calibration.steering_curve != STRAIGHT:
            changes['steering_curve'] = STRAIGHT
    return changes
