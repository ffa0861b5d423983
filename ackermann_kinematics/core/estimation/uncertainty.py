"""The covariance of a dead-reckoned pose, and of the twist behind it.

Positions are complex numbers x + iy, so a heading error θ moves the end of a step z by iθz.
Random errors grow with the root of the distance. Lasting ones grow in proportion, and cancel
when the car retraces its path, so each is carried as its whole effect on the pose so far.
"""

from dataclasses import astuple

from ..config.groups import Noise
from ..vehicle.geometry import Geometry
from ..vehicle.pose import Number

Covariance = tuple[Number, Number, Number, Number, Number, Number]
"""xx, xy, x-yaw, yy, y-yaw and yaw-yaw."""

_FLOOR = 1e-6
"""Filters read a variance near zero as certainty, and some need the matrix invertible."""


class Uncertainty:
    """Accumulates steps. Floats give one path; arrays give many at once."""

    def __init__(self, geometry: Geometry, noise: Noise, start: Covariance = (0.0,) * 6) -> None:
        xx, xy, x_yaw, yy, y_yaw, yaw_yaw = start
        # The means of |z|², z², zθ and θ² over the random errors.
        self._random = xx + yy, xx - yy + 2j * xy, x_yaw + 1j * y_yaw, yaw_yaw
        self._start = self._random[:2]
        self._lasting: list[tuple[Number, Number]] = [(0j, 0.0)] * 3
        self.configure(geometry, noise)

    def configure(self, geometry: Geometry, noise: Noise) -> None:
        """Take new noise terms, for the steps still to come."""
        self._noise: tuple[float, ...] = astuple(noise)
        self._lever = geometry.lever

    def add(
        self,
        step: Number,
        distance: Number,
        turn: Number,
        duration: Number,
        gyro_share: Number,
        speed_doubt: Number = 0.0,
        yaw_rate_doubt: Number = 0.0,
        samples: int = 1,
    ) -> tuple[Number, Number, Number]:
        """Add a `step` in the fixed frame; return the variances of its vx, vy and yaw rate.

        The doubts are present errors that the caller suspects, in m/s and rad/s. The
        variances are those of one sample, if the step joins several.
        """
        position, heading, slip, speed_gain, steering_gain, offset, gyro_gain, bias = self._noise
        length, steered = abs(distance), 1 - gyro_share
        slip = slip * distance * turn / (duration * duration)
        slide = position * position * length
        swing = (heading * heading + slip * slip) * length
        # Curvature goes as tan δ, so an error of the angle counts for more in a tight turn.
        across = (turn * self._lever) ** 2
        tan_squared = across / (distance * distance + across / 10 + 1e-30)
        steering_gain, offset = steering_gain * (1 + tan_squared / 1.5), offset * (1 + tan_squared)
        turn_error = turn * (steered * steering_gain + gyro_share * gyro_gain)
        offset_error = steered * offset * distance / self._lever + gyro_share * bias * duration

        square = duration * duration
        speed_doubt, yaw_rate_doubt = speed_doubt * speed_doubt, yaw_rate_doubt * yaw_rate_doubt
        lateral_variance = _FLOOR + samples * slide / square + speed_doubt
        speed_variance = lateral_variance + (speed_gain * distance) ** 2 / square
        turn_variance = samples * swing + turn_error * turn_error + offset_error * offset_error
        yaw_rate_variance = _FLOOR + turn_variance / square + yaw_rate_doubt

        # A doubt is taken to last about a second.
        slide, swing = slide + speed_doubt * duration, swing + yaw_rate_doubt * duration
        lever = 1j * step
        size, shape, cross, yaw = self._random
        mean_cross = 2 * cross + lever * (yaw + swing / 3)
        self._random = (
            size + (lever.conjugate() * mean_cross).real + 2 * slide,
            shape + lever * mean_cross,
            cross + lever * (yaw + swing / 2),
            yaw + swing,
        )
        (z1, h1), (z2, h2), (z3, h3) = self._lasting
        speed_error = turn * steered * speed_gain
        self._lasting = [
            (z1 + lever * (h1 + speed_error / 2) + speed_gain * step, h1 + speed_error),
            (z2 + lever * (h2 + turn_error / 2), h2 + turn_error),
            (z3 + lever * (h3 + offset_error / 2), h3 + offset_error),
        ]
        return speed_variance, lateral_variance, yaw_rate_variance

    def covariance(self, floor: float = _FLOOR) -> Covariance:
        """Return the pose's covariance in the fixed frame."""
        size, shape, cross, yaw = self._random
        for z, h in self._lasting:
            size = size + (z * z.conjugate()).real
            shape, cross, yaw = shape + z * z, cross + z * h, yaw + h * h
        # A heading error swings the end along an arc, which leaves the tangent by izθ/2.
        bend = yaw / (4 / 3 + yaw)
        size = size + bend * abs(size - self._start[0])
        shape = shape - bend * (shape - self._start[1])
        xx, yy = (size + shape.real) / 2 + floor, (size - shape.real) / 2 + floor
        return xx, shape.imag / 2, cross.real, yy, cross.imag, yaw + floor
