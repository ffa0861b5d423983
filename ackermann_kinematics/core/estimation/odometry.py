"""Dead reckoning of `base_frame`, for the node and for bag replay alike."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from ..config.groups import FIXED, ODOMETRY, READERS
from ..config.settings import Settings
from ..errors import AckermannError, Report, ignore
from ..model.interval import Interval
from ..model.motion import MotionModel
from ..sensing.sensors import Sensors
from ..units import SECOND
from ..vehicle.pose import Pose, chord
from .doubt import FIRST_SPAN, Doubt
from .revision import Revision
from .twist import Twist
from .uncertainty import Covariance

Detail = Literal['pose', 'twist', 'covariance']
"""How much an estimate holds. Each includes those before it."""

_FURTHEST = 1e12


class Estimate(NamedTuple):
    """The pose at `stamp`, and the velocities in the body frame."""

    stamp: int
    x: float
    y: float
    yaw: float
    speed: float
    lateral_speed: float
    yaw_rate: float
    slip_angle: float
    covariance: Covariance
    twist_variances: tuple[float, float, float]


class Odometry:
    """Give feedback to `sensors`. `on_estimate` hears each pose, up to `max_publish_rate`.

    With `restart_with_clock`, time going back returns the pose to the origin. With less
    `detail`, estimates cost less, and carry zeros for what is left out.
    """

    def __init__(
        self,
        settings: Settings,
        on_estimate: Callable[[Estimate], None] = lambda estimate: None,
        report: Report = ignore,
        *,
        restart_with_clock: bool = False,
        detail: Detail = 'covariance',
    ) -> None:
        self.sensors = Sensors(settings, self._integrate, report, self._hear)
        self._twist = Twist(settings.geometry.lever)
        self.estimate: Estimate | None = None
        """The last one given to `on_estimate`."""
        self.curvature = 0.0
        """What the steering predicts now, in 1/m."""
        self._settings, self._on_estimate = settings, on_estimate
        self._restart_with_clock = restart_with_clock
        self._with_twist, self._with_covariance = detail != 'pose', detail == 'covariance'
        self._model = MotionModel(settings.geometry, settings.calibration)
        self._offset = settings.dimensions.base_offset - settings.geometry.pivot
        self._period = round(SECOND / settings.sensing.max_publish_rate)
        self._due = self._restarts = 0
        self._irregular = False
        self._span = self._forward = self._sideways = self._turn = 0.0
        self.set_pose()

    @property
    def pose(self) -> Pose:
        """The pose after every sample so far, with the yaw between -pi and pi."""
        position = self._position + self._revision.shift
        yaw = math.remainder(self._yaw + self._revision.turn, math.tau)
        return Pose(position.real, position.imag, yaw)

    @property
    def steering_stale(self) -> bool:
        """Whether steering feedback has never come, or has stopped."""
        return self.sensors.steering_stale

    def configure(self, settings: Settings) -> None:
        """Take new calibration and noise terms. Raise AckermannError if anything fixed differs."""
        for name in FIXED:
            if ODOMETRY in READERS[name] and settings[name] != self._settings[name]:
                raise AckermannError(f'{name} cannot change while driving; make a new Odometry')
        self._settings = settings
        self.sensors.configure(settings)
        self._model.configure(settings.geometry, settings.calibration)
        self._doubt.configure(settings)

    def set_pose(self, pose: Pose | None = None, covariance: Covariance = (0.0,) * 6) -> None:
        """Carry on from `pose`, or from the origin. Raise AckermannError if it is not finite."""
        x, y, yaw = pose or Pose()
        if not all(abs(value) < _FURTHEST for value in (x, y, yaw, *covariance)):
            raise AckermannError('ignored a pose with a value that is not finite, or is absurd')
        xx, xy, x_yaw, yy, y_yaw, yaw_yaw = covariance
        volume = (xx * yy - xy * xy) * yaw_yaw + 2 * xy * x_yaw * y_yaw
        if min(xx, xx * yy - xy * xy, volume - xx * y_yaw**2 - yy * x_yaw**2) <= 0:
            # Correlations that no errors could have would turn a variance negative later.
            covariance = max(xx, 0.0), 0.0, 0.0, max(yy, 0.0), 0.0, max(yaw_yaw, 0.0)
        self._position = complex(x, y)
        self._yaw = math.remainder(yaw, math.tau)
        self._revision = Revision(Pose(x, y, yaw))
        self._doubt = Doubt(self._settings, self.sensors, self._position, covariance)

    def _hear(self, revised: Sequence[Interval]) -> None:
        best = Pose(self._position.real, self._position.imag, self._yaw)
        x, y, self._yaw = self._revision.hear(best, revised, self._settings)
        self._doubt.position += complex(x, y) - self._position
        self._position = complex(x, y)

    def _integrate(self, interval: Interval) -> None:
        stamp, duration = interval[0], interval[1]
        speed, lateral_speed, yaw_rate, slip_angle, self.curvature, gyro_share = self._model.step(
            interval
        )
        lateral_speed += yaw_rate * self._offset
        if self._restarts != self.sensors.timeline.restarts:
            self._restarts = self.sensors.timeline.restarts
            if self._restart_with_clock:
                self.set_pose()
                duration = 0.0
        if duration:
            forward, sideways = speed * duration, lateral_speed * duration
            turn = yaw_rate * duration
            self._position += chord(self._yaw, forward, sideways, turn)
            self._yaw = math.remainder(self._yaw + turn, math.tau)
            span = self._span + duration
            forward += self._forward
            sideways += self._sideways
            turn += self._turn
            if self._due - 2 * self._period < stamp < self._due:
                self._span, self._turn = span, turn
                self._forward, self._sideways = forward, sideways
                self._irregular = self._irregular or interval.irregular
                return
            if self._with_twist and not (interval.irregular or self._irregular):
                self._twist.add(forward, sideways, turn, span)
            # Half a period of credit lets feedback at exactly the limit through, jitter and all.
            due, earliest = self._due, stamp - self._period // 2
            self._due = (
                earliest if due < earliest else due if due < stamp else stamp
            ) + self._period
        else:
            if self._with_twist:
                self._twist.start(speed, lateral_speed, yaw_rate)
            span, self._due = 0.0, stamp + self._period
            forward, turn = speed * FIRST_SPAN, yaw_rate * FIRST_SPAN
        self._span = self._forward = self._sideways = self._turn = 0.0
        self._irregular = False

        position, yaw, revision = self._position, self._yaw, self._revision
        if revision.shift or revision.turn:
            revision.drive(forward, self._settings.geometry.wheelbase)
            position, yaw = (
                position + revision.shift,
                math.remainder(yaw + revision.turn, math.tau),
            )
        speed, lateral_speed, yaw_rate = self._twist.value
        if interval.blind:
            self.curvature = yaw_rate / speed if speed else 0.0
        doubt = self._doubt
        if self._with_covariance:
            doubt.follow(self._position, span, forward, turn, gyro_share)
        values = (
            stamp, position.real, position.imag, yaw, speed, lateral_speed, yaw_rate,
            slip_angle if speed else 0.0, doubt.covariance, doubt.variances,
        )  # fmt: skip
        # A named tuple's own constructor is a Python function, and costs twice as much.
        self.estimate = estimate = tuple.__new__(Estimate, values)
        self._on_estimate(estimate)
