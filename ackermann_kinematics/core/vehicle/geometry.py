"""The geometry of every steered layout, about the middle of the pivot line.

The turning centre always lies on the pivot line: the rear axle of a front-steered car, the front
axle of a rear-steered one, and between them if both steer. With speed v and curvature κ there, a
wheel whose steering pivot is x ahead and y to the left has

    angle = atan2(xκ, 1 − yκ)        speed = v · hypot(xκ, 1 − yκ)

`steering` is the size of the angle of an imagined wheel in the middle of the steered axle, the
front one if both steer. It is in radians, and positive for a left turn.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..errors import AckermannError
from .pose import Number
from .roots import solve

DEFAULT_MAX_WHEEL_ANGLE = math.radians(50)
LEFT, RIGHT = 1, -1
LAYOUTS = ('front', 'rear', 'both')

ANGLE_TOLERANCE = 1e-6
"""An angle this close to a limit is at the limit: AckermannDrive holds only a float32."""

NEARLY_SQUARE = 1.57
"""A right angle as people write it. Only a tricycle's wheel may go so far."""


class Wheels(NamedTuple):
    """Front wheel angles in radians, and every wheel's signed ground speed in m/s."""

    left_angle: float
    right_angle: float
    rear_left_speed: float
    rear_right_speed: float
    front_left_speed: float
    front_right_speed: float


