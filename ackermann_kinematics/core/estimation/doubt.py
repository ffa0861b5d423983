"""Keeps the covariances that go out with each estimate."""

from ..config.settings import Settings
from ..sensing.sensors import Sensors
from .uncertainty import Covariance, Uncertainty

FIRST_SPAN = 0.02
"""Seconds that a sample is taken to stand for when nothing comes before it."""

_BEAT = 0.045
"""Seconds of steady driving that are added at once, since one sample changes so little."""


class Doubt:
    """`covariance` is that of the pose at `position`. `variances` are those of the twist."""

    def __init__(
        self, settings: Settings, sensors: Sensors, position: complex, start: Covariance
    ) -> None:
        self.position = position
        self.covariance: Covariance = (0.0,) * 6
        self.variances = 0.0, 0.0, 0.0
        self._sensors = sensors
        self._uncertainty = Uncertainty(settings.geometry, settings.noise, start)
        self._span = self._distance = self._turn = 0.0
        self._samples = 0
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Take new noise terms."""
        self._settings = settings
        self._offset = settings.dimensions.base_offset - settings.geometry.pivot
        self._uncertainty.configure(settings.geometry, settings.noise)
        self._state: object = None

    def follow(
        self, position: complex, span: float, distance: float, turn: float, gyro_share: float
    ) -> None:
        """Take the `span` seconds of motion that ended at `position`, or 0 for a fresh start."""
        state = distance > 0, distance < 0, not turn, gyro_share, self._sensors.check.slip
        if not span:
            # A first sample shows the twist, but has moved the pose by nothing.
            own = Uncertainty(self._settings.geometry, self._settings.noise)
            self._widen(own, 0j, FIRST_SPAN, distance, turn, gyro_share, 1)
            self._state = None
            return
        span, distance, turn = span + self._span, distance + self._distance, turn + self._turn
        samples = self._samples + 1
        if span >= _BEAT or state != self._state:
            step, self.position, self._state = position - self.position, position, state
            self._widen(self._uncertainty, step, span, distance, turn, gyro_share, samples)
            span = distance = turn = 0.0
            samples = 0
        self._span, self._distance, self._turn, self._samples = span, distance, turn, samples

    def _widen(
        self,
        uncertainty: Uncertainty,
        step: complex,
        span: float,
        distance: float,
        turn: float,
        gyro_share: float,
        samples: int,
    ) -> None:
        sensors, geometry = self._sensors, self._settings.geometry
        _, speed_doubt, yaw_rate_doubt = sensors.check.slip
        floor = 0.0
        if not (distance or turn or gyro_share):
            speed_doubt = yaw_rate_doubt = 0.0
        if sensors.steering_stale and not (sensors.choice.blind and sensors.check.differential):
            # The wheels could be anywhere between the locks.
            tightest = max(min(geometry.turning_radii), geometry.lever / 4)
            yaw_rate_doubt += (1 - gyro_share) * abs(distance) / span / (2 * tightest)
            floor = 1e-4
        forward, sideways, turning = uncertainty.add(
            step, distance, turn, span, gyro_share if distance or turn else 0.0,
            speed_doubt, yaw_rate_doubt, samples,
        )  # fmt: skip
        self.variances = forward, sideways + turning * self._offset**2, turning + floor
        self.covariance = self._uncertainty.covariance()
