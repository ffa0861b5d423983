"""Reads a reference from TF, taking only what a localiser has added to our own odometry."""

import math
from typing import Any

from scipy.spatial.transform import Rotation

from ..wire.fields import stamp_of

_MOST_FRAMES = 1000
Link = tuple[str, int | None, tuple[float, ...]]
"""The parent, the stamp, and the translation and rotation."""


class Corrections:
    """Between a localiser's updates, PARENT:CHILD only repeats the odometry. So there is a sample
    each time that a link outside the odometry's own changes, and at no other time.
    """

    def __init__(self, name: str, odom_frame: str) -> None:
        self._parent, self._child = (frame.lstrip('/') for frame in name.split(':', 1))
        self._odom = odom_frame
        self._links: dict[str, Link] = {}

    def take(self, message: Any) -> tuple[int | None, tuple[float, ...]] | None:
        """Take a TFMessage. Return a stamp, a position and a quaternion, if it is news."""
        corrected = set()
        for link in message.transforms:
            child, parent = link.child_frame_id.lstrip('/'), link.header.frame_id.lstrip('/')
            p, q = link.transform.translation, link.transform.rotation
            values, last = (p.x, p.y, p.z, q.x, q.y, q.z, q.w), self._links.get(child)
            valid = math.isfinite(sum(values)) and math.hypot(*values[3:]) > 0.5
            if valid and (last or len(self._links) < _MOST_FRAMES):
                self._links[child] = parent, stamp_of(link), values
                if last and parent != self._odom and math.dist(last[2], values) > 1e-7:
                    corrected.add(child)
        return self._sample(corrected) if corrected else None

    @property
    def missing(self) -> str:
        """Where the chain of frames is broken, if it is."""
        top = self._chain()[1]
        return '' if top == self._parent else f'no transform leads from {self._parent} to {top}'

    def _chain(self) -> tuple[dict[str, Link], str]:
        """Return the links from the child upwards, and the frame at which they end."""
        chain, frame = dict[str, Link](), self._child
        while frame != self._parent and frame in self._links and frame not in chain:
            chain[frame] = self._links[frame]
            frame = chain[frame][0]
        return chain, frame

    def _sample(self, corrected: set[str]) -> tuple[int | None, tuple[float, ...]] | None:
        chain, frame = self._chain()
        if frame != self._parent or not (changed := corrected & chain.keys()):
            return None
        # A localiser stamps its link in the future. The pose is as of the odometry's latest.
        odometry = [stamp for parent, stamp, _ in chain.values() if parent == self._odom]
        position, rotation = [0.0, 0.0, 0.0], Rotation.identity()
        for _, _, values in chain.values():
            turn = Rotation.from_quat(values[3:])
            position, rotation = turn.apply(position) + values[:3], turn * rotation
        stamp = odometry[0] if odometry else chain[changed.pop()][1]
        return stamp, (*position, *rotation.as_quat())
