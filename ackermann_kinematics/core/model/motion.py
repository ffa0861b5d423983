"""How the rear axle's midpoint moves, given the readings and the car's calibration.

With v the speed, L the wheelbase and δ the calibrated, delayed steering angle:

    κ₀ = tan δ / (L + understeer_gradient · v²)
    κ  = κ₀ / hypot(1, κ₀v² / grip_limit)
    ω  = vκ, blended with the gyro
    α  = (rear_slip_gradient + rear_slip_progression · |a|) · a, where a is vω after a lag

The lateral speed is −|v| tan α. With default terms this is the kinematic model exactly.
"""

import math
from typing import Any, NamedTuple

from ..config.groups import Calibration
from ..vehicle.geometry import Geometry
from ..vehicle.pose import Number
from .filters import ONE_BY_ONE
from .interval import CENTRE, Interval, Place

_SPEED_SMOOTHING = 0.1
"""Seconds. Encoder ticks would otherwise bias every term that has the speed squared."""


class Motion(NamedTuple):
    """Velocities in m/s and rad/s, in the body frame, with what they were made from."""

    speed: Number
    lateral_speed: Number
    yaw_rate: Number
    slip_angle: Number
    curvature: Number
    """What the steering alone predicts."""
    gyro_share: Number
    """The gyro's share of the yaw rate."""


def rolling_ratio(curvature: Number, place: Place, maths: Any = ONE_BY_ONE) -> Number:
    """Return the speed of the wheels at `place` for each unit of the rear axle's speed."""
    x, one, other = place
    across = x * curvature
    total = maths.hypot(across, 1 - one * curvature) + maths.hypot(across, 1 - other * curvature)
    # A wheel at the turning centre says nothing about speed.
    return maths.maximum(total * 0.5, 0.05)


class MotionModel:
    """Call it with each Interval in turn. It uses only the past."""

    def __init__(self, geometry: Geometry, terms: Calibration, maths: Any = ONE_BY_ONE) -> None:
        self._maths = maths
        self._delay, self._speed_lag, self._slip_lag = maths.Delay(), maths.Lag(), maths.Lag()
        self.configure(geometry, terms)

    def configure(self, geometry: Geometry, terms: Calibration) -> None:
        """Take new calibration terms."""
        self._terms, self._wheelbase = terms, geometry.wheelbase
        self._slips = (
            any(
                (
                    terms.speed_delay,
                    terms.understeer_gradient,
                    terms.rear_slip_gradient,
                    terms.rear_slip_progression,
                )
            )
            or terms.grip_limit < math.inf
        )

    def __call__(self, interval: Interval) -> Motion:
        _, duration, speed, steering, place, gyro_rate, gyro_unlearnt, gyro_share = interval
        terms, maths = self._terms, self._maths
        if terms.steering_delay:
            steering = self._delay(steering, duration, terms.steering_delay)
        steering = terms.steering_gain * steering + terms.steering_offset
        curvature = maths.tan(maths.clip(steering, -1.57, 1.57)) / self._wheelbase
        speed = speed * terms.speed_gain
        if place is not CENTRE:
            ratio = rolling_ratio(curvature, place, maths)
            speed = speed / ratio

        if self._slips:
            smooth = self._speed_lag(speed, duration, _SPEED_SMOOTHING)
            speed = speed + terms.speed_delay * (speed - smooth) / _SPEED_SMOOTHING
            square = smooth * smooth
            # The floor keeps an oversteering car finite past its critical speed.
            widening = 1 + terms.understeer_gradient * square / self._wheelbase
            curvature = curvature / maths.maximum(widening, 0.5)
            curvature = curvature / maths.hypot(1.0, curvature * square / terms.grip_limit)
            if place is not CENTRE:
                speed = speed * ratio / rolling_ratio(curvature, place, maths)

        yaw_rate = speed * curvature
        if terms.use_imu:
            measured = (gyro_rate - gyro_unlearnt * terms.gyro_bias) * terms.gyro_gain
            gyro_share = gyro_share * terms.gyro_weight
            yaw_rate = yaw_rate + gyro_share * (measured - yaw_rate)

        slip_angle = lateral_speed = 0.0
        if self._slips:
            lateral = self._slip_lag(smooth * yaw_rate, duration, terms.rear_slip_delay)
            gradient = terms.rear_slip_gradient + terms.rear_slip_progression * abs(lateral)
            slip_angle = maths.clip(gradient * lateral, -1.0, 1.0)
            lateral_speed = -abs(speed) * maths.tan(slip_angle)
        return Motion(speed, lateral_speed, yaw_rate, slip_angle, curvature, gyro_share)
