"""Poses over time, as arrays."""

from array import array
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.units import CLOCK_JUMP, SECOND

Array = NDArray[Any]


@dataclass(frozen=True)
class Track:
    """Rising times in seconds, positions as x + iy, and unwrapped headings if they are known."""

    time: Array
    position: Array
    yaw: Array | None

    @classmethod
    def from_columns(cls, time: Array, x: Array, y: Array, yaw: Array) -> 'Track':
        """Return a track from wrapped headings."""
        return cls(time, x + 1j * y, np.unwrap(yaw))

    def __getitem__(self, rows: Any) -> 'Track':
        yaw = None if self.yaw is None else self.yaw[rows]
        return Track(self.time[rows], self.position[rows], yaw)

    def at(self, times: Array) -> 'Track':
        """Return the poses at other times."""
        yaw = None if self.yaw is None else np.interp(times, self.time, self.yaw)
        return Track(times, np.interp(times, self.time, self.position), yaw)

    @property
    def distance(self) -> Array:
        """The metres gone at each pose."""
        return running_sum(np.abs(np.diff(self.position)))

    @property
    def length(self) -> float:
        """The metres gone in all."""
        return float(self.distance[-1])


def running_sum(values: Array) -> Array:
    """Return the sums of the first 0, 1, 2... values."""
    return np.concatenate([[0], np.cumsum(values)])


class Samples:
    """Collects rows of numbers compactly, each with its stamp and its time of recording."""

    def __init__(self) -> None:
        self._times, self._values = array('q'), array('d')

    def __len__(self) -> int:
        return len(self._times) // 2

    def add(self, stamp: int, arrival: int, *values: float) -> None:
        """Add a row."""
        self._times.extend((stamp, arrival))
        self._values.extend(values)

    def longest_run(self, during: Array | None = None) -> tuple[Array, Array, Array]:
        """Return stamps, arrivals and columns for the longest run in which time only rises.

        Given the arrivals of another run, only what was recorded `during` it counts as length.
        """
        stamps, arrivals = np.array(self._times).reshape(-1, 2).T
        run = running_sum(np.diff(stamps) < -CLOCK_JUMP)
        counts = None if during is None else (arrivals >= during[0]) & (arrivals <= during[-1])
        rows = np.flatnonzero(run == np.bincount(run, counts).argmax())
        rows = rows[np.unique(stamps[rows], return_index=True)[1]]
        columns = np.array(self._values).reshape(len(self), -1)[rows].T
        return stamps[rows], arrivals[rows], np.ascontiguousarray(columns)

    def track(self) -> Track:
        """Return the track in rows of x, y and yaw, timed from its start."""
        stamps, _, columns = self.longest_run()
        return Track.from_columns(seconds(stamps, stamps[0]), *columns)


def seconds(stamps: Array, origin: int) -> Array:
    """Return the seconds since `origin`, before a float can lose their last digits."""
    return np.asarray((stamps - origin) / SECOND)
