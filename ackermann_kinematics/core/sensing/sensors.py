"""The sensing pipeline: message → timeline → trackers → cross-check → interval."""

import math
from collections.abc import Callable, Sequence
from operator import index
from typing import Any

from ..config.mounts import Mount
from ..config.settings import Settings
from ..errors import AckermannError, Report, ignore
from ..model.interval import NO_GYRO, Interval
from ..model.response import Response
from ..units import SECOND
from ..vehicle.geometry import Axle
from .checking.cross_check import BEAT, CrossCheck
from .choice import Choice, choose
from .joints import Joints, Sample
from .timeline import Stream, Timeline
from .trackers.angle import Angle
from .trackers.base import NEVER, Rolling, Tracker
from .trackers.counter import Counter
from .trackers.gyro import Gyro
from .trackers.signal import Signal
from .trackers.speed import Speed

_GAP = 0.15
"""Seconds beyond a few usual intervals that make one a gap."""

_STEERING_GRACE = 2.0


class Sensors:
    """Takes feedback, and calls `on_interval` once for each sample of travel.

    `on_hearing` is called a few times a second, after an interval. Its list is empty, unless a
    sensor has just been left out: then it has the last few hearings as they should have been.
    """

    def __init__(
        self,
        settings: Settings,
        on_interval: Callable[[Interval], None],
        report: Report = ignore,
        on_hearing: Callable[[Sequence[Interval]], None] = lambda revised: None,
    ) -> None:
        self.timeline = Timeline(report)
        self.joints = Joints(settings, self.timeline, self._take_joints, report)
        self.gyro = Gyro(settings.geometry.wheelbase, settings.calibration.gyro_bias, report)
        self.check = CrossCheck(Response(settings.geometry, settings.calibration), report)
        self.choice = Choice()
        self.stamp: int | None = None
        """The end of the last interval."""
        self._steering_age = math.inf
        self._on_interval, self._on_hearing, self._report = on_interval, on_hearing, report
        self._timeout = round(settings.sensing.feedback_timeout * SECOND)
        middle, geometry = Axle(0.0, 0.0, 0.0), settings.geometry
        body = Mount('the speed', False, middle, 0, 1.0)
        self._speed = Speed('the speed', body, self._timeout, report)
        self._distance = Counter('the distance', body, report, angular=False)
        centre = Mount('the steering', True, Axle(geometry.lever, 0.0, 0.0), 0, 1.0)
        self._angle = Angle('the steering', centre, geometry, report)
        self._speeds = Stream(self.timeline, self._take_speed)
        self._distances = Stream(self.timeline, self._take_distance)
        self._steering = Signal()
        self._wheels: list[Rolling] = []
        self._marks: dict[Rolling, tuple[float, int]] = {}
        self._awaited: list[tuple[Tracker, int, bool]] = []
        self._time = self._due = NEVER
        self._usual = self._driven = self._direction = 0.0
        self.configure(settings)
        self._choose()

    def configure(self, settings: Settings) -> None:
        """Take new calibration terms."""
        self._settings = settings
        self.check.response = Response(settings.geometry, settings.calibration)
        self._use_gyro = settings.calibration.use_imu
        self.gyro.bias.assumed = settings.calibration.gyro_bias
        self._chosen_among: tuple[set[Tracker], bool] | None = None

    def add_joints(
        self,
        stamp: int,
        names: Sequence[str],
        positions: Sequence[float] = (),
        velocities: Sequence[float] = (),
        stamped: bool = True,
    ) -> None:
        """Take a JointState's values. If it is not `stamped`, `stamp` is its time of arrival."""
        if type(stamp) is not int:
            stamp = _nanoseconds(stamp)
        joints, key = self.joints, (tuple(names), len(positions), len(velocities))
        if not (layout := joints.layouts.get(key)):
            if key in joints.layouts or not (layout := joints.learn(*key)):
                return
            self._await()
        publisher = layout.publisher
        sample = layout, tuple(positions), tuple(velocities), stamped
        if publisher.stream:
            publisher.stream.add(stamp, sample)
        else:
            self.timeline.waiting.append((stamp if stamped else None, self._take_angles, sample))

    def add_speed(self, stamp: int, speed: float) -> None:
        """Take the car's speed in m/s."""
        self._speeds.add(_nanoseconds(stamp), speed)

    def add_distance(self, stamp: int, distance: float) -> None:
        """Take a count of the car's travel in metres. It may start anywhere, and may wrap."""
        self._distances.add(_nanoseconds(stamp), distance)

    def add_gear(self, reverse: bool) -> None:
        """Take the direction for travel that has no sign of its own. It holds until the next."""
        self._direction = -1.0 if reverse else 1.0

    def add_steering(self, stamp: int | None, angle: float) -> None:
        """Take the centre angle in radians. With no stamp, the next travel uses it whole."""
        placed = None if stamp is None else _nanoseconds(stamp)
        self.timeline.waiting.append((placed, self._take_steering, angle))

    def add_gyro(self, stamp: int | None, yaw_rate: float) -> None:
        """Take the rate about the car's z axis in rad/s. It counts only with `use_imu`."""
        if self._use_gyro:
            placed = stamp if stamp is None or type(stamp) is int else _nanoseconds(stamp)
            self.timeline.waiting.append((placed, self.gyro.add, yaw_rate))

    def _take_joints(self, time: int, stamp: int, sample: Sample) -> None:
        layout, positions, velocities, stamped = sample
        if layout.publisher.is_blank(positions) and stamp >= (self.stamp or 0):
            return
        layout.feed(time, positions, velocities)
        if self._joints_awaited:
            self._notice()
        if layout.angles:
            self._steer(time if stamped else None, time)
        self._roll(time, stamp)

    def _take_angles(self, time: int | None, sample: Sample) -> None:
        heard = self._heard_at(time)
        sample[0].feed(heard, *sample[1:3])
        self._notice()
        self._steer(time, heard)

    def _take_steering(self, time: int | None, angle: float) -> None:
        self._angle.add(heard := self._heard_at(time), angle)
        self._notice()
        self._steer(time, heard)

    def _take_speed(self, time: int, stamp: int, speed: float) -> None:
        self._speed.add(time, speed)
        self._notice()
        self._roll(time, stamp)

    def _take_distance(self, time: int, stamp: int, distance: float) -> None:
        self._distance.add(time, distance)
        self._notice()
        self._roll(time, stamp)

    def _heard_at(self, time: int | None) -> int:
        return self.timeline.now or 0 if time is None else time

    def _notice(self) -> None:
        """Choose again as soon as a sensor first speaks or moves, which may make it the best."""
        for tracker, moved, silent in self._awaited:
            if tracker.moved != moved or (silent and tracker.samples):
                return self._choose()
        return None

    def _steer(self, time: int | None, heard: int) -> None:
        angles = self.choice.angles
        if angles and (angles[0].time >= heard or angles[-1].time >= heard):
            slope = 0.0
            for angle in angles:
                slope += angle.slope
            self._steering.add(time, math.atan(slope / len(angles)))
            self._steering_age = 0.0

    def _roll(self, time: int, stamp: int) -> None:
        """Close an interval, once each wheel in use has a new reading."""
        choice, start, marks = self.choice, self._time, self._marks
        distance, irregular, restarted, wheels = 0.0, False, start == NEVER, choice.wheels
        for wheel in wheels:
            if wheel.time <= start:
                if time >= self._due:
                    self._due = time + BEAT
                    self._choose()
                return
            distance += wheel.total - marks[wheel][0]
            if wheel.irregular > start:
                irregular = True
        if not wheels or time <= start:
            return
        duration = (time - start) * 1e-9
        gap = duration > _GAP and duration > _GAP + 2.5 * self._usual > _GAP
        if gap or not self._usual:
            restarted = restarted or any(
                isinstance(w, Speed) and w.started > start for w in wheels
            )
        # A clock and a counter that both go back are a new run, with no travel between.
        if restarted or (irregular and stamp < (self.stamp or 0)):
            start, duration, speed = time, 0.0, sum(w.speed for w in wheels) / len(wheels)
        else:
            speed = distance / len(wheels) / duration
            usual = self._usual or duration
            longest = 4 * usual + _GAP
            self._usual = usual + ((duration if duration < longest else longest) - usual) * 0.1
        if self._direction:
            speed = self._direction * abs(speed)
        steering, gyro, wheel_turn = self._steering.mean(start, time), NO_GYRO, 0.0
        if self._use_gyro:
            gyro = self.gyro.interval(start, time, speed * duration, steering, gap)
        # Two counters have missed nothing of a turn that was made during a gap.
        counted = (
            gap and self.check.differential and all(isinstance(w, Counter) for w in choice.pair)
        )
        blind = choice.blind or (counted and bool(choice.pair))
        if blind and choice.pair and duration:
            left, right = (w.total - marks[w][0] for w in choice.pair)
            wheel_turn = (right - left) / (2 * choice.pair[0].mount.axle.half * duration)
        for wheel in self._wheels:
            marks[wheel] = wheel.total, wheel.time
        self._time, self.stamp = time, stamp
        values = (
            stamp, duration, speed, steering, choice.place, gyro if choice.gyro else NO_GYRO,
            blind, wheel_turn, irregular or gap,
        )  # fmt: skip
        self._on_interval(tuple.__new__(Interval, values))
        self._steering_age += duration
        if time >= self._due:
            self._review(time)

    def _review(self, time: int) -> None:
        self._due, fresh = time + BEAT, self._fresh(angles := self._angles())
        angles = [angle for angle in angles if angle in fresh]
        wheels = [wheel for wheel in self._wheels if wheel in fresh]
        gyro = self.gyro if self.gyro in fresh else None
        verdicts = len(self.check.left_out)
        heard = self.check.hear(time, angles, wheels, gyro, self.choice)
        if (
            (fresh, self.check.differential) != self._chosen_among
            or verdicts
            or self.check.left_out
        ):
            self._choose()
        if heard:
            self._on_hearing(self.check.revise(self.choice))
        if not (self.choice.angles or gyro) and self.advice and any(w.moved for w in wheels):
            self._driven += BEAT / SECOND
            if _STEERING_GRACE <= self._driven < _STEERING_GRACE + BEAT / SECOND:
                self._report(
                    'no steering', f'the car moves with no steering feedback{self.advice}'
                )

    @property
    def steering_stale(self) -> bool:
        """Whether steering feedback has never come, or has stopped."""
        return self._steering_age * SECOND > self._timeout

    @property
    def advice(self) -> str:
        """What to do about the joints that are heard but not known, if there are any."""
        names = ', '.join(self.joints.unknown_names)
        return names and f'; set joints.* if one of these is meant: {names}'

    def _angles(self) -> list[Angle]:
        return self.joints.angles + [self._angle] * bool(self._angle.samples)

    def _fresh(self, angles: list[Angle]) -> set[Tracker]:
        now = self.timeline.now or 0
        # Waiting for a silent wheel holds up the pose, so another takes over sooner.
        patience = min(self._timeout, round((2 * _GAP + 5 * self._usual) * SECOND))
        fresh: set[Tracker] = {w for w in self._wheels if now - w.time <= patience}
        fresh.update(angle for angle in angles if now - angle.time <= self._timeout)
        return fresh | {self.gyro} if self._use_gyro and self.gyro.age <= 1 else fresh

    def _choose(self) -> None:
        marks, before = self._marks, self.choice
        self._wheels = self.joints.wheels + [w for w in (self._speed, self._distance) if w.samples]
        fresh = self._fresh(angles := self._angles())
        self._chosen_among = fresh, self.check.differential
        self.choice = choose(
            self._settings,
            angles,
            self._wheels,
            self.gyro if self._use_gyro else None,
            fresh=fresh,
            left_out=self.check.left_out,
            differential=self.check.differential,
            current=before,
        )
        self._marks = {}
        for wheel in self._wheels:
            total, time = marks.get(wheel, (wheel.total, wheel.time))
            if wheel not in before.wheels and 0 < self._time - time < self._timeout:
                # Others have counted up to the last interval, which ended after this reading.
                rate = wheel.speed * 1e-9
                if wheel.time > time:
                    rate = (wheel.total - total) / (wheel.time - time)
                total, time = total + rate * (self._time - time), self._time
            self._marks[wheel] = total, time
        self._await()

    def _await(self) -> None:
        trackers = *self.joints.trackers, self._speed, self._distance, self._angle
        self._awaited = [(t, t.moved, not t.samples) for t in trackers if t.moved < 2]
        self._joints_awaited = any(t.moved < 2 for t in self.joints.trackers)


def _nanoseconds(stamp: Any) -> int:
    try:
        return index(stamp)
    except TypeError:
        raise AckermannError(
            f'a stamp must be a whole number of nanoseconds, not {stamp!r}; '
            'for seconds, give round(seconds * 1e9)'
        ) from None
