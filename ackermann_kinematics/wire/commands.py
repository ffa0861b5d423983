"""Writes a speed and a steering angle as the messages of each choice in `outputs`."""

import math
from collections.abc import Callable

from ..core import Settings
from ..core.config.groups import FRONT_WHEELS, REAR_WHEELS, STEERING_JOINTS
from ..core.units import SECOND
from . import messages
from .template import Fields, Serialize, template

_ARRAY = 'std_msgs/msg/Float64MultiArray'

Connect = Callable[[str, str], Callable[[bytes], None]]
"""Takes a type name and a topic, and returns what publishes bytes there."""

Numbers = tuple[float, ...]
Send = Callable[[int, float, float, Numbers | None, Numbers], None]
"""Takes a stamp, the speed, the centre angle, the joints' angles if any, and the wheels' rad/s."""


class CommandWriter:
    """Call it to publish on every chosen output. `geometry` may be replaced as limits change."""

    def __init__(self, settings: Settings, serialize: Serialize, connect: Connect) -> None:
        self.geometry = settings.geometry
        self._settings, self._serialize, self._connect = settings, serialize, connect
        self._steering = [settings.joint(key) for key in STEERING_JOINTS]
        self._signs = [settings.mounts[key].scale for key in STEERING_JOINTS]
        keys = [k for k in settings.commanded_joints if k.endswith('wheel')]
        self._wheels = [settings.joint(key) for key in keys]
        # This is the order of the fields of Wheels.
        order = (*STEERING_JOINTS, *REAR_WHEELS, *FRONT_WHEELS)
        self._drives = [(order.index(key), settings.mounts[key].scale) for key in keys]
        self._senders: list[Send] = [
            getattr(self, f'_{name}')() for name in settings.commands.outputs
        ]

    def __call__(self, stamp: int, speed: float, steering: float | None) -> None:
        """With no `steering`, joints get no target, and a message that needs one says 0."""
        wheels = self.geometry.wheels(steering or 0.0, speed)
        left, right = self._signs
        angles = None if steering is None else (wheels[0] * left, wheels[1] * right)
        rates = tuple([wheels[index] / scale for index, scale in self._drives])
        for send in self._senders:
            send(stamp, speed, steering or 0.0, angles, rates)

    def _joint_state(self) -> Send:
        publish = self._connect(messages.JOINT_STATE, 'joint_commands')
        write = messages.joint_state_writer(self._serialize, self._steering + self._wheels)
        no_angles = (math.nan,) * len(self._steering)
        padding = (math.nan,) * len(self._wheels) + no_angles
        return lambda stamp, speed, steering, angles, rates: publish(
            write(*divmod(stamp, SECOND), *(angles or no_angles), *padding, *rates)
        )

    def _stamped(
        self, type_name: str, topic: str, body: Callable[[float, float], Fields], code: str
    ) -> Callable[[int, float, float], None]:
        def fields(seconds: int, nanoseconds: int, one: float, other: float) -> Fields:
            top = messages.header(seconds, nanoseconds, self._settings.base_frame)
            return {'header': top, **body(one, other)}

        publish = self._connect(type_name, topic)
        write = template(self._serialize, type_name, fields, f'iI{code}{code}')
        return lambda stamp, one, other: publish(write(*divmod(stamp, SECOND), one, other))

    def _drive(self) -> Send:
        def body(speed: float, steering: float) -> Fields:
            return {'drive': {'steering_angle': steering, 'speed': speed}}

        send = self._stamped(messages.DRIVE, 'limited_cmd', body, 'f')
        return lambda stamp, speed, steering, *_: send(stamp, speed, steering)

    def _twist(self) -> Send:
        publish = self._connect(messages.TWIST, 'limited_cmd_vel')
        write = template(self._serialize, messages.TWIST, _twist_fields, 'dd')
        return lambda stamp, speed, steering, *_: publish(
            write(speed, speed * self.geometry.curvature(steering))
        )

    def _twist_stamped(self) -> Send:
        def body(speed: float, yaw_rate: float) -> Fields:
            return {'twist': _twist_fields(speed, yaw_rate)}

        send = self._stamped(messages.TWIST_STAMPED, 'limited_cmd_vel', body, 'd')
        return lambda stamp, speed, steering, *_: send(
            stamp, speed, speed * self.geometry.curvature(steering)
        )

    def _ros2_control(self) -> Send:
        steer = self._connect(_ARRAY, 'steering_controller/commands')
        roll = self._connect(_ARRAY, 'wheel_controller/commands')
        write_angles, write_rates = (
            template(self._serialize, _ARRAY, lambda *data: {'data': list(data)}, 'd' * len(names))
            for names in (self._steering, self._wheels)
        )

        def send(_: int, __: float, ___: float, angles: Numbers | None, rates: Numbers) -> None:
            if angles:
                steer(write_angles(*angles))
            roll(write_rates(*rates))

        return send

    def _gazebo(self) -> Send:
        write = messages.float_writer(self._serialize)
        publishers = [
            self._connect(messages.FLOAT, messages.command_topic(name))
            for name in self._wheels + self._steering
        ]

        def send(_: int, __: float, ___: float, angles: Numbers | None, rates: Numbers) -> None:
            for publish, value in zip(publishers, rates + (angles or ())):
                publish(write(value))

        return send


def _twist_fields(speed: float, yaw_rate: float) -> Fields:
    return {'linear': {'x': speed}, 'angular': {'z': yaw_rate}}
