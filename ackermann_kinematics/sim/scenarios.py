"""Drives to try, scaled to the car. Each starts and ends at rest."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..core import Limiter, Settings
from ..core.units import GRAVITY, SECOND
from .car import Car


class Leg(NamedTuple):
    """A command held for `duration` seconds."""

    duration: float
    speed: float
    curvature: float
    handbrake: bool = False


class Scale(NamedTuple):
    """A turn that the car makes with room to spare, and the speed at which it would slide."""

    radius: float
    limit: float

    def arc(self, turns: float, speed_share: float, sharpness: float = 1.0) -> Leg:
        """Return some turns at a share of that speed, with `sharpness` × the curvature."""
        speed = speed_share * self.limit
        return Leg(turns * math.tau * self.radius / abs(speed), speed, sharpness / self.radius)


def _figure_eight(s: Scale) -> list[Leg]:
    return [s.arc(1, 0.5), s.arc(1, 0.5, -1)]


def _reverse(s: Scale) -> list[Leg]:
    return [s.arc(0.15, 0.3, 0), Leg(1, 0, 0), s.arc(0.12, -0.3), s.arc(0.12, -0.3, -1)]


def _calibration(s: Scale) -> list[Leg]:
    """Both directions, two radii and several speeds, so that no two terms look alike."""
    lap = [
        (0.3, 1),
        (0.3, -1),
        (0.6, 0),
        (0.75, 1),
        (0.75, -1),
        (0.3, 0),
        (0.95, -0.4),
        (0.5, 0.4),
    ]
    return [s.arc(0.35, speed, sharpness) for speed, sharpness in lap * 4]


SCENARIOS: dict[str, Callable[[Scale], list[Leg]]] = {
    'figure-eight': _figure_eight,
    'reverse': _reverse,
    'demo': lambda s: [*_figure_eight(s), Leg(1.5, 0, 0), *_reverse(s)[2:]],
    'calibration': _calibration,
    'skid-pad': lambda s: [s.arc(0.1, share / 50) for share in range(15, 58)],
    'slalom': lambda s: [s.arc(0.3, 1.1, 0), *[s.arc(0.2, 1.1, x) for x in (0.5, -0.5) * 5]],
    'handbrake-drift': lambda s: [
        s.arc(0.8, 1.5, 0),
        s.arc(0.06, 1.5, 0.4),
        s.arc(0.2, 1.5)._replace(handbrake=True),
        s.arc(0.3, 0.5, 0),
    ],
    'braking-in-turn': lambda s: [
        s.arc(0.3, 1.2, 0),
        s.arc(1, 1.2, 0.5),
        Leg(2, 0, 0.5 / s.radius),
    ],
}


def legs(name: str, settings: Settings) -> list[Leg]:
    """Return a scenario for this car, with a stand before it and after it."""
    radius = 1.5 * max(*settings.geometry.turning_radii, settings.geometry.lever / 2)
    scale = Scale(radius, math.sqrt(settings.sim.friction * GRAVITY * radius))
    drive = []
    for leg in SCENARIOS[name](scale):
        # A car that may not go so fast takes longer over the same ground.
        fastest = min(
            settings.limits.max_speed, settings.limits.max_reverse_speed if leg.speed < 0 else 1e9
        )
        slowing = max(abs(leg.speed) / fastest, 1.0) if fastest else 1.0
        drive.append(leg._replace(duration=leg.duration * slowing, speed=leg.speed / slowing))
    braking = min(settings.limits.max_deceleration, command(drive[-1], settings)[3])
    stopping = max(abs(leg.speed) for leg in drive[-2:]) / braking
    return [Leg(1.0, 0, 0), *drive, Leg(0.5 + stopping, 0, 0)]


def command(leg: Leg, settings: Settings) -> tuple[float, float, float, float]:
    """Return a leg's steering and speed, and the rates at which a driver would reach them."""
    acceleration = 0.4 * settings.sim.friction * GRAVITY
    return settings.geometry.steering(leg.curvature), float(leg.speed), 2.0, acceleration


def drive(settings: Settings, course: Sequence[Leg]) -> Iterator[tuple[int, Car]]:
    """Drive within the car's limits, and yield the nanoseconds gone and the car at `sim.rate`."""
    car, limiter = Car(settings), Limiter(settings)
    period, steps = 1 / settings.sim.rate, 0
    yield 0, car
    for leg in course:
        steering, speed, steering_rate, acceleration = command(leg, settings)
        limiter.aim(speed, steering, steering_rate, acceleration)
        for _ in range(round(leg.duration / period)):
            limiter.step(period)
            car.step(period, limiter.speed, limiter.steering, leg.handbrake)
            steps += 1
            yield round(steps * period * SECOND), car
