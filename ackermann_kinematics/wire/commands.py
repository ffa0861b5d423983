"""Writes a speed and a steering angle as the messages of each choice in `outputs`."""

import math
from collections.abc import Callable, Sequence

from ..core import Settings
from ..core.config.groups import FieldOutput
from ..core.units import SECOND
from . import messages
from .template import Fields, Serialize, template

Connect = Callable[[str, str], Callable[[bytes], None]]
"""Takes a type name and a topic, and returns what publishes bytes there."""

AnyWriter = Callable[[str, Sequence[FieldOutput]], Callable[[int, Sequence[float]], bytes]]
"""Takes a type name and outputs into it, and returns a writer of a stamp and their SI values."""

Numbers = list[float]
Send = Callable[[int, float, float, Numbers | None, Numbers], None]
"""Takes a stamp, the speed, the centre angle, the joints' angles if any, and the wheels' rad/s."""


class CommandWriter:
    """Publishes on every chosen output."""

    def __init__(
        self, settings: Settings, serialize: Serialize, any_writer: AnyWriter, connect: Connect
    ) -> None:
        self._geometry = settings.geometry
        self._settings, self._serialize = settings, serialize
        self._any_writer, self._connect = any_writer, connect
        mounts = [settings.mounts[key] for key in settings.commanded_joints]
        self._steering = [mount.name for mount in mounts if mount.steers]
        self._wheels = [mount.name for mount in mounts if not mount.steers]
        self._angles = [mount.angle_writer(self._geometry) for mount in mounts if mount.steers]
        self._rates = [mount.rate for mount in mounts if not mount.steers]
        self._senders: list[Send] = [
            getattr(self, f'_{name}')() for name in settings.commands.outputs
        ]

    def write(self, stamp: int, speed: float, steering: float | None) -> None:
        """With no `steering`, joints get no target, and a message that needs one says 0."""
        centre = steering or 0.0
        curvature = self._geometry.curvature(centre)
        angles = None if steering is None else [angle(centre, curvature) for angle in self._angles]
        rates = [rate(curvature, speed) for rate in self._rates]
        for send in self._senders:
            send(stamp, speed, centre, angles, rates)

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
            write(speed, speed * self._geometry.curvature(steering))
        )

    def _twist_stamped(self) -> Send:
        def body(speed: float, yaw_rate: float) -> Fields:
            return {'twist': _twist_fields(speed, yaw_rate)}

        send = self._stamped(messages.TWIST_STAMPED, 'limited_cmd_vel', body, 'd')
        return lambda stamp, speed, steering, *_: send(
            stamp, speed, speed * self._geometry.curvature(steering)
        )

    def _ros2_control(self) -> Send:
        steer = self._connect(messages.FLOATS, 'steering_controller/commands')
        roll = self._connect(messages.FLOATS, 'wheel_controller/commands')
        write_angles, write_rates = (
            template(
                self._serialize,
                messages.FLOATS,
                lambda *data: {'data': list(data)},
                'd' * len(names),
            )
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
            for publish, value in zip(publishers, rates + (angles or [])):
                publish(write(value))

        return send

    def _fields(self) -> Send:
        speed_output, routes = self._settings.speed_output, []
        outputs = [
            output for output in (self._settings.steering_output, speed_output) if output.topic
        ]
        for topic in dict.fromkeys(output.topic for output in outputs):
            own = [output for output in outputs if output.topic == topic]
            write = self._any_writer(own[0].type, own)
            speeds = [output is speed_output for output in own]
            routes.append((self._connect(own[0].type, topic), write, speeds))

        def send(
            stamp: int, speed: float, steering: float, angles: Numbers | None, _: Numbers
        ) -> None:
            for publish, write, speeds in routes:
                if angles is not None or any(speeds):
                    publish(write(stamp, [speed if is_speed else steering for is_speed in speeds]))

        return send


def _twist_fields(speed: float, yaw_rate: float) -> Fields:
    return {'linear': {'x': speed}, 'angular': {'z': yaw_rate}}
