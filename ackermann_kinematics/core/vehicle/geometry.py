"""Ackermann geometry about the midpoint of the rear axle.

Axes are x forward and y left; angles are radians, positive to the left. `steering` is the angle
of an imagined front wheel on the centre line, and curvature is tan(steering) / wheelbase.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ..errors import AckermannError

DEFAULT_MAX_WHEEL_ANGLE = math.radians(50)
LEFT, RIGHT = 1, -1

ANGLE_TOLERANCE = 1e-6
"""An angle this close to a limit is at the limit: AckermannDrive holds only a float32."""


class Wheels(NamedTuple):
    """Front wheel angles in radians, and every wheel's signed ground speed in m/s."""

    left_angle: float
    right_angle: float
    rear_left_speed: float
    rear_right_speed: float
    front_left_speed: float
    front_right_speed: float


@dataclass(frozen=True)
class Geometry:
    """A car's dimensions in metres and its steering limits, as positive angles."""

    wheelbase: float
    track_width: float
    front_track_width: float | None = None
    ackermann_factor: float = 1.0
    max_wheel_angle: float = DEFAULT_MAX_WHEEL_ANGLE
    max_steering_left: float = math.inf
    max_steering_right: float = math.inf

    def __post_init__(self) -> None:
        for name, valid, rule in (
            ('wheelbase', 0 < self.wheelbase < math.inf, 'a positive length'),
            ('track_width', 0 < self.track_width < math.inf, 'a positive length'),
            ('front_track_width', 0 < self.front_track < math.inf, 'a positive length'),
            ('ackermann_factor', math.isfinite(self.ackermann_factor), 'finite'),
            ('max_wheel_angle', 0 < self.max_wheel_angle < math.pi / 2, 'between 0 and pi/2'),
            ('max_steering_left', self.max_steering_left > 0, 'positive'),
            ('max_steering_right', self.max_steering_right > 0, 'positive'),
        ):
            if not valid:
                raise AckermannError(f'{name} must be {rule}, not {getattr(self, name)}')

    @cached_property
    def front_track(self) -> float:
        """The distance between the steering pivots."""
        return self.track_width if self.front_track_width is None else self.front_track_width

    @cached_property
    def steering_range(self) -> tuple[float, float]:
        """The steering angles at full right lock (negative) and full left lock."""
        lock = _solve(self._sharper_wheel, self.max_wheel_angle, 0.0, self._centre_on_wheel)
        lock = min(lock, self._centre_on_wheel - 2 * ANGLE_TOLERANCE)
        return -min(lock, self.max_steering_right), min(lock, self.max_steering_left)

    @cached_property
    def turning_radii(self) -> tuple[float, float]:
        """The radii of the tightest left turn and the tightest right turn, both positive."""
        right, left = self.steering_range
        return self.radius(left), -self.radius(right)

    def curvature(self, steering: float) -> float:
        """Return the path's curvature in 1/m."""
        return math.tan(steering) / self.wheelbase

    def radius(self, steering: float) -> float:
        """Return y of the turning centre, which is infinite when driving straight."""
        curvature = self.curvature(steering)
        return 1 / curvature if curvature else math.inf

    def steering(self, curvature: float) -> float:
        """Return the steering angle that gives `curvature`."""
        return math.atan(self.wheelbase * curvature)

    def wheel_angle(self, steering: float, side: int) -> float:
        """Return the angle of the LEFT or RIGHT front wheel, whatever the limits."""
        slope = math.tan(steering)
        ideal = math.atan2(slope, 1 - side * slope * self.front_track / (2 * self.wheelbase))
        return steering + self.ackermann_factor * (ideal - steering)

    def steering_from_wheel(self, angle: float, side: int) -> float:
        """Return the steering angle at which the LEFT or RIGHT front wheel stands at `angle`."""
        if self.ackermann_factor == 1:
            slope = math.tan(angle)
            return math.atan2(slope, 1 + side * slope * self.front_track / (2 * self.wheelbase))
        if angle < 0:
            return -self.steering_from_wheel(-angle, -side)
        # Some linkages turn a wheel back again past full lock, so look inside it first.
        lock = max(self.steering_range[1], -self.steering_range[0])
        inside = angle <= self.wheel_angle(lock, side) + ANGLE_TOLERANCE
        low, high = (0.0, lock) if inside else (lock, self._centre_on_wheel)
        return _solve(lambda steering: self.wheel_angle(steering, side), angle, low, high)

    def steering_from_wheels(self, left_angle: float, right_angle: float) -> float:
        """Return the steering angle of the mean curvature that the two front wheels show."""
        left = math.tan(self.steering_from_wheel(left_angle, LEFT))
        right = math.tan(self.steering_from_wheel(right_angle, RIGHT))
        return math.atan((left + right) / 2)

    def wheels(self, steering: float, speed: float = 0.0) -> Wheels:
        """Return what each wheel does. Raise AckermannError, naming the limit, past one."""
        right, left = self.steering_range
        if not (right - ANGLE_TOLERANCE <= steering <= left + ANGLE_TOLERANCE):
            raise AckermannError(self._broken_limit(steering))
        if not math.isfinite(speed):
            raise AckermannError(f'speed must be finite, not {speed}')
        slope = math.tan(steering)
        rear = slope * self.track_width / (2 * self.wheelbase)
        front = slope * self.front_track / (2 * self.wheelbase)
        return Wheels(
            self.wheel_angle(steering, LEFT),
            self.wheel_angle(steering, RIGHT),
            speed * (1 - rear),
            speed * (1 + rear),
            speed * math.hypot(slope, 1 - front),
            speed * math.hypot(slope, 1 + front),
        )

    @cached_property
    def _centre_on_wheel(self) -> float:
        """The steering angle at which the turning centre enters the track."""
        return math.atan2(2 * self.wheelbase, max(self.track_width, self.front_track))

    def _sharper_wheel(self, steering: float) -> float:
        return max(abs(self.wheel_angle(steering, side)) for side in (LEFT, RIGHT))

    def _broken_limit(self, steering: float) -> str:
        side = 'left' if steering > 0 else 'right'
        own_limit = getattr(self, f'max_steering_{side}')
        if not abs(steering) < math.pi / 2:
            cause = 'is not between -90° and 90°'
        elif abs(steering) >= self._centre_on_wheel - 2 * ANGLE_TOLERANCE:
            cause = 'puts the turning centre inside the track'
        elif abs(steering) > own_limit:
            cause = f'is past max_steering_{side} ({math.degrees(own_limit):g}°)'
        else:
            cause = (
                f'turns a front wheel to {math.degrees(self._sharper_wheel(steering)):.2f}°, '
                f'past max_wheel_angle ({math.degrees(self.max_wheel_angle):g}°)'
            )
        right, left = map(math.degrees, self.steering_range)
        return (
            f'steering {math.degrees(steering):g}° {cause}; '
            f'this car steers from {right:.2f}° to {left:.2f}°'
        )


def _solve(function: Callable[[float], float], target: float, low: float, high: float) -> float:
    """Return where a rising function meets `target`, or the nearer end (the Illinois method).

    SciPy has this, but the nodes must not load it.
    """
    below, above = function(low) - target, function(high) - target
    if below >= 0 or above <= 0:
        return low if below >= 0 else high
    last_miss = 0.0
    for _ in range(100):
        guess = (low * above - high * below) / (above - below)
        miss = function(guess) - target
        if abs(miss) < 1e-14:
            break
        damping = 0.5 if miss * last_miss > 0 else 1.0
        if miss < 0:
            low, below, above = guess, miss, above * damping
        else:
            high, above, below = guess, miss, below * damping
        last_miss = miss
    return guess
