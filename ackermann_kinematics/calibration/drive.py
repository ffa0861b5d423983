"""One recorded drive, and the estimator's model run over all of it at once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.linalg.lapack import dtbtrs

from ..core import Geometry
from ..core.config.groups import Calibration
from ..core.model.filters import along
from ..core.model.interval import CENTRE, Interval
from ..core.model.motion import Motion, MotionModel
from ..core.vehicle.pose import chord
from ..tracks.track import Array, Track
from .curve import steering_curve

_MOST_INTERVALS = 40_000
_LONGEST_JOINED = 0.06


def _lag(values: Array, durations: Array, time_constant: float) -> Array:
    if not time_constant:
        return values
    kept = (durations > 0) * time_constant / (time_constant + durations)
    bands = np.ones((2, len(values)), order='F')
    bands[1, :-1] = -kept[1:]
    return np.asarray(dtbtrs(bands, (1 - kept) * values, uplo='L', diag='U')[0])


def _delay(values: Array, durations: Array, delay: float) -> Array:
    time, area = np.cumsum(durations), np.cumsum(values * durations)
    late = np.interp(time - delay, time, area) + np.minimum(time - delay, 0) * values[1]
    return np.where(durations > 0, np.diff(late, prepend=0) / np.maximum(durations, 1e-9), values)


def _play(values: Array, half: float) -> Array:
    """Each sample clips the last output. Clips compose into clips, so spans can be doubled."""
    low, high, span = values - half, values + half, 1
    low[0] = high[0] = values[0]
    while span < len(values) and (low < high).any():
        low[span:], high[span:] = [
            np.clip(x[:-span], low[span:], high[span:]) for x in (low, high)
        ]
        span *= 2
    return np.asarray(low)


def _along(x: Array, xs: Sequence[float], ys: Sequence[float]) -> Array:
    far = 1000.0
    ends = along(-far, xs, ys), along(far, xs, ys)
    return np.asarray(np.interp(x, [-far, *xs, far], [ends[0], *ys, ends[1]]))


def _rect(length: Array, angle: Array) -> Array:
    result = np.empty(len(angle), complex)
    result.real, result.imag = length * np.cos(angle), length * np.sin(angle)
    return result


ALL_AT_ONCE = SimpleNamespace(
    sin=np.sin,
    tan=np.tan,
    hypot=lambda a, b: np.sqrt(a * a + b * b),
    maximum=np.maximum,
    clip=np.clip,
    along=_along,
    Play=lambda: _play,
    Lag=lambda: _lag,
    Delay=lambda: _delay,
)


@dataclass(frozen=True)
class Drive:
    """The readings as one Interval of arrays, stamped in seconds, and any reference."""

    geometry: Geometry
    readings: Interval
    reference: Track | None = None
    clock_ahead: float = 0.0
    """Seconds already taken off the reference's stamps."""
    followed: bool | None = None
    """Whether the feedback followed the commands, if the recording shows."""

    @property
    def steers(self) -> bool:
        """Whether a steering sensor was believed for a good part of the way."""
        return self._share(1 - self.readings.blind) > 0.1

    @property
    def has_gyro(self) -> bool:
        """Whether a gyro was believed for most of the way."""
        return self._share(self.readings.gyro[2]) > 0.5

    @staticmethod
    def thinned(drives: Sequence['Drive']) -> list['Drive']:
        """Return long drives with their intervals joined, as far as a fit cannot tell."""
        most = math.ceil(sum(len(drive.readings.stamp) for drive in drives) / _MOST_INTERVALS)
        return [drive._joined(most) for drive in drives]

    def _share(self, part: Array) -> float:
        way = abs(self.readings.speed * self.readings.duration)
        return float(np.sum(way * part) / (way.sum() + 1e-12))

    def _joined(self, most: int) -> 'Drive':
        time, duration, speed, steering, place, gyro, blind, wheel_turn, _ = self.readings
        count = min(most, int(_LONGEST_JOINED / (np.median(duration) + 1e-9) + 0.01))
        if count < 2:
            return self
        # Nothing is joined across a gap, a fresh start or a change of the wheels in use.
        apart = np.diff(time, prepend=-np.inf) > _LONGEST_JOINED
        for column in () if place is CENTRE else place:
            apart |= np.diff(column, prepend=0) != 0
        first = np.flatnonzero(apart | np.roll(apart, 1) | (np.arange(len(time)) % count == 0))
        weight = duration + 1e-12

        def mean(values: Array) -> Array:
            return np.asarray(
                np.add.reduceat(values * weight, first) / np.add.reduceat(weight, first)
            )

        where: Any = place if place is CENTRE else tuple(np.asarray(x)[first] for x in place)
        readings = Interval(
            time[np.r_[first[1:] - 1, -1]], np.add.reduceat(duration, first), mean(speed),
            mean(steering), where, (mean(gyro[0]), mean(gyro[1]), mean(gyro[2])), mean(blind),
            mean(wheel_turn),
        )  # fmt: skip
        return replace(self, readings=readings)

    def run(self, terms: Mapping[str, Any]) -> tuple[Track, Motion]:
        """Return the pivot line's track and motion under some calibration."""
        motion, duration = (
            MotionModel(
                self.geometry,
                Calibration.of({**terms, 'steering_curve': steering_curve(terms)}),
                ALL_AT_ONCE,
            )(self.readings),
            self.readings.duration,
        )
        turn = motion.yaw_rate * duration
        yaw = np.cumsum(turn)
        steps = chord(
            yaw - turn,
            motion.speed * duration,
            motion.lateral_speed * duration,
            turn,
            np.sin,
            _rect,
        )
        return Track(self.readings.stamp, np.cumsum(steps), yaw), motion
