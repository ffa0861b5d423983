"""Joins wheel, steering and gyro samples into intervals of motion, on their own stamps."""

import math
from collections.abc import Callable

from ..config.settings import Settings
from ..errors import Report, ignore
from ..model.interval import CENTRE, Interval
from ..units import CLOCK_JUMP, SECOND
from ..vehicle.geometry import LEFT, RIGHT
from .gyro import Gyro
from .joints import Joints
from .signal import Signal
from .travel import Axle, Channel, Wheel, resumes

_FASTEST_TURN = 100.0


class Sensors:
    """Takes feedback, and calls `on_interval` once for each sample of travel."""

    def __init__(
        self,
        settings: Settings,
        on_interval: Callable[[Interval], None],
        report: Report = ignore,
    ) -> None:
        self.joints = Joints(settings, report)
        self.steering = Signal()
        self.gyro = Gyro(settings.dimensions.wheelbase) if settings.calibration.use_imu else None
        self.axle: Axle | None = None
        """The source of the last interval."""
        self.stamp: int | None = None
        """The end of the last interval."""
        self.clock_jumps = 0
        self._on_interval, self._report = on_interval, report
        self._geometry = settings.geometry
        self._timeout = round(settings.sensing.feedback_timeout * SECOND)
        self._joints_steer = not settings.steering_input.topic
        self._joints_roll = not settings.speed_input.topic
        self._speed = Channel('drive', 'speed', 1.0, is_position=False)
        self._speed_axle = Axle([Wheel(self._speed, None, self._timeout, report)], CENTRE)
        self._left: int | None = None
        self._steered: tuple[object, object] = None, None

    def add_joints(
        self,
        stamp: int,
        names: tuple[str, ...],
        positions: tuple[float, ...] = (),
        velocities: tuple[float, ...] = (),
        stamped: bool = True,
    ) -> None:
        """Take a JointState's values. If it is not `stamped`, `stamp` is its time of arrival."""
        joints = self.joints
        if not joints.read(stamp, names, positions, velocities):
            return
        if self._joints_steer and (channels := joints.steering):
            first, last = channels[0], channels[-1]
            one, other = first.sample, last.sample
            if one and other and (one is not self._steered[0] or other is not self._steered[1]):
                self._steered = one, other
                angle = one[1] * first.scale
                if first is not last:
                    angle = self._geometry.steering_from_wheels(angle, other[1] * last.scale)
                elif first.key != 'steering':
                    side = LEFT if 'left' in first.key else RIGHT
                    angle = self._geometry.steering_from_wheel(angle, side)
                self.add_steering(stamp if stamped else None, angle)
        if self._joints_roll and joints.axle:
            self._roll(joints.axle, stamp)

    def add_speed(self, stamp: int, speed: float) -> None:
        """Take the rear axle's speed in m/s."""
        if not abs(speed) < self._speed.limit:
            self._report('bad reading', f'ignored a speed of {speed:g} m/s')
        elif self.stamp is None or not -CLOCK_JUMP <= stamp - self.stamp <= 0:
            self._speed.sample = stamp, speed
            self._roll(self._speed_axle, stamp)

    def add_steering(self, stamp: int | None, angle: float) -> None:
        """Take the centre angle in radians. With no stamp, the next speed sample uses it whole."""
        if -math.pi / 2 < angle < math.pi / 2:
            self.steering.add(stamp, angle)
        else:
            self._report('bad reading', f'ignored a steering angle of {angle:g} rad')

    def add_gyro(self, stamp: int | None, yaw_rate: float) -> None:
        """Take the rate about the car's z axis in rad/s. It counts only with `use_imu`."""
        if not abs(yaw_rate) < _FASTEST_TURN:
            self._report('bad reading', f'ignored a gyro rate of {yaw_rate:g} rad/s')
        elif self.gyro:
            self.gyro.signal.add(stamp, yaw_rate)

    def _roll(self, axle: Axle, stamp: int) -> None:
        start = self.stamp
        distance = axle.collect(start)
        if distance is None:
            return
        if self._left is not None:
            start, self._left = self._left if resumes(stamp, self._left) else start, None
        if start is not None and stamp < start - CLOCK_JUMP:
            self._left = start
            self.clock_jumps += 1
            self._report('clock jump', f'time went back by {(start - stamp) / SECOND:.1f} s')
        if start is None or stamp <= start or (stamp - start > self._timeout and not axle.counts):
            start, duration, speed = stamp, 0.0, axle.speed
        else:
            duration = (stamp - start) / SECOND
            speed = distance / duration
        self.axle = axle
        self.stamp = self.joints.counted_until = stamp
        steering = self.steering.mean(start, stamp)
        rate = unlearnt = share = 0.0
        if self.gyro:
            rate, unlearnt, share = self.gyro.interval(start, stamp, duration, speed * duration)
        self._on_interval(
            Interval(stamp, duration, speed, steering, axle.place, rate, unlearnt, share)
        )
        self.steering.age += duration
