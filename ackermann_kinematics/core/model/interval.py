"""What the sensors say about a short stretch of time."""

from typing import NamedTuple

from ..vehicle.pose import Number

Place = tuple[float, float, float]
"""Where measuring wheels are, in metres: x of their axle, then y of each (twice, for one)."""

CENTRE: Place = (0.0, 0.0, 0.0)


class Interval(NamedTuple):
    """Mean readings, before any calibration, over the `duration` seconds up to `stamp`.

    A duration of 0 marks a fresh start: the first sample, or the first after a gap or a jump.
    """

    stamp: Number
    duration: Number
    speed: Number
    steering: Number
    place: Place
    gyro_rate: Number
    gyro_unlearnt: Number
    gyro_share: Number
