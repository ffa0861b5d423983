"""Gives messages to the estimator. The node and bag replay both read through this."""

import struct
from collections.abc import Callable
from typing import Any

from ..core import Settings
from ..core.errors import Report
from ..core.sensing.mounting import Mounting, Vector
from ..core.sensing.sensors import Sensors
from . import cdr
from .fields import field_reader, stamp_of


class Feedback:
    """`arrival` gives the time now, for samples with no stamp of their own."""

    def __init__(
        self, settings: Settings, sensors: Sensors, arrival: Callable[[], int], report: Report
    ) -> None:
        self._settings, self._sensors = settings, sensors
        self._arrival, self._report = arrival, report
        self._read_joints = cdr.JointStateReader()
        self._mounting = Mounting()
        self._imu_frame: bytes | None = None
        self._up: Vector | None = None

    @staticmethod
    def field_topics(settings: Settings) -> dict[str, list[str]]:
        """Map each `*_input.topic` to its quantities, steering first so that the speed sees it."""
        topics: dict[str, list[str]] = {}
        for quantity in ('steering', 'speed'):
            if topic := settings[f'{quantity}_input.topic']:
                topics.setdefault(topic, []).append(quantity)
        return topics

    @staticmethod
    def needs_joints(settings: Settings) -> bool:
        """Return whether speed or steering comes from JointState."""
        return not (settings.speed_input.topic and settings.steering_input.topic)

    def joint_state(self, data: bytes) -> None:
        """Take a serialised JointState."""
        try:
            stamp, names, positions, velocities = self._read_joints(data)
        except (struct.error, IndexError) as error:
            self._report('bad message', f'ignored a JointState: {error}')
            return
        self._sensors.add_joints(
            stamp or self._arrival(), names, positions, velocities, stamp != 0
        )

    def imu(self, data: bytes) -> None:
        """Take a serialised Imu."""
        try:
            stamp, frame, _ = cdr.read_header(data)
            x, y, z = cdr.read_angular_velocity(data)
        except (struct.error, IndexError) as error:
            self._report('bad message', f'ignored an Imu: {error}')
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
        settings, sensors = self._settings, self._sensors
        readers = [
            (
                quantity == 'speed',
                field_reader(f'{quantity}_input.field', settings[f'{quantity}_input.field']),
                settings[f'{quantity}_input.zero'],
                settings[f'{quantity}_input.scale'],
            )
            for quantity in quantities
        ]

        def take(message: Any) -> None:
            stamp = stamp_of(message)
            for is_speed, read, zero, scale in readers:
                value = (read(message) - zero) * scale
                if is_speed:
                    sensors.add_speed(stamp or self._arrival(), value)
                else:
                    sensors.add_steering(stamp, value)

        return take

    def _find_up(self, frame: str) -> Vector | None:
        if axis := self._settings.sensing.imu_up_axis:
            x, y, z = ((axis[-1] == name) * (-1.0 if '-' in axis else 1.0) for name in 'xyz')
            return x, y, z
        return self._mounting.up(self._settings.base_frame, frame)
