"""Reads where the car really was from a decoded pose or GNSS fix."""

import math
from typing import Any

from . import messages

TYPES = (
    messages.ODOMETRY,
    'geometry_msgs/msg/PoseStamped',
    'geometry_msgs/msg/PoseWithCovarianceStamped',
    'sensor_msgs/msg/NavSatFix',
)


def values_of(message: Any) -> tuple[float, ...]:
    """Return a position and a quaternion, or a latitude and a longitude, or nothing if invalid."""
    values: tuple[float, ...]
    if hasattr(message, 'latitude'):
        fixed = message.status.status >= 0 and (message.latitude or message.longitude)
        values = (message.latitude, message.longitude) if fixed else ()
    else:
        pose = getattr(message.pose, 'pose', message.pose)
        p, q = pose.position, pose.orientation
        values = p.x, p.y, p.z, q.x, q.y, q.z, q.w
    return values if math.isfinite(sum(values)) else ()
