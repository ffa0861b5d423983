"""simulator_node: a car to try things on, with ground truth."""

import math
from typing import Any

from ..core.config.groups import SIMULATOR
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
        self._read = cdr.joint_state_reader()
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
        geometry, mounts = self.settings.geometry, self.settings.mounts.values()
        angles, rates = dict(zip(names, positions)), dict(zip(names, velocities))
        steered = [m for m in mounts if m.steers and abs(angles.get(m.name, math.nan)) < 1.6]
        if steered:
            slope = sum(m.slope_reader(geometry)(angles[m.name]) for m in steered) / len(steered)
            right, left = geometry.steering_range
            self._steering = min(max(math.atan(slope), right), left)
        driven = [
            m
            for m in mounts
            if not m.steers and abs(rates.get(m.name, math.nan) * m.scale) < 2 * FASTEST
        ]
        units = [mount.rate(geometry.curvature(self._steering), 1.0) for mount in driven]
        if any(units):
            # The speed that best fits every wheel's.
            fit = sum(unit * rates[mount.name] for unit, mount in zip(units, driven))
            self._speed = fit / sum(unit * unit for unit in units)

    def _hear_handbrake(self, message: Any) -> None:
        self._handbrake = message.data

    def _step(self) -> None:
        before, self._before = self._before, (stamp := self.time.stamp())
        if before is not None and stamp > before:
            duration = min((stamp - before) / SECOND, _LONGEST_STEP)
            self._car.step(duration, self._speed, self._steering, self._handbrake)
            for topic, data in self._record(self._car, stamp):
                self._outputs[topic].send(data)
