"""Planar poses, and the exact step along an arc."""

import cmath
import math
from typing import Any, NamedTuple

Number = Any
"""A float, or a NumPy array of them: calibration runs the same formulas over whole drives."""


class Pose(NamedTuple):
    """A position in metres and a heading in radians, anticlockwise from x."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def advance(self, distance: float, curvature: float) -> 'Pose':
        """Return the pose after a signed distance along an arc, exact for any step."""
        return self.moved(distance, 0.0, distance * curvature)

    def moved(self, forward: float, sideways: float, turn: float) -> 'Pose':
        """Return the pose after a steady motion, given as totals in the moving body frame."""
        step = chord(self.yaw, forward, sideways, turn)
        return Pose(self.x + step.real, self.y + step.imag, self.yaw + turn)


def chord(
    yaw: Number,
    forward: Number,
    sideways: Number,
    turn: Number,
    sin: Any = math.sin,
    rect: Any = cmath.rect,
) -> Number:
    """Return the displacement, as x + iy, of a steady motion that starts at heading `yaw`."""
    # The nudge makes sin(h)/h exactly 1 when driving straight, and changes no other result.
    half = turn * 0.5
    nudged = half + 1e-300
    return (1j * sideways + forward) * rect(sin(nudged) / nudged, yaw + half)


def yaw_of(x: Number, y: Number, z: Number, w: Number) -> float:
    """Return the heading of a quaternion of any length."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
