"""Faults that set in during a drive. Each changes, delays or loses the sensors' samples."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..core.config.mounts import Mount
from ..core.units import SECOND


@dataclass
class Sample:
    """What the sensors send at one moment: a value for each joint, and the gyro's rate."""

    stamp: int
    positions: list[float]
    velocities: list[float]
    gyro: float


class Fault:
    """Call it with each sample, and send what it returns. `name` is a choice of `sim.fault`.

    The seed decides which sensor fails, which `culprit` names, and how badly.
    """

    def __init__(
        self, name: str, onset: float, mounts: Sequence[Mount], ticks: int, seed: int
    ) -> None:
        self._draw = draw = random.Random(seed)
        self._apply: Callable[[Sample, float], list[Sample] | None] | None = getattr(
            self, f'_{name}', None
        )
        self._onset, self._tick = onset, math.tau / (ticks or 4096)
        self._wheels = [index for index, mount in enumerate(mounts) if not mount.steers]
        self._angles = [index for index, mount in enumerate(mounts) if mount.steers]
        self._wheel, self._angle = draw.choice(self._wheels), draw.choice(self._angles)
        self._size, self._sign = draw.random(), draw.choice((-1, 1))
        self._scales = [mount.scale for mount in mounts]
        self._start: int | None = None
        self._first: Sample | None = None
        self._kept: Sample | None = None
        self._queue: list[Sample] = []
        self._count = 0
        blamed = {'steering': mounts[self._angle].name, 'gyro': 'gyro'}
        self.culprit = blamed.get(name.partition('_')[0], mounts[self._wheel].name)

    def __call__(self, sample: Sample) -> list[Sample]:
        self._start = sample.stamp if self._start is None else self._start
        since = (sample.stamp - self._start) / SECOND - self._onset
        if since < 0 or not self._apply:
            return [sample]
        self._first = self._first or _copy(sample)
        self._count += 1
        sent = self._apply(sample, since)
        return [sample] if sent is None else sent

    @property
    def _at_onset(self) -> Sample:
        assert self._first
        return self._first

    def _encoder_reboots(self, sample: Sample, since: float) -> list[Sample] | None:
        """It is silent for up to a second, and counts on from zero."""
        if since < self._size:
            return []
        self._kept = self._kept or _copy(sample)
        for index in self._wheels:
            sample.positions[index] -= self._kept.positions[index]
        return None

    def _encoder_overflows(self, sample: Sample, since: float) -> None:
        span = max(2 ** (8 + 2 * round(4 * self._size)) * self._tick, math.tau)
        for index in self._wheels:
            sample.positions[index] = math.remainder(sample.positions[index], span)

    def _corrupt_position(self, sample: Sample, since: float) -> None:
        if self._count == 1 or self._draw.random() < 0.002:
            sample.positions[self._wheel] += self._sign * 10 ** (1 + 6 * self._size)

    def _encoder_dies(self, sample: Sample, since: float) -> None:
        sample.positions[self._wheel] = self._at_onset.positions[self._wheel]
        sample.velocities[self._wheel] = 0.0

    def _positions_freeze(self, sample: Sample, since: float) -> None:
        for index in self._wheels:
            sample.positions[index] = self._at_onset.positions[index]

    def _velocity_freezes(self, sample: Sample, since: float) -> None:
        sample.velocities[self._wheel] = self._at_onset.velocities[self._wheel]

    def _encoder_miscounts(self, sample: Sample, since: float) -> None:
        """One of its two channels is lost, so that it counts half."""
        index = self._wheel
        sample.positions[index] = (sample.positions[index] + self._at_onset.positions[index]) / 2
        sample.velocities[index] /= 2

    def _speed_drops_out(self, sample: Sample, since: float) -> None:
        if self._count % round(6 + 40 * self._size) == 1:
            sample.velocities = [0.0] * len(sample.velocities)

    def _steering_sticks(self, sample: Sample, since: float) -> None:
        sample.positions[self._angle] = self._at_onset.positions[self._angle]

    def _steering_slips(self, sample: Sample, since: float) -> None:
        sample.positions[self._angle] += self._sign * (0.2 + 0.3 * self._size)

    def _steering_wraps(self, sample: Sample, since: float) -> None:
        for index in self._angles:
            sample.positions[index] %= math.tau

    def _gyro_freezes(self, sample: Sample, since: float) -> None:
        sample.gyro = self._at_onset.gyro

    def _gyro_dies(self, sample: Sample, since: float) -> None:
        sample.gyro = 0.0

    def _gyro_in_degrees(self, sample: Sample, since: float) -> None:
        sample.gyro = math.degrees(sample.gyro)

    def _gyro_reversed(self, sample: Sample, since: float) -> None:
        sample.gyro = -sample.gyro

    def _creeps_unseen(self, sample: Sample, since: float) -> None:
        """Speeds under a dead band read zero."""
        for index in self._wheels:
            if abs(sample.velocities[index] * self._scales[index]) < 0.02 + 0.06 * self._size:
                sample.velocities[index] = 0.0

    def _stray_stamp(self, sample: Sample, since: float) -> None:
        if self._count == 1 or self._draw.random() < 0.001:
            sample.stamp += self._leap()

    def _clock_steps(self, sample: Sample, since: float) -> None:
        sample.stamp += self._leap()

    def _leap(self) -> int:
        return self._sign * round(0.3 * math.pow(2000, self._size) * SECOND)

    def _stamps_repeat(self, sample: Sample, since: float) -> None:
        if not self._kept or self._count % (2 + round(2 * self._size)) == 0:
            self._kept = _copy(sample)
        sample.stamp = self._kept.stamp

    def _stamps_bunch(self, sample: Sample, since: float) -> list[Sample]:
        """A driver reads its port now and then, and stamps what it finds."""
        self._queue.append(sample)
        return self._flush() if len(self._queue) >= 2 + round(3 * self._size) else []

    def _link_drops(self, sample: Sample, since: float) -> list[Sample] | None:
        return [] if since % 20 < 0.2 + 0.7 * self._size else None

    def _link_hangs(self, sample: Sample, since: float) -> list[Sample]:
        self._queue.append(sample)
        return [] if since % 20 < 0.2 + 1.8 * self._size else self._flush()

    def _flush(self) -> list[Sample]:
        queue, self._queue = self._queue, []
        last, count = queue[-1].stamp, len(queue)
        return [replace(s, stamp=last - 20_000 * (count - n)) for n, s in enumerate(queue, 1)]

    def _values_repeat(self, sample: Sample, since: float) -> None:
        """A slow drive under a fast broadcaster."""
        if not self._kept or sample.stamp - self._kept.stamp >= (0.05 + 0.1 * self._size) * SECOND:
            self._kept = _copy(sample)
        sample.positions, sample.velocities = self._kept.positions, self._kept.velocities


def _copy(sample: Sample) -> Sample:
    return replace(sample, positions=list(sample.positions), velocities=list(sample.velocities))
