"""Reads where the car really was: poses, GNSS fixes, or a pair of TF frames."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from ..core import AckermannError
from ..core.units import SECOND
from ..tracks.references import clock_ahead, planar
from ..tracks.track import Array, Samples, Track, seconds
from ..wire import messages, references
from ..wire.fields import stamp_of
from .bag import Bag, Taker


class Reference:
    """`name` is a topic, or PARENT:CHILD. Give `takers` to `bag.play`, then get the `track`."""

    def __init__(self, bag: Bag, name: str) -> None:
        self._bag, self._name = bag, name
        self._samples = Samples()
        self._links: dict[str, Samples] = defaultdict(Samples)
        self._parents: dict[str, str] = {}
        if ':' in name:
            topics, take = bag.topics_of([messages.TF]), self._take_transforms
        else:
            topics, take = [bag.find(name, references.TYPES)], self._take_pose
        self.takers: list[tuple[str, Taker]] = [(t, bag.decoded(t, take)) for t in topics]

    def track(self, stamps: Array, arrivals: Array) -> tuple[Track, float]:
        """Return the track in seconds since the first of the feedback's `stamps`.

        The number is how far the reference's clock was ahead, if it was plainly another clock.
        """
        if ':' in self._name:
            self._follow_chain(arrivals, *(x.lstrip('/') for x in self._name.split(':', 1)))
        if len(self._samples) < 3:
            raise AckermannError(f'{self._name} in {self._bag.path} has no valid positions')
        own_stamps, own_arrivals, columns = self._samples.longest_run(arrivals)
        ahead = clock_ahead(own_stamps, own_arrivals, stamps, arrivals)
        time = seconds(own_stamps, stamps[0] + ahead)
        return planar(time, columns, self._bag.report), ahead / SECOND

    def _keep(self, samples: Samples, message: Any, *values: float) -> None:
        if math.isfinite(sum(values)):
            samples.add(stamp_of(message) or self._bag.arrival, self._bag.arrival, *values)

    def _take_pose(self, message: Any) -> None:
        if values := references.values_of(message):
            self._keep(self._samples, message, *values)

    def _take_transforms(self, message: Any) -> None:
        for link in message.transforms:
            child, p, q = (
                link.child_frame_id.lstrip('/'),
                link.transform.translation,
                link.transform.rotation,
            )
            if math.hypot(q.x, q.y, q.z, q.w) > 0.5:
                self._parents[child] = link.header.frame_id.lstrip('/')
                self._keep(self._links[child], link, p.x, p.y, p.z, q.x, q.y, q.z, q.w)

    def _follow_chain(self, during: Array, parent: str, child: str) -> None:
        from scipy.spatial.transform import Rotation, Slerp

        chain: list[tuple[Array, Array, Array]] = []
        while child != parent and len(chain) <= len(self._links) and self._links.get(child):
            chain.insert(0, self._links[child].longest_run(during))
            child = self._parents[child]
        if child != parent or not chain:
            links = ', '.join(f'{above}:{below}' for below, above in self._parents.items())
            raise AckermannError(
                f'no chain of transforms in {self._bag.path} leads down {self._name}; '
                f'it has {links or "none"}'
            )
        stamps, arrivals, _ = max(chain, key=lambda link: len(link[0]))
        position, rotation = np.zeros((len(stamps), 3)), Rotation.identity(len(stamps))
        wanted = seconds(stamps, stamps[0])
        for own_stamps, _, columns in chain:
            time = seconds(own_stamps, stamps[0])
            shift = np.column_stack([np.interp(wanted, time, values) for values in columns[:3]])
            turn = Rotation.from_quat(columns[3:].T)
            turn = Slerp(time, turn)(wanted.clip(time[0], time[-1])) if len(time) > 1 else turn[0]
            position, rotation = position + rotation.apply(shift), rotation * turn
        for stamp, arrival, place, q in zip(stamps, arrivals, position, rotation.as_quat()):
            self._samples.add(stamp, arrival, *place, *q)
