"""The simulated car's sensors, with their faults, as serialised messages."""

import math
import random
from collections.abc import Iterator, Sequence

from ..core import Settings
from ..core.units import GRAVITY, SECOND
from ..wire import messages
from ..wire.template import Serialize
from .car import Car
from .faults import Fault, Sample

TOPICS = {
    'joint_states': messages.JOINT_STATE,
    'imu': messages.IMU,
    'ground_truth': messages.ODOMETRY,
}


class Instruments:
    """Reads a Car's joints: those with some `keys`, or else the commanded ones.

    The same `sim.seed` gives the same noise.
    """

    def __init__(self, settings: Settings, keys: Sequence[str] = ()) -> None:
        self._mounts = [settings.mounts[key] for key in keys or settings.commanded_joints]
        self.names = tuple(mount.name for mount in self._mounts)
        self._geometry, self._sim = settings.geometry, (sim := settings.sim)
        self.fault = Fault(sim.fault, sim.fault_time, self._mounts, sim.encoder_ticks, sim.seed)
        self._angles = {m.name: m.angle_writer(self._geometry) for m in self._mounts if m.steers}
        self._gauss = random.Random(sim.seed).gauss
        self._slipped = dict.fromkeys(self.names, 0.0)

    def read(self, car: Car, stamp: int) -> list[Sample]:
        """Return what the sensors send at a moment. It is called `sim.rate` times a second."""
        sim, positions, velocities = self._sim, [], []
        gyro = car.yaw_rate + self._gauss(sim.gyro_bias, sim.gyro_noise)
        steering = (car.servo - sim.steering_offset) / sim.steering_gain
        steering += self._gauss(0, sim.steering_noise)
        curvature = self._geometry.curvature(steering)
        for mount in self._mounts:
            if mount.steers:
                positions.append(self._angles[mount.name](steering, curvature))
                velocities.append(0.0)
                continue
            rolled, speed = car.wheel(mount)
            noise = self._gauss(0, sim.speed_noise) if abs(speed) > 0.01 else 0.0
            self._slipped[mount.name] += noise / sim.rate
            scale = mount.scale * sim.speed_gain
            position = (rolled + self._slipped[mount.name]) / scale
            if ticks := sim.encoder_ticks:
                position = round(position * ticks / math.tau) * math.tau / ticks
            positions.append(position)
            velocities.append((speed + noise) / scale)
        return self.fault(Sample(stamp, positions, velocities, gyro))


class Recorder:
    """Turns a Car's state into messages on TOPICS."""

    def __init__(self, settings: Settings, serialize: Serialize) -> None:
        self._instruments = Instruments(settings)
        self._joint_state = messages.joint_state_writer(serialize, self._instruments.names)
        self._imu = messages.imu_writer(serialize, settings.base_frame)
        self._odometry = messages.odometry_writer(serialize, settings)

    def __call__(self, car: Car, stamp: int) -> Iterator[tuple[str, bytes]]:
        yield 'ground_truth', self._odometry(car.truth(stamp))
        acceleration = car.acceleration.real, car.acceleration.imag, GRAVITY
        for sample in self._instruments.read(car, stamp):
            time = divmod(sample.stamp, SECOND)
            yield 'imu', self._imu(*time, sample.gyro, *acceleration)
            yield 'joint_states', self._joint_state(*time, *sample.positions, *sample.velocities)
