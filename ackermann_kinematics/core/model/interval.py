"""What the sensors say about a short stretch of time."""

from typing import NamedTuple

from ..vehicle.geometry import Axle
from ..vehicle.pose import Number

Place = tuple[float, float, float, float]
"""Where measuring wheels are, in metres from the middle of the pivot line: x of their axle, y of
each one's pivot (twice, for one wheel), and the tyres' mean offset to the left of those."""

CENTRE: Place = (0.0, 0.0, 0.0, 0.0)

GyroReading = tuple[Number, Number, Number]
"""The rate less any learnt bias, how much of an unlearnt bias is in it, and its share, 0 to 1."""

NO_GYRO: GyroReading = (0.0, 0.0, 0.0)


def place_of(axle: Axle, side: int) -> Place:
    """Return the place of an axle's LEFT or RIGHT wheel, or for 0 that of the two together."""
    if side:
        return axle.x, side * axle.half, side * axle.half, side * axle.kingpin
    return (axle.x, axle.half, -axle.half, 0.0) if axle.x else CENTRE


class Interval(NamedTuple):
    """Mean readings, before any calibration, over the `duration` seconds up to `stamp`.

    A duration of 0 marks a fresh start: the first sample, or the first after an uncounted gap.
    """

    stamp: Number
    duration: Number
    speed: Number
    steering: Number
    place: Place = CENTRE
    gyro: GyroReading = NO_GYRO
    blind: Number = 0.0
    """1 if no steering sensor is believed. Then `wheel_turn`, or the gyro, turns the car."""
    wheel_turn: Number = 0.0
    """The yaw rate by the difference between the two wheels on the pivot line."""
    irregular: bool = False
    """Whether the travel is right but the speed is not, as across a gap or a catching-up."""
