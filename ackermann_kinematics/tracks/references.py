"""Turns a reference's samples into a track on the ground, and on the feedback's clock."""

import numpy as np

from ..core.errors import Report, ignore
from ..core.units import SECOND
from .track import Array, Track

_EARTH_RADIUS, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999e-3
_OTHER_CLOCK = 0.5
"""Seconds between the stamps of messages that arrive together, beyond any likely latency."""


def clock_ahead(own_stamps: Array, own_arrivals: Array, stamps: Array, arrivals: Array) -> int:
    """Return how far a reference's stamps are ahead of the feedback's, if on another clock."""
    ahead = int(np.median(own_stamps - own_arrivals) - np.median(stamps - arrivals))
    return ahead * (abs(ahead) > _OTHER_CLOCK * SECOND)


def planar(time: Array, columns: Array, report: Report = ignore) -> Track:
    """Return the track in columns of a position and a quaternion, or of latitude and longitude."""
    if len(columns) == 2:
        return Track(time, _east_north(*columns), None)
    x, y, z, qx, qy, qz, qw = columns
    # The car's nose, whatever the length of the quaternion.
    ahead_x, ahead_y = qw * qw + qx * qx - qy * qy - qz * qz, 2 * (qw * qz + qx * qy)
    width, depth, height = (np.ptp(np.quantile(axis, [0.02, 0.98])) for axis in (x, y, z))
    if height > 0.25 * width and depth < 0.1 * height:
        report('y up', 'the reference moves in x and z, so its y is taken to point up')
        y, ahead_y = -z, 2 * (qw * qy - qx * qz)
    yaw = np.arctan2(ahead_y, ahead_x)
    # A source with no heading leaves its orientation at some constant.
    return Track(time, x + 1j * y, np.unwrap(yaw) if np.ptp(yaw) > 1e-9 else None)


def _east_north(latitude: Array, longitude: Array) -> Array:
    """Return metres east + i × north of the drive's middle, on the WGS 84 ellipsoid's tangent."""
    north, east = np.radians(latitude), np.unwrap(np.radians(longitude))
    middle, east = np.median(north), east - np.median(east)
    normal = _EARTH_RADIUS / np.sqrt(1 - _ECCENTRICITY_SQUARED * np.sin(north) ** 2)
    around, up = normal * np.cos(north), normal * (1 - _ECCENTRICITY_SQUARED) * np.sin(north)
    northing = np.cos(middle) * up - np.sin(middle) * around * np.cos(east)
    return np.asarray(around * np.sin(east) + 1j * (northing - np.median(northing)))
