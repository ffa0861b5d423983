"""A simulated car's true state."""

import math

from ..core import LEFT, RIGHT, AckermannError, Estimate, Pose, Settings
from ..core.config.mounts import Mount
from ..core.model.filters import Delay
from .tyres import TYRE_MODELS, slip_angle

_SLIDE_MINIMUM_SPEED = 0.5


class Car:
    """Starts at rest with `base_frame` at the origin. `pose` is that frame's."""

    def __init__(self, settings: Settings) -> None:
        if settings.sim.tyre_model != 'kinematic' and settings.geometry.steered_axle != 'front':
            raise AckermannError(
                f'the {settings.sim.tyre_model} tyres are for a car that steers only its front '
                'wheels; use tyre_model kinematic'
            )
        self.tyres = TYRE_MODELS[settings.sim.tyre_model](settings)
        self.pose = Pose()
        self.servo = 0.0
        """The steering angle last asked for, which the wheels may follow late."""
        self.slide = 0.0
        """The slide meter: slip angle beyond the threshold × distance, in rad·m."""
        self.acceleration = 0j
        """Of the rear axle over the last step, as forward + i × left."""
        self._settings = settings
        self._delay = Delay()
        geometry = settings.geometry
        self._offset = settings.dimensions.base_offset - geometry.pivot
        sides = [
            (axle, side) for axle in (geometry.rear, geometry.front) for side in (LEFT, RIGHT)
        ]
        self._rolled, self._speeds = dict.fromkeys(sides, 0.0), dict.fromkeys(sides, 0.0)

    @property
    def yaw_rate(self) -> float:
        """At the end of the last step."""
        return self.tyres.yaw_rate

    @property
    def slip_angle(self) -> float:
        """At the rear axle, in radians."""
        return slip_angle(self.tyres.speed, self.tyres.lateral_speed)

    def wheel(self, mount: Mount) -> tuple[float, float]:
        """Return the metres of tread that a joint's wheels have turned, and their speed."""
        one, other = (mount.axle, mount.side or LEFT), (mount.axle, mount.side or RIGHT)
        rolled, speeds = self._rolled, self._speeds
        return (rolled[one] + rolled[other]) / 2, (speeds[one] + speeds[other]) / 2

    def step(
        self, duration: float, speed: float, steering: float, handbrake: bool = False
    ) -> None:
        """Drive for `duration` seconds, during which the servo moves evenly to `steering`."""
        tyres, settings = self.tyres, self._settings
        offset, delay = self._offset, settings.sim.steering_delay
        threshold = settings.sim.slide_threshold
        widening = 1 + settings.sim.understeer_gradient * speed * speed / settings.geometry.lever
        before = complex(tyres.speed, tyres.lateral_speed)
        count = max(math.ceil(duration / tyres.longest_step - 1e-9), 1)
        part = duration / count
        for index in range(count):
            angle = self.servo + (steering - self.servo) * (index + 0.5) / count
            angle = self._delay(angle, part, delay) if delay else angle
            tyres.step(part, speed, math.atan(math.tan(angle) / widening), handbrake)
            turn = tyres.yaw_rate * part
            sideways = tyres.lateral_speed * part + offset * turn
            self.pose = self.pose.moved(tyres.speed * part, sideways, turn)
            self._roll(part)
            if tyres.lateral_speed and abs(tyres.speed) > _SLIDE_MINIMUM_SPEED:
                self.slide += max(abs(self.slip_angle) - threshold, 0.0) * abs(tyres.speed) * part
        self.servo = steering
        after = complex(tyres.speed, tyres.lateral_speed)
        self.acceleration = (after - before) / duration + 1j * tyres.yaw_rate * after

    def _roll(self, duration: float) -> None:
        """The rear wheels may spin or lock. The front ones roll freely."""
        tyres, rear = self.tyres, self._settings.geometry.rear
        curvature = tyres.yaw_rate / tyres.speed if tyres.speed else 0.0
        for axle, side in self._rolled:
            speed = tyres.speed * axle.rolling(curvature, side)
            if axle == rear:
                speed = speed + tyres.wheel_speed - tyres.speed if tyres.wheel_speed else 0.0
            self._speeds[axle, side] = speed
            self._rolled[axle, side] += speed * duration

    def truth(self, stamp: int) -> Estimate:
        """Return the true state, in the form of an estimate with no uncertainty."""
        lateral_speed = self.tyres.lateral_speed + self._offset * self.yaw_rate
        motion = self.tyres.speed, lateral_speed, self.yaw_rate, self.slip_angle
        return Estimate(stamp, *self.pose, *motion, (0.0,) * 6, (0.0,) * 3)
