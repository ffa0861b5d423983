"""Notices slip, as disagreement between the gyro, the steering and the wheels."""

from ..model.interval import CENTRE, Interval
from ..model.motion import Motion, rolling_ratio
from ..sensing.sensors import Sensors

_SMOOTHING = 0.25


class SlipMonitor:
    """`cause` says what disagrees, if anything. The doubts say by how much, in m/s and rad/s."""

    def __init__(self, track_width: float) -> None:
        self.cause = ''
        self.speed_doubt = self.yaw_rate_doubt = 0.0
        self._track_width = track_width
        self._speed = self._yaw_rate = self._axles = self._sides = self._gyro = 0.0

    def update(self, sensors: Sensors, interval: Interval, motion: Motion) -> None:
        """Compare one interval's readings."""
        axle, witness = sensors.axle, sensors.joints.witness
        speed, _, yaw_rate, _, curvature, gyro_share = motion
        axles = sides = gyro = 0.0
        if axle and interval.place is CENTRE:
            sides = axle.right.speed - axle.left.speed
        if witness and axle is sensors.joints.axle:
            witness.collect(None)
            axles = witness.speed / rolling_ratio(curvature, witness.place)
            axles -= interval.speed / rolling_ratio(curvature, interval.place)
        if gyro_share:
            gyro = (yaw_rate - speed * curvature) / gyro_share

        weight = interval.duration / (_SMOOTHING + interval.duration)
        self._speed += (speed - self._speed) * weight
        self._yaw_rate += (yaw_rate - self._yaw_rate) * weight
        self._axles += (axles - self._axles) * weight
        self._sides += (sides - self._sides) * weight
        self._gyro += (gyro - self._gyro) * weight

        tolerance = 0.05 + 0.1 * abs(self._speed)
        turning = abs(self._yaw_rate)
        # A solid axle shows no difference at all, so only an excess counts.
        spin = abs(self._sides) - turning * self._track_width
        self.cause, self.speed_doubt, self.yaw_rate_doubt = '', 0.0, 0.0
        if spin > 2 * tolerance:
            self.cause, self.speed_doubt = 'one rear wheel spins or locks', spin / 2
        if abs(self._axles) > tolerance:
            self.cause, self.speed_doubt = 'front and rear wheels disagree', abs(self._axles)
        if abs(self._gyro) > 0.1 + 0.25 * turning:
            self.cause = 'gyro and steering disagree'
            # The gyro still knows the heading, but not which way the car is sliding.
            self.yaw_rate_doubt = abs(self._gyro) * max(1 - gyro_share, 0.05)
            slide = abs(self._speed) * min(abs(self._gyro) * _SMOOTHING, 0.5)
            self.speed_doubt = max(self.speed_doubt, slide)
