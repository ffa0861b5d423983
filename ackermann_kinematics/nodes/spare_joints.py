"""Publishes the joints that have no sensor, so that robot_state_publisher can draw the car."""

import math
from collections.abc import Callable

from ..core import Estimate, Odometry
from ..core.units import SECOND
from ..wire import messages
from ..wire.feedback import COMPUTED
from .base import BaseNode
from .serializing import serialize

_PERIOD = SECOND // 40
_LISTENING = SECOND // 2
"""How long to wait for the joints that do have a sensor."""


class SpareJoints:
    """Each wheel and steering pivot, and the centre joint and the drive if the file names them."""

    def __init__(self, node: BaseNode, odometry: Odometry) -> None:
        self._settings, self._odometry = node.settings, odometry
        output = node.output(messages.JOINT_STATE, 'joint_states')
        node.shared_topics.add(output.topic)
        self._send = output.send
        used = {*node.settings.commanded_joints, 'front_wheel'}
        self._mounts = [
            mount
            for key, mount in node.settings.mounts.items()
            if mount.side or key in used or f'joints.{key}' in node.settings.given
        ]
        self._turned = dict.fromkeys((mount.name for mount in self._mounts), 0.0)
        self._writers: dict[tuple[str, ...], Callable[..., bytes]] = {}
        self._first: int | None = None
        self._last = 0

    def publish(self, estimate: Estimate) -> None:
        """Move the joints on to an estimate."""
        stamp, elapsed = estimate.stamp, estimate.stamp - self._last
        if 0 <= elapsed < _PERIOD:
            return
        self._first, self._last = stamp if self._first is None else self._first, stamp
        sensed = {tracker.mount.name for tracker in self._odometry.sensors.joints.with_positions}
        mounts = [mount for mount in self._mounts if mount.name not in sensed]
        if not mounts or 0 <= stamp - self._first < _LISTENING:
            return
        geometry, curvature = self._settings.geometry, self._odometry.curvature
        positions, velocities = [], []
        for mount in mounts:
            rate = 0.0 if mount.steers else mount.rate(curvature, estimate.speed)
            turned = self._turned[mount.name] + rate * min(max(elapsed / SECOND, 0.0), 1.0)
            self._turned[mount.name] = turned = math.remainder(turned, math.tau)
            positions.append(
                mount.angle_writer(geometry)(geometry.steering(curvature), curvature)
                if mount.steers
                else turned
            )
            velocities.append(rate)
        names = tuple(mount.name for mount in mounts)
        if names not in self._writers:
            self._writers[names] = messages.joint_state_writer(serialize, names, COMPUTED)
        self._send(self._writers[names](*divmod(stamp, SECOND), *positions, *velocities))
