"""The sub-path errors of all the drives, as a function of the calibration."""

from collections.abc import Sequence

import numpy as np

from ..tracks.subpaths import Mount, SubPaths, base_length
from ..tracks.track import Array, Track
from .drive import Drive
from .terms import Values

_HEADING_WEIGHT = 0.1
_MOUNT = tuple(f'reference_{name}' for name in Mount._fields)
_BY_GYRO = {'use_imu': True, 'gyro_weight': 1.0}


def mount_of(values: Values) -> Mount:
    """Return the reference sensor's place among `values`."""
    return Mount(*(values[name] for name in _MOUNT))


class Comparison:
    """Fixed tracks against their references. Only the reference sensor's place can vary.

    `begins` and `ends` place each sub-path in all the driving, from 0 to 1.
    """

    def __init__(self, paths: Sequence[SubPaths], tracks: Sequence[Track], base: float) -> None:
        self.paths, self._tracks = paths, tracks
        self.length = np.concatenate([path.length for path in paths])
        begins, ends, done = [], [], 0.0
        for path in paths:
            begins.append(path.begins - path.begins.min() + done)
            ends.append(path.ends - path.begins.min() + done)
            done = ends[-1].max()
        self.begins, self.ends = np.concatenate(begins) / done, np.concatenate(ends) / done
        self.distance = done
        self.independent = done / base
        """About how many separate observations the overlapping sub-paths amount to."""

    def tracks(self, values: Values) -> Sequence[Track]:
        """Return each drive's track."""
        return self._tracks

    def references(self, values: Values) -> Sequence[Track]:
        """Return each drive's thinned reference."""
        return [path.reference for path in self.paths]

    def errors(self, values: Values) -> Array:
        """Return a row for each sub-path: x and y error for each metre, then heading error."""
        parts = [
            path.errors(track, mount_of(values), reference)
            for path, track, reference in zip(
                self.paths, self.tracks(values), self.references(values)
            )
        ]
        end, heading = (np.concatenate(part) for part in zip(*parts))
        end = end / self.length
        return np.column_stack([end.real, end.imag, _HEADING_WEIGHT * heading])


class Problem(Comparison):
    """Drives whose tracks follow the calibration. With no reference, the gyro's track is one."""

    def __init__(self, drives: Sequence[Drive], start: Values, timeout: float) -> None:
        self.drives = drives
        self._last: tuple[object, Sequence[Track]] = None, []
        tracks = [drive.run(start)[0] for drive in drives]
        base = base_length(drives[0].geometry.wheelbase, sum(track.length for track in tracks))
        paths = [
            SubPaths(
                track,
                drive.reference or drive.run({**start, **_BY_GYRO})[0],
                base,
                timeout,
            )
            for drive, track in zip(drives, tracks)
        ]
        super().__init__(paths, tracks, base)

    def tracks(self, values: Values) -> Sequence[Track]:
        key = [value for name, value in values.items() if name not in _MOUNT]
        if key != self._last[0]:
            self._last = key, [drive.run(values)[0] for drive in self.drives]
        return self._last[1]

    def references(self, values: Values) -> Sequence[Track]:
        return [
            path.reference
            if drive.reference
            else drive.run({**values, **_BY_GYRO})[0].at(path.reference.time)
            for drive, path in zip(self.drives, self.paths)
        ]


def drift(errors: Array) -> float:
    """Return the mean end error, in percent of the distance."""
    return 100 * float(np.hypot(errors[:, 0], errors[:, 1]).mean())
