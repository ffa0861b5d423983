"""A simulated car's true state."""

import math

from ..core import Estimate, Pose, Settings
from ..core.model.filters import Delay
from .tyres import TYRE_MODELS, slip_angle

_SLIDE_MINIMUM_SPEED = 0.5


class Car:
    """Starts at rest with `base_frame` at the origin. `pose` is that frame's."""

    def __init__(self, settings: Settings) -> None:
        self.tyres = TYRE_MODELS[settings.sim.tyre_model](settings)
        self.pose = Pose()
        self.servo = 0.0
        """The steering angle last asked for, which the wheels may follow late."""
        self.slide = 0.0
        """The slide meter: slip angle beyond the threshold × distance, in rad·m."""
        self.rolled = [0.0, 0.0]
        """Metres of tread that the rear left and rear right wheels have turned."""
        self.acceleration = 0j
        """Of the rear axle over the last step, as forward + i × left."""
        self._settings = settings
        self._delay = Delay()

    @property
    def yaw_rate(self) -> float:
        """At the end of the last step."""
        return self.tyres.yaw_rate

    @property
    def slip_angle(self) -> float:
        """At the rear axle, in radians."""
        return slip_angle(self.tyres.speed, self.tyres.lateral_speed)

    @property
    def wheel_speeds(self) -> tuple[float, float]:
        """The tread speeds of the rear left and rear right wheels, in m/s."""
        speed = self.tyres.wheel_speed
        difference = self.yaw_rate * self._settings.dimensions.track_width / 2 if speed else 0.0
        return speed - difference, speed + difference

    def step(
        self, duration: float, speed: float, steering: float, handbrake: bool = False
    ) -> None:
        """Drive for `duration` seconds, during which the servo moves evenly to `steering`."""
        tyres, settings = self.tyres, self._settings
        offset, delay = settings.dimensions.base_offset, settings.sim.steering_delay
        threshold, half_track = settings.sim.slide_threshold, settings.dimensions.track_width / 2
        widening = (
            1 + settings.sim.understeer_gradient * speed * speed / settings.dimensions.wheelbase
        )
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
            if tyres.wheel_speed:
                self.rolled[0] += tyres.wheel_speed * part - half_track * turn
                self.rolled[1] += tyres.wheel_speed * part + half_track * turn
            if tyres.lateral_speed and abs(tyres.speed) > _SLIDE_MINIMUM_SPEED:
                self.slide += max(abs(self.slip_angle) - threshold, 0.0) * abs(tyres.speed) * part
        self.servo = steering
        after = complex(tyres.speed, tyres.lateral_speed)
        self.acceleration = (after - before) / duration + 1j * tyres.yaw_rate * after

    def truth(self, stamp: int) -> Estimate:
        """Return the true state, in the form of an estimate with no uncertainty."""
        lateral_speed = (
            self.tyres.lateral_speed + self._settings.dimensions.base_offset * self.yaw_rate
        )
        motion = self.tyres.speed, lateral_speed, self.yaw_rate, self.slip_angle
        return Estimate(stamp, *self.pose, *motion, (0.0,) * 6, (0.0,) * 3)
