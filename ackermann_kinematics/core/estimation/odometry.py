"""Dead reckoning of `base_frame`, for the node and for bag replay alike."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..config.settings import Settings
from ..errors import AckermannError, Report, ignore
from ..model.interval import Interval
from ..model.motion import MotionModel
from ..sensing.sensors import Sensors
from ..units import SECOND
from ..vehicle.pose import Pose, chord
from .slip_monitor import SlipMonitor
from .uncertainty import Covariance, Uncertainty

_FURTHEST = 1e12
_FIRST_SPAN = 0.02
"""Seconds that a sample is taken to stand for when nothing comes before it."""


class Estimate(NamedTuple):
    """The pose at `stamp`, and the mean velocities since the estimate before it."""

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

    With `restart_with_clock`, time going back returns the pose to the origin. Without
    `covariance`, estimates carry zeros for it and cost less.
    """

    def __init__(
        self,
        settings: Settings,
        on_estimate: Callable[[Estimate], None] = lambda estimate: None,
        report: Report = ignore,
        *,
        restart_with_clock: bool = False,
        covariance: bool = True,
    ) -> None:
        self.sensors = Sensors(settings, self._integrate, report)
        self.slip = SlipMonitor(settings.dimensions.track_width)
        self.estimate: Estimate | None = None
        """The last one given to `on_estimate`."""
        self.curvature = 0.0
        """What the steering predicts now, in 1/m."""
        self._settings, self._on_estimate = settings, on_estimate
        self._restart_with_clock, self._with_covariance = restart_with_clock, covariance
        self._model = MotionModel(settings.geometry, settings.calibration)
        self._offset = settings.dimensions.base_offset
        self._timeout = settings.sensing.feedback_timeout
        self._period = round(SECOND / settings.sensing.max_publish_rate)
        self._due = self._clock_jumps = 0
        self._span = self._forward = self._sideways = self._turn = 0.0
        self.set_pose()

    @property
    def pose(self) -> Pose:
        """The pose after every sample so far, with the yaw between -pi and pi."""
        return Pose(self._position.real, self._position.imag, self._yaw)

    @property
    def steering_stale(self) -> bool:
        """Whether steering feedback has never come, or has stopped."""
        return self.sensors.steering.age > self._timeout

    def configure(self, settings: Settings) -> None:
        """Take new calibration and noise terms."""
        self._settings = settings
        self._model.configure(settings.geometry, settings.calibration)
        self._uncertainty.configure(settings.geometry, settings.noise)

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
        self._position = self._last_position = complex(x, y)
        self._yaw = math.remainder(yaw, math.tau)
        self._uncertainty = Uncertainty(self._settings.geometry, self._settings.noise, covariance)

    def _integrate(self, interval: Interval) -> None:
        stamp, duration = interval[:2]
        motion = self._model(interval)
        speed, lateral_speed, yaw_rate, slip_angle, self.curvature, gyro_share = motion
        lateral_speed += yaw_rate * self._offset
        if duration:
            forward, sideways = speed * duration, lateral_speed * duration
            turn = yaw_rate * duration
            self._position += chord(self._yaw, forward, sideways, turn)
            self._yaw = math.remainder(self._yaw + turn, math.tau)
            if self._with_covariance:
                self.slip.update(self.sensors, interval, motion)
            span = self._span + duration
            forward += self._forward
            sideways += self._sideways
            turn += self._turn
            if stamp < self._due:
                self._span, self._turn = span, turn
                self._forward, self._sideways = forward, sideways
                return
            speed, lateral_speed, yaw_rate = forward / span, sideways / span, turn / span
            # Half a period of credit lets feedback at exactly the limit through, jitter and all.
            self._due = max(self._due, stamp - self._period // 2) + self._period
        else:
            if self._clock_jumps != self.sensors.clock_jumps and self._restart_with_clock:
                self.set_pose()
            self._clock_jumps = self.sensors.clock_jumps
            span, self._due = 0.0, stamp + self._period
        self._span = self._forward = self._sideways = self._turn = 0.0

        position = self._position
        covariance: Covariance = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
        variances = (0.0, 0.0, 0.0)
        if self._with_covariance:
            variances = self._widen(span, speed, yaw_rate, gyro_share)
            covariance = self._uncertainty.covariance()
        self.estimate = estimate = Estimate(
            stamp,
            position.real,
            position.imag,
            self._yaw,
            speed,
            lateral_speed,
            yaw_rate,
            slip_angle if speed else 0.0,
            covariance,
            variances,
        )
        self._on_estimate(estimate)

    def _widen(
        self, span: float, speed: float, yaw_rate: float, gyro_share: float
    ) -> tuple[float, float, float]:
        """Add the last `span` seconds to the pose's covariance, and return the twist's."""
        uncertainty = (
            self._uncertainty
            if span
            else Uncertainty(self._settings.geometry, self._settings.noise)
        )
        span = span or _FIRST_SPAN
        step, self._last_position = self._position - self._last_position, self._position
        speed_doubt, yaw_rate_doubt = self.slip.speed_doubt, self.slip.yaw_rate_doubt
        floor = 0.0
        if not (speed or yaw_rate or gyro_share):
            speed_doubt = yaw_rate_doubt = 0.0
        if self.steering_stale:
            # The wheels could be anywhere between the locks.
            tightest = min(self._settings.geometry.turning_radii)
            yaw_rate_doubt += (1 - gyro_share) * abs(speed) / (2 * tightest)
            floor = 1e-4
        forward, sideways, turning = uncertainty.add(
            step, speed * span, yaw_rate * span, span, gyro_share if speed or yaw_rate else 0.0,
            speed_doubt, yaw_rate_doubt,
        )  # fmt: skip
        return forward, sideways + turning * self._offset**2, turning + floor
