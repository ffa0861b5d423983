"""Compares odometry with a reference over many stretches, each started from the same pose.

Whole paths cannot be compared, as one early heading error would outweigh everything after it.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..core import AckermannError
from .track import Array, Track, running_sum

_LENGTHS = (0.5, 1, 2, 4)
"""Of the sub-paths, in base lengths."""

_STARTS_IN_A_BASE = 8
_MOST_STARTS = 600
_LONGEST_GAP = 0.5


class Mount(NamedTuple):
    """Where the reference sensor is on the tracked frame, and how far its clock is ahead."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    time: float = 0.0


def base_length(wheelbase: float, distance: float) -> float:
    """Return a length over which this car's errors show, and of which the drive holds many."""
    if distance < 4 * wheelbase:
        raise AckermannError(f'the car moves only {distance:.2f} m; drive further')
    return min(10 * wheelbase, distance / 16)


class SubPaths:
    """The stretches of one drive where both `track` and `reference` are unbroken.

    `first` and `last` index `reference`, which is thinned. `scale` is roughly the reference's
    metres for one of the track's, and `turned` how far the reference's heading is off the car's.
    """

    def __init__(self, track: Track, reference: Track, base: float, timeout: float) -> None:
        reference = reference[
            (reference.time >= track.time[0]) & (reference.time <= track.time[-1])
        ]
        if len(reference.time) < 8:
            raise AckermannError('the reference and the feedback do not cover the same time')
        # A position that repeats while the car moves is frozen, or is being held until the next.
        moved = np.diff(np.interp(reference.time, track.time, track.distance)) > 0
        reference = reference[np.r_[True, (np.diff(reference.position) != 0) | ~moved]]
        if len(reference.time) < 8:
            raise AckermannError('the reference is frozen while the car moves')
        piece, self.jitter = _pieces(reference, base), jitter_of(reference)
        gaps = np.flatnonzero(np.diff(track.time) > timeout)
        edges = track.time[np.column_stack([gaps, gaps + 1]).ravel()]
        crossed = np.searchsorted(edges, reference.time, side='right')
        reference, piece = reference[crossed % 2 == 0], (piece + crossed)[crossed % 2 == 0]
        distance = np.interp(reference.time, track.time, track.distance)

        # Thinning by distance gives a standstill no weight.
        step = base / (4 * _STARTS_IN_A_BASE)
        rows = np.flatnonzero(np.diff(distance // step + piece, prepend=-1))
        self.reference, distance, piece = reference[rows], distance[rows], piece[rows]
        spacing = max(base / _STARTS_IN_A_BASE, distance[-1] / _MOST_STARTS)
        starts = np.flatnonzero(np.diff(distance // spacing, prepend=-1))

        # Without a heading, one is found by matching the two paths just before each start.
        lead = max(base / 2, 30 * self.jitter) if reference.yaw is None else 0.0
        first = np.tile(starts, len(_LENGTHS))
        reach = np.repeat(_LENGTHS, len(starts)) * max(base, lead)
        last = np.searchsorted(distance, distance[first] + reach)
        before = np.searchsorted(distance, distance[first] - lead, side='right') - 1
        before = np.minimum(before, first)
        whole = (last < len(rows)) & (before >= 0)
        piece = piece + _astray(
            self.reference, track.at(self.reference.time), step, max(base / 8, 10 * self.jitter)
        )
        whole[whole] = piece[before[whole]] == piece[last[whole]]
        self.first, self.last, self._before = first[whole], last[whole], before[whole]
        if len(self.first) < 8:
            raise AckermannError(
                f'too little unbroken reference to compare with, over {track.length:.1f} m of '
                'driving; drive further'
            )

        own = track.at(self.reference.time)
        theirs, ours = self._chords(self.reference), self._chords(own)
        short = reach[whole] == reach[whole].min()
        self.scale = float(np.median(abs(theirs[short])) / np.median(abs(ours[short])))
        if not 0.05 < self.scale < 20:
            raise AckermannError(
                f'the reference moves {self.scale:.3g} times as far as the wheels say; '
                'check wheel_radius, speed_input.scale and the reference'
            )
        self.turned = 0.0
        if reference.yaw is not None:
            self.turned = -float(
                np.angle(np.sum(_body_steps(self.reference) * _body_steps(own).conj()))
            )
        self.begins, self.ends = (
            distance[self._before] * self.scale,
            distance[self.last] * self.scale,
        )
        self.length = self.ends - distance[self.first] * self.scale

    def errors(
        self, track: Track, mount: Mount, reference: Track | None = None
    ) -> tuple[Array, Array]:
        """Return each sub-path's end error, along the axes of its start, and its heading error.

        Along the whole track's axes, errors would turn with every change to an earlier heading.
        """
        reference = reference or self.reference
        own = self.seen(track, mount)
        assert own.yaw is not None
        ours, theirs = self._chords(own), self._chords(reference)
        to_start = np.exp(-1j * own.yaw[self.first])
        if reference.yaw is None:
            turn = self._match(own.position, reference.position)
            return (ours - theirs * turn) * to_start, np.zeros(len(ours))
        apart = own.yaw - reference.yaw
        heading = apart[self.last] - apart[self.first]
        return (ours - theirs * np.exp(1j * apart[self.first])) * to_start, heading

    def seen(self, track: Track, mount: Mount) -> Track:
        """Return `track` as the reference sensor would have seen it."""
        own = track.at(self.reference.time - mount.time)
        assert own.yaw is not None
        position = own.position + complex(mount.x, mount.y) * np.exp(1j * own.yaw)
        return Track(self.reference.time, position, own.yaw + mount.yaw)

    def aligned(self, track: Track, mount: Mount) -> Track:
        """Return that view, moved to start where the reference does."""
        own, reference, start = self.seen(track, mount), self.reference, self.first[0]
        if reference.yaw is None or own.yaw is None:
            turn = self._match(own.position, reference.position)[0].conjugate()
        else:
            turn = np.exp(1j * (reference.yaw[start] - own.yaw[start]))
        position = (own.position - own.position[start]) * turn + reference.position[start]
        return Track(own.time, position, None)

    def _chords(self, track: Track) -> Array:
        return np.asarray(track.position[self.last] - track.position[self.first])

    def _match(self, ours: Array, theirs: Array) -> Array:
        """Return the rotation that best lays each of their lead-ins on ours."""

        def total(values: Array) -> Array:
            sums = running_sum(values)
            return np.asarray(sums[self.first + 1] - sums[self._before])

        ours, theirs = ours - ours.mean(), (theirs - theirs.mean()).conj()
        count = self.first + 1 - self._before
        return np.asarray(
            np.exp(1j * np.angle(total(ours * theirs) - total(ours) * total(theirs) / count))
        )


def _body_steps(track: Track) -> Array:
    assert track.yaw is not None
    steps = np.diff(track.position) * np.exp(-0.5j * (track.yaw[1:] + track.yaw[:-1]))
    return np.asarray(steps / np.maximum(abs(steps), np.median(abs(steps)) + 1e-12))


def _surprise(values: Array, step: Array) -> Array:
    """Return how far each change of `values` is from what its neighbours suggest."""
    rate = np.diff(values) / step
    windows = sliding_window_view(np.pad(rate, 2, 'reflect'), 5)
    usual = np.median(windows.real, axis=1) + 1j * np.median(windows.imag, axis=1)
    return np.asarray(abs(rate - usual) * step)


def jitter_of(reference: Track) -> float:
    """Return the standard deviation of a track's noise along each axis, in metres."""
    # A difference of three steps cancels the motion, and has 20 times the noise's variance.
    even = reference.at(
        np.linspace(
            reference.time[0],
            reference.time[-1],
            len(reference.time) + 3 * (len(reference.time) < 4),
        )
    )
    return float(np.median(abs(np.diff(even.position, 3))) / np.sqrt(20 * 2 * np.log(2)))


def _pieces(reference: Track, base: float) -> Array:
    """Number the runs between a reference's gaps and jumps."""
    step = np.diff(reference.time)
    surprise = _surprise(reference.position, step)
    usual = np.quantile(surprise, 0.75)
    broken = step > max(_LONGEST_GAP, 3.5 * np.median(step))
    # Stamps that jitter make a step look long or short, so a jump must outdo the step itself.
    broken |= surprise > 5 * usual + base / 100 + np.median(abs(np.diff(reference.position)))
    if reference.yaw is not None:
        surprise = _surprise(reference.yaw, step)
        broken |= surprise > 5 * np.quantile(surprise, 0.75) + 0.15
    return running_sum(broken)


def _astray(reference: Track, own: Track, step: float, reach: float) -> Array:
    """Count the places where the reference moves far less than the wheels, or far more.

    It is then lost, or the car is pushing against a wall, or is being carried.
    """
    hop = max(round(reach / step), 1)
    if hop >= len(own.time):
        return np.zeros(len(own.time), int)
    theirs, ours = (abs(x.position[hop:] - x.position[:-hop]) for x in (reference, own))
    usual = np.quantile(theirs / (ours + 1e-9), 0.75)
    lost = (theirs < 0.2 * usual * ours) & (ours > reach / 2)
    carried = theirs > 2.5 * usual * np.maximum(ours, reach)
    return running_sum(np.r_[lost | carried, np.zeros(hop - 1, bool)])
