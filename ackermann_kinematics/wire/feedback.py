"""Gives messages to the estimator. The node and bag replay both read through this."""

import struct
from collections.abc import Callable
from typing import Any

from ..core import Settings
from ..core.config.groups import Field, GearInput
from ..core.errors import Report
from ..core.sensing.mounting import Mounting, Vector
from ..core.sensing.sensors import Sensors
from . import cdr
from .fields import field_reader, gear_reader, stamp_of

COMPUTED = 'ackermann_computed'
"""The frame_id of the joint states that the odometry publishes, which are never feedback."""

_MARK = COMPUTED.encode()
_MARK_END = 16 + len(_MARK)


class Feedback:
    """`arrival` gives the time now, for samples with no stamp of their own."""

    def __init__(
        self, settings: Settings, sensors: Sensors, arrival: Callable[[], int], report: Report
    ) -> None:
        self._settings, self._sensors = settings, sensors
        self._arrival, self._report = arrival, report
        self._read_joints = cdr.joint_state_reader()
        self._mounting = Mounting()
        self._imu_frame: bytes | None = None
        self._up: Vector | None = None

    @staticmethod
    def field_topics(settings: Settings) -> dict[str, list[str]]:
        """Map each `*_input.topic` to its quantities. Travel is last, so that it sees the rest."""
        topics: dict[str, list[str]] = {}
        for quantity, source in _inputs(settings).items():
            if source.topic:
                topics.setdefault(source.topic, []).append(quantity)
        return topics

    @staticmethod
    def needs_joints(settings: Settings) -> bool:
        """Return whether travel or steering may come from JointState."""
        return not (Feedback.travels_by_field(settings) and settings.steering_input.topic)

    @staticmethod
    def travels_by_field(settings: Settings) -> bool:
        """Return whether travel comes from a `*_input`, and not from the joints."""
        return bool(settings.speed_input.topic or settings.distance_input.topic)

    def joint_state(self, data: bytes) -> None:
        """Take a serialised JointState."""
        if data[16:_MARK_END] == _MARK:
            return
        try:
            stamp, names, positions, velocities = self._read_joints(data)
        except (struct.error, IndexError) as error:
            self._report('bad message', f'ignored a JointState: {error}')
            return
        self._sensors.add_joints(
            stamp or self._arrival(), names, positions, velocities, stamp != 0
        )

    def imu(self, data: bytes) -> None:
        """Take a serialised Imu, unless `yaw_rate_input` gives the gyro."""
        if self._settings.yaw_rate_input.topic:
            return
        try:
            stamp, frame, _ = cdr.read_header(data)
            x, y, z, variance = cdr.read_angular_velocity(data)
        except (struct.error, IndexError) as error:
            self._report('bad message', f'ignored an Imu: {error}')
            return
        if variance == -1:
            self._report(
                'no gyro', 'the gyro is unused: its Imu marks the angular velocity absent'
            )
            return
        if frame != self._imu_frame:
            self._imu_frame, self._up = frame, self._find_up(frame.decode(errors='replace'))
        if up := self._up:
            self._sensors.add_gyro(stamp or None, x * up[0] + y * up[1] + z * up[2])
        else:
            self._report(
                'imu mounting',
                f'the gyro is unused: no static transform joins {frame.decode(errors="replace")} '
                f'to {self._settings.base_frame}; publish one, or set imu_up_axis',
            )

    def static_transforms(self, message: Any) -> None:
        """Take a decoded TFMessage from tf_static."""
        for link in message.transforms:
            q = link.transform.rotation
            self._mounting.add(link.header.frame_id, link.child_frame_id, (q.x, q.y, q.z, q.w))
        self._imu_frame = None

    def fields(self, quantities: list[str]) -> Callable[[Any], None]:
        """Return a taker of decoded messages. It raises AckermannError for a wrong field."""
        takers = [self._taker(quantity) for quantity in quantities]

        def take(message: Any) -> None:
            stamp = stamp_of(message)
            for taker in takers:
                taker(stamp, message)

        return take

    def _taker(self, quantity: str) -> Callable[[int | None, Any], None]:
        source, sensors = _inputs(self._settings)[quantity], self._sensors
        parameter = f'{source.prefix}field'
        if isinstance(source, GearInput):
            is_reverse = gear_reader(parameter, source.field, source.reverse)
            return lambda stamp, message: sensors.add_gear(is_reverse(message))
        read, zero, scale = field_reader(parameter, source.field), source.zero, source.scale
        if quantity in ('speed', 'distance'):
            travel = sensors.add_speed if quantity == 'speed' else sensors.add_distance
            return lambda stamp, m: travel(stamp or self._arrival(), (read(m) - zero) * scale)
        add = sensors.add_steering if quantity == 'steering' else sensors.add_gyro
        return lambda stamp, message: add(stamp, (read(message) - zero) * scale)

    def _find_up(self, frame: str) -> Vector | None:
        if axis := self._settings.sensing.imu_up_axis:
            x, y, z = ((axis[-1] == name) * (-1.0 if '-' in axis else 1.0) for name in 'xyz')
            return x, y, z
        return self._mounting.up(self._settings.base_frame, frame)


def _inputs(settings: Settings) -> dict[str, Field | GearInput]:
    return {
        'gear': settings.gear_input,
        'steering': settings.steering_input,
        'yaw rate': settings.yaw_rate_input,
        'speed': settings.speed_input,
        'distance': settings.distance_input,
    }
