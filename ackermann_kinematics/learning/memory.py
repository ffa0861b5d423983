"""A bounded memory of the most informative driving."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..calibration.drive import Drive
from ..calibration.recording import Recording
from ..core import Geometry
from ..core.model.interval import CENTRE, Interval
from ..core.units import CLOCK_JUMP, SECOND
from ..tracks.references import clock_ahead, planar
from ..tracks.track import Array, Samples, seconds

_EPISODE = 50
"""Wheelbases of driving that are kept or forgotten together."""

_MOST_EPISODES, _RECENT = 20, 4
_MOST_ROWS = 10_000
_PARKED = 20 * SECOND
_REFERENCE_PERIOD = SECOND // 25
_BETWEEN = 10.0
"""Seconds put between two episodes that did not follow each other."""


@dataclass
class Episode:
    """A spell of driving, from `start` on the memory's odometer. It `follows` the one before."""

    start: float
    follows: bool
    recording: Recording = field(default_factory=Recording)
    reference: Samples = field(default_factory=Samples)
    length: float = 0.0
    character: Array = field(default_factory=lambda: np.zeros(4))
    """The mean and the spread of its steering, and of its speed."""


class Memory:
    """`driven` counts wheelbases. Driving with no reference is dropped, if one is `needed`."""

    def __init__(self, geometry: Geometry, needed: bool) -> None:
        self.driven = 0.0
        self.referenced_at = 0.0
        """What `driven` was at the reference's last sample."""
        self._geometry, self._needed = geometry, needed
        self._episodes: list[Episode] = []
        self._open = Episode(0.0, False)
        self._stamp = self._moved = self._seen = 0
        self._spacing = 0.0

    @property
    def reference_ended(self) -> bool:
        """Whether the car has gone much further than it usually does between two samples."""
        return self.driven - self.referenced_at > 1 + 3 * self._spacing

    def add(self, interval: Interval, arrival: int) -> None:
        """Take an interval from the sensing pipeline."""
        stamp, episode = interval.stamp, self._open
        if stamp < self._stamp - CLOCK_JUMP or len(episode.recording) >= _MOST_ROWS:
            episode = self._close(follows=stamp > self._stamp)
        self._stamp = stamp
        if distance := abs(interval.speed * interval.duration) / self._geometry.wheelbase:
            self._moved, self.driven = stamp, self.driven + distance
            episode.length += distance
        elif not 0 <= stamp - self._moved < _PARKED:
            return
        episode.recording.add(interval, arrival)
        if not self._needed:
            self.referenced_at = self.driven
        if episode.length >= _EPISODE:
            self._close(follows=True)

    def hear(self, revised: Sequence[Interval]) -> None:
        """Take a hearing's revisions, which may reach back into earlier episodes."""
        for episode in (*self._episodes, self._open) if revised else ():
            episode.recording.spoil(self._stamp, revised)

    def see(self, stamp: int, arrival: int, *values: float) -> None:
        """Take a sample of the reference."""
        parked, rows = not 0 <= self._stamp - self._moved < _PARKED, len(self._open.reference)
        if not (parked or 0 <= stamp - self._seen < _REFERENCE_PERIOD or rows >= _MOST_ROWS):
            self._open.reference.add(stamp, arrival, *values)
            self._spacing = max(0.98 * self._spacing, min(self.driven - self.referenced_at, 10.0))
            self._seen, self.referenced_at = stamp, self.driven

    def forget(self, start: float, end: float) -> None:
        """Drop the episodes that begin between two readings of `driven`."""
        if start <= self._open.start < end:
            self._close(follows=False)
        for episode in [e for e in self._episodes if start <= e.start < end]:
            self._drop(episode)

    def held(self, since: float = 0.0) -> float:
        """Return the wheelbases in the episodes that begin at or after a reading of `driven`."""
        return sum(episode.length for episode in self._usable(since))

    def drive(self, since: float = 0.0) -> Drive | None:
        """Return those episodes as one drive, end to end."""
        readings, references, end, last = [], [], 0.0, 0
        for episode in self._usable(since):
            stamps, arrivals, part = episode.recording.readings()
            begin = end + ((stamps[0] - last) / SECOND if episode.follows and last else _BETWEEN)
            end, last = begin + part.stamp[-1], stamps[-1]
            place = np.broadcast_to(np.reshape(part.place, (4, -1)), (4, len(stamps)))
            readings.append([begin + part.stamp, *part[1:4], *place, *part.gyro, *part[6:8]])
            if self._needed:
                own, own_arrivals, columns = episode.reference.longest_run(arrivals)
                origin = stamps[0] + clock_ahead(own, own_arrivals, stamps, arrivals)
                time = begin + seconds(own, origin)
                references.append(
                    np.array([time, *columns])[:, (time > begin - 1) & (time < end + 1)]
                )
        if not readings:
            return None
        rows = np.concatenate(readings, axis=1)
        where: Any = tuple(rows[4:8]) if rows[4:8].any() else CENTRE
        joined = Interval(
            rows[0],
            rows[1],
            rows[2],
            rows[3],
            where,
            (rows[8], rows[9], rows[10]),
            rows[11],
            rows[12],
        )
        if not self._needed:
            return Drive(self._geometry, joined)
        seen = np.concatenate(references, axis=1)
        seen = seen[:, np.unique(seen[0], return_index=True)[1]]
        return (
            Drive(self._geometry, joined, planar(seen[0], seen[1:])) if seen.shape[1] > 7 else None
        )

    def _usable(self, since: float) -> list[Episode]:
        every = *self._episodes, self._open
        return [episode for episode in every if episode.start >= since and self._teaches(episode)]

    def _teaches(self, episode: Episode) -> bool:
        return (
            episode.length > 1
            and len(episode.recording) > 2
            and (len(episode.reference) > 1 or not self._needed)
        )

    def _close(self, follows: bool) -> Episode:
        episode, kept = self._open, self._teaches(self._open)
        if kept:
            _, duration, speed, steering, *_ = episode.recording.readings()[2]
            weight = abs(speed) * duration + 1e-12
            means = [np.average(x, weights=weight) for x in (steering, speed)]
            spreads = [
                np.average(abs(x - m), weights=weight) for x, m in zip((steering, speed), means)
            ]
            episode.character = np.array([means[0], spreads[0], means[1], spreads[1]])
            self._episodes.append(episode)
        self._open = Episode(self.driven, follows and kept)
        if len(self._episodes) > _MOST_EPISODES:
            self._drop(self._most_redundant())
        return self._open

    def _most_redundant(self) -> Episode:
        """Return the one most like another, so that an hour of one circle displaces little."""
        characters = np.array([episode.character for episode in self._episodes])
        characters /= (
            np.repeat([abs(characters[:, :2]).max(), abs(characters[:, 2:]).max()], 2) + 1e-9
        )
        apart = np.linalg.norm(characters[:, None] - characters, axis=2)
        np.fill_diagonal(apart, np.inf)
        # One that turns both ways says more, and so goes last.
        worth = apart.min(axis=1) + characters[:, 1] / 2
        return self._episodes[int(np.argmin(worth[:-_RECENT]))]

    def _drop(self, episode: Episode) -> None:
        index = next(i for i, other in enumerate(self._episodes) if other is episode)
        del self._episodes[index]
        (*self._episodes, self._open)[index].follows = False
