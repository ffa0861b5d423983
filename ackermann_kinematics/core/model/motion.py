"""How the middle of the pivot line moves, given the readings and the car's calibration.

With v the speed, and κ the Response to the steering after its delay and its backlash:

    ω  = vκ, blended with the gyro
    α  = (rear_slip_gradient + rear_slip_progression · |a|) · a, where a is vω after a lag

The lateral speed is −|v| tan α. With default terms this is the kinematic model exactly.
"""

import math
from typing import Any, NamedTuple

from ..config.groups import Calibration
from ..vehicle.geometry import NEARLY_SQUARE, Geometry
from ..vehicle.pose import Number
from .filters import ONE_BY_ONE
from .interval import CENTRE, Interval, Place
from .response import Response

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
    """Return the speed of the wheels at `place` for each unit of the car's speed."""
    x, one, other, outboard = place
    across = x * curvature
    total = maths.hypot(across, 1 - one * curvature) + maths.hypot(across, 1 - other * curvature)
    # A wheel at the turning centre says nothing about speed.
    return maths.maximum(total * 0.5 - outboard * curvature, 0.05)


class MotionModel:
    """Call it with each Interval in turn. It uses only the past."""

    def __init__(self, geometry: Geometry, terms: Calibration, maths: Any = ONE_BY_ONE) -> None:
        self._maths = maths
        self._delay, self._speed_lag, self._slip_lag = maths.Delay(), maths.Lag(), maths.Lag()
        self._play = maths.Play()
        self.configure(geometry, terms)

    def configure(self, geometry: Geometry, terms: Calibration) -> None:
        """Take new calibration terms."""
        self._terms, self._lever = terms, geometry.lever
        self._response = Response(geometry, terms, self._maths)
        self._tricycle = geometry.tricycle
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
        return Motion(*self.step(interval))

    def step(self, interval: Interval) -> tuple[Number, Number, Number, Number, Number, Number]:
        """Return the Motion as a plain tuple, which costs less for each sample."""
        _, duration, speed, steering, place, gyro, blind, wheel_turn, _ = interval
        gyro_rate, gyro_unlearnt, gyro_share = gyro
        terms, maths = self._terms, self._maths
        if terms.steering_delay:
            steering = self._delay(steering, duration, terms.steering_delay)
        if terms.steering_backlash:
            steering = self._play(steering, terms.steering_backlash / 2)
        steering = self._response.angle(steering)
        widest = NEARLY_SQUARE
        if self._tricycle:
            # At a right angle only the steered wheel's own travel tells how far the car turns.
            widest = widest + (place[0] != 0) * (math.pi / 2 - widest)
        curvature = maths.tan(maths.clip(steering, -widest, widest)) / self._lever
        speed = speed * self._response.speed_gain(steering)
        if place is not CENTRE:
            ratio = rolling_ratio(curvature, place, maths)
            speed = speed / ratio

        if self._slips:
            smooth = self._speed_lag(speed, duration, _SPEED_SMOOTHING)
            speed = speed + terms.speed_delay * (speed - smooth) / _SPEED_SMOOTHING
            curvature = self._response.understeer(curvature, smooth)
            if place is not CENTRE:
                speed = speed * ratio / rolling_ratio(curvature, place, maths)

        yaw_rate = speed * curvature
        yaw_rate = yaw_rate + blind * (wheel_turn * terms.speed_gain - yaw_rate)
        if terms.use_imu:
            measured = (gyro_rate - gyro_unlearnt * terms.gyro_bias) * terms.gyro_gain
            gyro_share = gyro_share * (terms.gyro_weight + blind * (1 - terms.gyro_weight))
            yaw_rate = yaw_rate + gyro_share * (measured - yaw_rate)

        slip_angle = lateral_speed = 0.0
        if self._slips:
            lateral = self._slip_lag(smooth * yaw_rate, duration, terms.rear_slip_delay)
            gradient = terms.rear_slip_gradient + terms.rear_slip_progression * abs(lateral)
            slip_angle = maths.clip(gradient * lateral, -1.0, 1.0)
            lateral_speed = -abs(speed) * maths.tan(slip_angle)
        return speed, lateral_speed, yaw_rate, slip_angle, curvature, gyro_share
