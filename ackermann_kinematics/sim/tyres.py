"""Three models of how a car's rear axle moves, from no slip to full slides.

Each keeps `speed`, `lateral_speed` and `yaw_rate` in the body frame at the rear axle's midpoint.
"""

import math

from ..core import Settings
from ..core.units import GRAVITY

CRAWL = 0.25
"""Slip angles treat any slower forward speed as this, in m/s, so they are 0 at rest."""


def slip_angle(forward: float, lateral: float) -> float:
    """Return the angle between where a tyre points and where it travels."""
    return -math.atan2(lateral, max(abs(forward), CRAWL))


class Kinematic:
    """No slip. The wheels do as they are told at once."""

    longest_step = math.inf

    def __init__(self, settings: Settings) -> None:
        self.speed = self.lateral_speed = self.yaw_rate = self.front_slip = 0.0
        self.wheel_speed = 0.0
        """What the rear wheels' rotation says the speed is."""
        self._wheelbase = settings.geometry.lever

    def step(self, duration: float, speed: float, steering: float, handbrake: bool) -> None:
        """Advance under a commanded speed and a true steering angle."""
        self.speed = self.wheel_speed = 0.0 if handbrake else speed
        self.yaw_rate = self.speed * math.tan(steering) / self._wheelbase


class Grip(Kinematic):
    """Steering turns the heading, and the velocity is dragged after it."""

    longest_step = 0.001

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._top_speed = settings.sim.top_speed

    def step(self, duration: float, speed: float, steering: float, handbrake: bool) -> None:
        grip, slope, at_rest, at_top = (2.4, 4.5, 3.7, 2.45) if handbrake else (11, 14, 3.3, 1.45)
        authority = at_rest + (at_top - at_rest) * min(abs(speed) / self._top_speed, 1.0)
        super().step(duration, speed, steering, False)
        self.yaw_rate = min(max(self.yaw_rate, -authority), authority)
        decay = grip + slope * abs(slip_angle(speed, self.lateral_speed))
        self.lateral_speed -= (self.yaw_rate * speed + decay * self.lateral_speed) * duration


class MagicFormula:
    """Side force ÷ (friction × load), which reaches 1 at the slip angle `peak`."""

    _SHAPE = 1.4
    _CURVATURE = -0.2

    def __init__(self, peak: float) -> None:
        target = scaled = math.tan(math.pi / 2 / self._SHAPE)
        for _ in range(30):
            scaled = target + self._CURVATURE * (scaled - math.atan(scaled))
        self._stiffness = scaled / peak
        self.slope = self._stiffness * self._SHAPE
        """Per radian, at small angles."""

    def __call__(self, slip: float) -> float:
        scaled = self._stiffness * slip
        bent = scaled - self._CURVATURE * (scaled - math.atan(scaled))
        return math.sin(self._SHAPE * math.atan(bent))


class Pacejka(Kinematic):
    """A single-track car with rear drive, brakes on both axles and a friction circle on each.

    Forces are per unit of mass. The yaw inertia is that of the two axle loads as point masses.
    """

    longest_step = 0.001
    _SPEED_LAG = 0.02
    _SLIP_RATIO_AT_GRIP = 0.05

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.front = MagicFormula(settings.sim.front_peak_slip)
        self.rear = MagicFormula(settings.sim.rear_peak_slip)
        self.grip_used = 0j, 0j
        """Front and rear force ÷ (friction × load), as forward + i × left in the wheel's frame."""
        self._front_load = settings.sim.front_load
        self._grip = settings.sim.friction * GRAVITY

    def step(self, duration: float, speed: float, steering: float, handbrake: bool) -> None:
        load, length = self._front_load, self._wheelbase
        pointing = complex(math.cos(steering), math.sin(steering))
        rear_velocity = complex(self.speed, self.lateral_speed)
        front_velocity = (rear_velocity + 1j * self.yaw_rate * length) / pointing
        self.front_slip = slip_angle(front_velocity.real, front_velocity.imag)

        demand = (speed - self.speed) / (self._SPEED_LAG * self._grip)
        braking = demand * self.speed < 0
        front = _within_circle(demand if braking else 0.0, self.front(self.front_slip))
        if handbrake:
            rear = -0.8 * rear_velocity / max(abs(rear_velocity), CRAWL)
            self.wheel_speed = 0.0
        else:
            side = self.rear(slip_angle(self.speed, self.lateral_speed))
            rear = _within_circle(demand if braking else demand / (1 - load), side)
            self.wheel_speed = self.speed + abs(self.speed) * self._SLIP_RATIO_AT_GRIP * rear.real
        self.grip_used = front, rear

        front, rear = front * pointing * self._grip, rear * self._grip
        to_centre = load * length
        forward = load * front.real + (1 - load) * rear.real
        spin = self.yaw_rate
        self.speed += (forward + spin * (self.lateral_speed + spin * to_centre)) * duration
        self.lateral_speed += (rear.imag - spin * self.speed) * duration
        self.yaw_rate += (front.imag - rear.imag) / length * duration


def _within_circle(along: float, across: float) -> complex:
    force = complex(min(max(along, -1.0), 1.0), across)
    return force / max(abs(force), 1.0)


TYRE_MODELS = {'kinematic': Kinematic, 'grip': Grip, 'pacejka': Pacejka}
