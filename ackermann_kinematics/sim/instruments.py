"""The simulated car's sensors, with their faults, as serialised messages."""

import math
import random

from ..core import LEFT, RIGHT, Settings
from ..core.config.groups import REAR_WHEELS, STEERING_JOINTS
from ..core.units import GRAVITY, SECOND
from ..wire import messages
from ..wire.template import Serialize
from .car import Car

TOPICS = {
    'joint_states': messages.JOINT_STATE,
    'imu': messages.IMU,
    'ground_truth': messages.ODOMETRY,
}
JOINT_KEYS = (*STEERING_JOINTS, *REAR_WHEELS)


class Instruments:
    """Reads a Car. The same `sim.seed` gives the same noise."""

    def __init__(self, settings: Settings) -> None:
        self.names = tuple(settings.joint(key) for key in JOINT_KEYS)
        self._settings = settings
        self._scales = [settings.mounts[key].scale for key in JOINT_KEYS]
        self._gauss = random.Random(settings.sim.seed).gauss
        self._slipped = [0.0, 0.0]

    def joints(self, car: Car) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """Return the joints' positions and velocities, `sim.rate` times a second."""
        settings = self._settings
        steering = (car.servo - settings.sim.steering_offset) / settings.sim.steering_gain
        steering += self._gauss(0, settings.sim.steering_noise)
        positions = [
            settings.geometry.wheel_angle(steering, side) / scale
            for side, scale in zip((LEFT, RIGHT), self._scales)
        ]
        velocities = [0.0, 0.0]
        for index, speed in enumerate(car.wheel_speeds):
            noise = self._gauss(0, settings.sim.speed_noise) if abs(speed) > 0.01 else 0.0
            self._slipped[index] += noise / settings.sim.rate
            scale = self._scales[2 + index] * settings.sim.speed_gain
            position = (car.rolled[index] + self._slipped[index]) / scale
            if ticks := settings.sim.encoder_ticks:
                position = round(position * ticks / math.tau) * math.tau / ticks
            positions.append(position)
            velocities.append((speed + noise) / scale)
        return tuple(positions), tuple(velocities)

    def gyro(self, car: Car) -> float:
        """Return the yaw rate as measured."""
        settings = self._settings
        return car.yaw_rate + self._gauss(settings.sim.gyro_bias, settings.sim.gyro_noise)


class Recorder:
    """Turns a Car's state into one message for each of TOPICS."""

    def __init__(self, settings: Settings, serialize: Serialize) -> None:
        self._instruments = Instruments(settings)
        self._joint_state = messages.joint_state_writer(serialize, self._instruments.names)
        self._imu = messages.imu_writer(serialize, settings.base_frame)
        self._odometry = messages.odometry_writer(serialize, settings)

    def __call__(self, car: Car, stamp: int) -> dict[str, bytes]:
        time = divmod(stamp, SECOND)
        positions, velocities = self._instruments.joints(car)
        acceleration = car.acceleration.real, car.acceleration.imag, GRAVITY
        return {
            'imu': self._imu(*time, self._instruments.gyro(car), *acceleration),
            'ground_truth': self._odometry(car.truth(stamp)),
            'joint_states': self._joint_state(*time, *positions, *velocities),
        }
