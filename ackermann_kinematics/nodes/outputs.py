"""The command node's outputs: one writer for each choice in `outputs`."""

import math
from collections.abc import Callable
from typing import Any

from ..core import Limiter
from ..core.config.groups import FRONT_WHEELS, REAR_WHEELS, STEERING_JOINTS
from ..core.units import SECOND
from ..wire import messages
from ..wire.template import Fields, template
from .base import BaseNode, sender, serialize

_ARRAY = 'std_msgs/msg/Float64MultiArray'
_NO_ANGLES = math.nan, math.nan

Numbers = tuple[float, ...]
Send = Callable[[int, Limiter, Numbers | None, Numbers], None]
"""Takes a stamp, the limiter, the steering joints' angles if any, and the wheels' rad/s."""


class Outputs:
    """Publishes a limiter's state on every chosen output."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self.publishers: list[Any] = []
        settings = node.settings
        self._steering = [settings.joint(key) for key in STEERING_JOINTS]
        self._signs = [settings.joint_scale(key) for key in STEERING_JOINTS]
        keys = settings.driven_wheels
        self._wheels = [settings.joint(key) for key in keys]
        # This is the order of the fields of Wheels.
        order = (*STEERING_JOINTS, *REAR_WHEELS, *FRONT_WHEELS)
        self._drives = [(order.index(key), settings.joint_scale(key)) for key in keys]
        makers = {
            'joint_state': self._joint_state,
            'drive': self._drive,
            'ros2_control': self._ros2_control,
            'gazebo': self._gazebo,
        }
        self._senders = [makers[name]() for name in settings.commands.outputs]

    def publish(self, stamp: int, limiter: Limiter) -> None:
        """Send the limiter's speed and steering."""
        wheels = self._node.settings.geometry.wheels(limiter.steering, limiter.speed)
        left, right = self._signs
        angles = (wheels[0] * left, wheels[1] * right) if limiter.steered else None
        rates = tuple([wheels[index] / scale for index, scale in self._drives])
        for send in self._senders:
            send(stamp, limiter, angles, rates)

    def _sender(self, type_name: str, topic: str) -> Callable[[bytes], None]:
        # With more than one message kept, a driver could be resent a command that is out of date.
        self.publishers.append(self._node.output(type_name, topic, depth=1))
        return sender(self.publishers[-1])

    def _joint_state(self) -> Send:
        publish = self._sender(messages.JOINT_STATE, 'joint_commands')
        write = messages.joint_state_writer(serialize, self._steering + self._wheels)
        padding = (math.nan,) * (len(self._wheels) + len(self._steering))

        def send(stamp: int, limiter: Limiter, angles: Numbers | None, rates: Numbers) -> None:
            publish(write(*divmod(stamp, SECOND), *(angles or _NO_ANGLES), *padding, *rates))

        return send

    def _drive(self) -> Send:
        def fields(seconds: int, nanoseconds: int, steering: float, speed: float) -> Fields:
            return {
                'header': messages.header(seconds, nanoseconds, frame),
                'drive': {'steering_angle': steering, 'speed': speed},
            }

        frame = self._node.settings.base_frame
        publish = self._sender(messages.DRIVE, 'limited_cmd')
        write = template(serialize, messages.DRIVE, fields, 'iIff')

        def send(stamp: int, limiter: Limiter, angles: Numbers | None, rates: Numbers) -> None:
            publish(write(*divmod(stamp, SECOND), limiter.steering, limiter.speed))

        return send

    def _ros2_control(self) -> Send:
        steer = self._sender(_ARRAY, 'steering_controller/commands')
        roll = self._sender(_ARRAY, 'wheel_controller/commands')
        write_angles, write_rates = (
            template(serialize, _ARRAY, lambda *data: {'data': list(data)}, 'd' * len(names))
            for names in (self._steering, self._wheels)
        )

        def send(stamp: int, limiter: Limiter, angles: Numbers | None, rates: Numbers) -> None:
            if angles:
                steer(write_angles(*angles))
            roll(write_rates(*rates))

        return send

    def _gazebo(self) -> Send:
        write = messages.float_writer(serialize)
        publishers = [
            self._sender(messages.FLOAT, messages.command_topic(name))
            for name in self._wheels + self._steering
        ]

        def send(stamp: int, limiter: Limiter, angles: Numbers | None, rates: Numbers) -> None:
            for publish, value in zip(publishers, rates + (angles or ())):
                publish(write(value))

        return send
