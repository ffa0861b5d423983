"""Reads where the car really was: poses, GNSS fixes, or a pair of TF frames."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from ..core import AckermannError
from ..core.units import SECOND
from ..tracks.track import Array, Samples, Track, seconds
from ..wire import messages
from ..wire.fields import stamp_of
from .bag import Bag, Taker

_FIX = 'sensor_msgs/msg/NavSatFix'
TYPES = (
    messages.ODOMETRY,
    'geometry_msgs/msg/PoseStamped',
    'geometry_msgs/msg/PoseWithCovarianceStamped',
    _FIX,
)
_EARTH_RADIUS, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999e-3
_OTHER_CLOCK = 0.5
"""Seconds between the stamps of messages recorded together, beyond any likely latency."""


class Reference:
    """`name` is a topic, or PARENT:CHILD. Give `takers` to `bag.play`, then get the `track`."""

    def __init__(self, bag: Bag, name: str) -> None:
        self._bag, self._name = bag, name
        self._samples = Samples()
        self._links: dict[str, Samples] = defaultdict(Samples)
        self._parents: dict[str, str] = {}
        self._fixes = False
        if ':' in name:
            topics, take = bag.topics_of([messages.TF]), self._take_transforms
        else:
            topics = [bag.find(name, TYPES)]
            self._fixes = bag.types[topics[0]] == _FIX
            take = self._take_fix if self._fixes else self._take_pose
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
        ahead = int(np.median(own_stamps - own_arrivals) - np.median(stamps - arrivals))
        ahead *= abs(ahead) > _OTHER_CLOCK * SECOND
        time = seconds(own_stamps, stamps[0] + ahead)
        if self._fixes:
            return Track(time, _east_north(*columns), None), ahead / SECOND
        x, y, z, qx, qy, qz, qw = columns
        # The car's nose, whatever the length of the quaternion.
        ahead_x, ahead_y = qw * qw + qx * qx - qy * qy - qz * qz, 2 * (qw * qz + qx * qy)
        width, depth, height = (np.ptp(np.quantile(axis, [0.02, 0.98])) for axis in (x, y, z))
        if height > 0.1 * width and depth < 0.1 * height:
            self._bag.report(
                'y up', f'{self._name} moves in x and z, so its y is taken to point up'
            )
            y, ahead_y = -z, 2 * (qw * qy - qx * qz)
        yaw = np.arctan2(ahead_y, ahead_x)
        # A source with no heading leaves its orientation at some constant.
        heading = np.unwrap(yaw) if np.ptp(yaw) > 1e-9 else None
        return Track(time, x + 1j * y, heading), ahead / SECOND

    def _keep(self, samples: Samples, message: Any, *values: float) -> None:
        if math.isfinite(sum(values)):
            samples.add(stamp_of(message) or self._bag.arrival, self._bag.arrival, *values)

    def _take_pose(self, message: Any) -> None:
        pose = getattr(message.pose, 'pose', message.pose)
        p, q = pose.position, pose.orientation
        self._keep(self._samples, message, p.x, p.y, p.z, q.x, q.y, q.z, q.w)

    def _take_fix(self, message: Any) -> None:
        if message.status.status >= 0 and (message.latitude or message.longitude):
            self._keep(self._samples, message, message.latitude, message.longitude)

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


def _east_north(latitude: Array, longitude: Array) -> Array:
    """Return metres east + i × north of the drive's middle, on the WGS 84 ellipsoid's tangent."""
    north, east = np.radians(latitude), np.unwrap(np.radians(longitude))
    middle, east = np.median(north), east - np.median(east)
    normal = _EARTH_RADIUS / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(north) ** 2)
    around, up = normal * np.cos(north), normal * (1 - _ECCENTRICITY_SQUARED) * np.sin(north)
    northing = np.cos(middle) * up - np.sin(middle) * around * np.cos(east)
    return np.asarray(around * np.sin(east) + 1j * (northing - np.median(northing)))