class Axle(NamedTuple):
    """In metres: ahead of the pivot line, out to each pivot, and from there out to the tyre."""

    x: float
    half: float
    kingpin: float

    def rolling(self, curvature: float, side: int, maths: Any = math) -> float:
        """Return the LEFT or RIGHT wheel's speed for each unit of the car's."""
        along = 1 - side * self.half * curvature
        if not self.x:
            return along
        pivot: float = maths.hypot(self.x * curvature, along)
        return pivot - side * self.kingpin * curvature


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
    steered_axle: str = 'front'
    pivot_offset: float | None = None
    kingpin_offset: float = 0.0

    def __post_init__(self) -> None:
        length, single = 'a positive length', 'a positive length, or 0 for one wheel that steers'
        layout, square = self.steered_axle, self.tricycle and self.max_wheel_angle < 1.5709
        for name, valid, rule in (
            ('steered_axle', layout in LAYOUTS, 'front, rear or both'),
            ('wheelbase', 0 < self.wheelbase < math.inf, length),
            (
                'track_width',
                0 < self.track_width < math.inf or (layout, self.track_width) == ('rear', 0),
                single,
            ),
            (
                'front_track_width',
                0 < self.front_track < math.inf or (layout, self.front_track) == ('front', 0),
                single,
            ),
            (
                'pivot_offset',
                layout != 'both' or 0 < self.pivot < self.wheelbase,
                'between the axles',
            ),
            ('kingpin_offset', self.tricycle or self.rear.half > 0, 'under half the track_width'),
            ('ackermann_factor', math.isfinite(self.ackermann_factor), 'finite'),
            (
                'max_wheel_angle',
                self.max_wheel_angle > 0 and (square or self.max_wheel_angle < math.pi / 2),
                'between 0 and pi/2, which only a tricycle may reach',
            ),
            ('max_steering_left', self.max_steering_left > 0, 'positive'),
            ('max_steering_right', self.max_steering_right > 0, 'positive'),
        ):
            if not valid:
                raise AckermannError(f'{name} must be {rule}, not {getattr(self, name)}')

    @cached_property
    def front_track(self) -> float:
        """The distance between the front steering pivots, or the tyres if they do not steer."""
        return self.track_width if self.front_track_width is None else self.front_track_width

    @cached_property
    def tricycle(self) -> bool:
        """Whether one wheel, on the centre line, does all the steering."""
        return not (self.front_track and self.track_width)

    @cached_property
    def pivot(self) -> float:
        """How far the pivot line is ahead of the rear axle."""
        if self.steered_axle != 'both':
            return self.wheelbase * (self.steered_axle == 'rear')
        return self.wheelbase / 2 if self.pivot_offset is None else self.pivot_offset

    @cached_property
    def lever(self) -> float:
        """From the pivot line to the steered axle, so that curvature is tan(steering) / lever."""
        return self.front.x or self.wheelbase

    @cached_property
    def front(self) -> Axle:
        """The front axle."""
        x = self.wheelbase - self.pivot
        return Axle(
            x, self.front_track / 2, self.kingpin_offset if x and self.front_track else 0.0
        )

    @cached_property
    def rear(self) -> Axle:
        """The rear axle."""
        kingpin = self.kingpin_offset if self.pivot and self.track_width else 0.0
        return Axle(-self.pivot + 0.0, self.track_width / 2 - kingpin, kingpin)

    @cached_property
    def steered(self) -> Axle:
        """The axle whose angle `steering` gives."""
        return self.front if self.front.x else self.rear

    @cached_property
    def steering_range(self) -> tuple[float, float]:
        """The steering angles at full right lock (negative) and full left lock."""
        if self.tricycle:
            lock = self.max_wheel_angle if self.max_wheel_angle < NEARLY_SQUARE else math.pi / 2
        else:
            lock = solve(self._sharpest_wheel, self.max_wheel_angle, 0.0, self._centre_on_wheel)
            lock = min(lock, self._centre_on_wheel - 2 * ANGLE_TOLERANCE)
        return -min(lock, self.max_steering_right), min(lock, self.max_steering_left)

    @cached_property
    def turning_radii(self) -> tuple[float, float]:
        """The radii of the tightest left turn and the tightest right turn, both positive."""
        right, left = self.steering_range
        return self.radius(left), -self.radius(right)

    def curvature(self, steering: float) -> float:
        """Return the path's curvature in 1/m."""
        return math.tan(steering) / self.lever

    def radius(self, steering: float) -> float:
        """Return y of the turning centre, which is infinite when driving straight."""
        curvature = self.curvature(steering)
        return 1 / curvature if curvature else math.inf

    def steering(self, curvature: float) -> float:
        """Return the steering angle that gives `curvature`."""
        return math.atan(self.lever * curvature)

    def wheel_angle(
        self, steering: float, side: int, axle: Axle | None = None, maths: Any = math
    ) -> float:
        """Return the angle of the LEFT or RIGHT wheel of an axle, the front one by default."""
        x, half, _ = axle or self.front
        if not x:
            return 0.0
        curvature = maths.tan(steering) / self.lever
        ideal: float = maths.atan2(x * curvature, 1 - side * half * curvature)
        if self.ackermann_factor == 1:
            return ideal
        parallel: float = maths.atan(x * curvature)
        return parallel + self.ackermann_factor * (ideal - parallel)

    def steering_from_wheel(self, angle: float, side: int, axle: Axle | None = None) -> float:
        """Return the steering angle at which a steered wheel stands at `angle`."""
        axle = axle or self.steered
        x, half, _ = axle
        way = -1.0 if x < 0 else 1.0
        if self.ackermann_factor == 1:
            slope = way * math.tan(angle)
            return math.atan2(slope * self.lever, way * x + side * half * slope)
        if way * angle < 0:
            return -self.steering_from_wheel(-angle, -side, axle)

        def turned(steering: float) -> float:
            return way * self.wheel_angle(steering, side, axle)

        # Some linkages turn a wheel back again past full lock, so look inside it first.
        lock = max(self.steering_range[1], -self.steering_range[0])
        inside = way * angle <= turned(lock) + ANGLE_TOLERANCE
        return solve(
            turned, way * angle, *((0.0, lock) if inside else (lock, self._centre_on_wheel))
        )

    def steering_from_wheels(self, left_angle: float, right_angle: float) -> float:
        """Return the steering angle of the mean curvature that the steered axle's wheels show."""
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
        return self.unchecked_wheels(steering, speed)

    def unchecked_wheels(self, steering: Number, speed: Number, maths: Any = math) -> Wheels:
        """Return what each wheel does. It takes arrays too, given `maths` for them."""
        curvature, front, rear = maths.tan(steering) / self.lever, self.front, self.rear
        return Wheels(
            self.wheel_angle(steering, LEFT, front, maths),
            self.wheel_angle(steering, RIGHT, front, maths),
            speed * rear.rolling(curvature, LEFT, maths),
            speed * rear.rolling(curvature, RIGHT, maths),
            speed * front.rolling(curvature, LEFT, maths),
            speed * front.rolling(curvature, RIGHT, maths),
        )

    def rear_angles(self, steering: float) -> tuple[float, float]:
        """Return the angles of the rear left and rear right wheels."""
        return self.wheel_angle(steering, LEFT, self.rear), self.wheel_angle(
            steering, RIGHT, self.rear
        )

    @cached_property
    def _centre_on_wheel(self) -> float:
        """The steering angle at which the turning centre enters the track."""
        return math.atan2(
            self.lever, 0.0 if self.tricycle else max(self.front.half, self.rear.half)
        )

    def _sharpest_wheel(self, steering: float) -> float:
        axles = self.front, self.rear
        return max(
            abs(self.wheel_angle(steering, side, a)) for side in (LEFT, RIGHT) for a in axles
        )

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
                f'turns a wheel to {math.degrees(self._sharpest_wheel(steering)):.2f}°, '
                f'past max_wheel_angle ({math.degrees(self.max_wheel_angle):g}°)'
            )
        right, left = map(math.degrees, self.steering_range)
        return (
            f'steering {math.degrees(steering):g}° {cause}; '
            f'this car steers from {right:.2f}° to {left:.2f}°'
        )
