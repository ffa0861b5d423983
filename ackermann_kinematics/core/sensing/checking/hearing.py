"""What every sensor said over one short stretch of driving, and what that implies."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ...model.interval import NO_GYRO, GyroReading, Interval
from ...model.motion import rolling_ratio
from ...model.response import Response
from ..choice import Choice
from ..trackers.angle import Angle
from ..trackers.base import Rolling, Tracker


@dataclass
class Hearing:
    """`rolled` is in metres. `slopes` are mean tangents of the centre angle, as reported."""

    duration: float
    rolled: dict[Rolling, float]
    slopes: dict[Angle, float]
    gyro: GyroReading
    changed: set[Tracker]
    choice: Choice
    """What the odometry went by."""

    def interval(self, choice: Choice) -> Interval | None:
        """Return the stretch as it would have been under a choice, if its sensors were heard."""
        if not choice.wheels or not all(wheel in self.rolled for wheel in choice.wheels):
            return None
        distance = sum(self.rolled[wheel] for wheel in choice.wheels) / len(choice.wheels)
        slopes = [self.slopes[angle] for angle in choice.angles if angle in self.slopes]
        return Interval(
            0,
            self.duration,
            distance / self.duration,
            math.atan(sum(slopes) / len(slopes)) if slopes else 0.0,
            choice.place,
            self.gyro if choice.gyro else NO_GYRO,
            float(choice.blind),
            self.wheel_turn(choice) / self.duration,
        )

    def wheel_turn(self, choice: Choice) -> float:
        """Return the turn that the pair's difference shows, or 0 without a pair."""
        if not choice.pair:
            return 0.0
        left, right = (self.rolled.get(wheel, 0.0) for wheel in choice.pair)
        return (right - left) / (2 * choice.pair[0].mount.axle.half)


class Turn(NamedTuple):
    """A witness's turn in radians, and how far off its resolution alone could put that."""

    angle: float
    blur: float


class Testimony:
    """A hearing in common terms: the car's travel by each wheel, and its turn by each witness."""

    def __init__(self, hearing: Hearing, response: Response, gyro: Tracker | None) -> None:
        self.hearing, self.gyro_sensor = hearing, gyro
        self.duration = duration = hearing.duration
        self.changed = hearing.changed
        geometry, terms, choice = response.geometry, response.terms, hearing.choice
        self.lever = geometry.lever
        used = hearing.interval(choice) or Interval(0, duration, 0.0, 0.0)
        self.curvature = response.curvature(used.steering, used.speed * terms.speed_gain)
        gain = terms.speed_gain
        self.distance: float = (
            used.speed * duration * gain / rolling_ratio(self.curvature, used.place)
        )
        """As the odometry has it."""
        speed = self.distance / duration

        self.travel: dict[Rolling, float] = {}
        for wheel, rolled in hearing.rolled.items():
            x, y, _, _ = wheel.place
            # A wheel near the turning centre hardly rolls.
            if x or y * self.curvature <= 0.8:
                self.travel[wheel] = rolled * gain / rolling_ratio(self.curvature, wheel.place)

        self.steered: dict[Angle, Turn] = {}
        for angle, slope in hearing.slopes.items():
            curvature = response.curvature(math.atan(slope), speed)
            blur = min(angle.finest, 0.03) * abs(self.distance) / self.lever
            self.steered[angle] = Turn(curvature * self.distance, blur)

        self.gyro: Turn | None = None
        rate, unlearnt, share = hearing.gyro
        if gyro and share > 0.9:
            rate = (rate - unlearnt * terms.gyro_bias) * terms.gyro_gain
            self.gyro = Turn(rate * duration, (0.01 + 0.04 * unlearnt) * duration)

        self.difference: Turn | None = None
        if choice.pair and all(wheel in hearing.rolled for wheel in choice.pair):
            left, right = choice.pair
            # Two tyres' radii differ by up to a hundredth or so.
            blur = (left.tick + right.tick + 0.01 * abs(self.distance)) / (
                2 * left.mount.axle.half
            )
            self.difference = Turn(hearing.wheel_turn(choice) * gain, blur)

    def lateral(self, turn: Turn) -> float:
        """Return the size of the lateral acceleration that a turn implies."""
        return abs(turn.angle * self.distance) / self.duration**2
