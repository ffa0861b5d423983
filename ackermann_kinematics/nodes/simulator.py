"""simulator_node: a car to try things on, with ground truth."""

import math
from typing import Any

from ..core.config.groups import FRONT_WHEELS, REAR_WHEELS, SIMULATOR, STEERING_JOINTS
from ..core.units import FASTEST, SECOND
from ..sim.car import Car
from ..sim.instruments import TOPICS, Recorder
from ..wire import cdr, messages
from .base import OK, BaseNode, Health
from .clock import SimClock
from .serializing import serialize

_LONGEST_STEP = 1.0


class SimulatorNode(BaseNode):
    """Like a real motor driver, it keeps to its last command."""

    def __init__(self) -> None:
        super().__init__(SIMULATOR)
        self._car = Car(self.settings)
        self._record = Recorder(self.settings, serialize)
        self._read = cdr.JointStateReader()
        self._speed = self._steering = 0.0
        self._handbrake = False
        self._before: int | None = None
        self._outputs = {topic: self.output(kind, topic) for topic, kind in TOPICS.items()}
        self._commands = self.listen('joint_commands', {messages.JOINT_STATE: self._hear})
        self.listen('handbrake', {'std_msgs/msg/Bool': self._hear_handbrake}, raw=False)
        self.time.every(1 / self.settings.sim.rate, self._step)

    def health(self) -> Health:
        values: dict[str, object] = {'slide meter': f'{self._car.slide:.4f}'}
        if isinstance(self.time, SimClock) and self.time.input.silent:
            return OK, f'stale clock: {self.time.input.state}', values
        return OK, self._commands.state if self._commands.silent else 'running', values

    def _hear(self, data: bytes) -> None:
        _, names, positions, velocities = self._read(data)
        settings = self.settings
        geometry = settings.geometry

        def pair(keys: tuple[str, ...], values: tuple[float, ...], limit: float) -> list[float]:
            given = dict(zip(names, values))
            found = [
                given.get(settings.joint(k), math.nan) * settings.mounts[k].scale for k in keys
            ]
            return found if all(abs(value) < limit for value in found) else []

        if angles := pair(STEERING_JOINTS, positions, math.pi / 2):
            right, left = geometry.steering_range
            self._steering = min(max(geometry.steering_from_wheels(*angles), right), left)
        if speeds := pair(REAR_WHEELS, velocities, 2 * FASTEST):
            self._speed = sum(speeds) / 2
        elif speeds := pair(FRONT_WHEELS, velocities, 2 * FASTEST):
            self._speed = sum(speeds) / sum(geometry.wheels(self._steering, 1.0)[-2:])

    def _hear_handbrake(self, message: Any) -> None:
        self._handbrake = message.data

    def _step(self) -> None:
        before, self._before = self._before, (stamp := self.time.stamp())
        if before is not None and stamp > before:
            duration = min((stamp - before) / SECOND, _LONGEST_STEP)
            self._car.step(duration, self._speed, self._steering, self._handbrake)
            for topic, data in self._record(self._car, stamp):
                self._outputs[topic].send(data)
