"""The shapes in a picture of a steered car, for Matplotlib and RViz alike.

Points are complex numbers x + iy in metres, about the midpoint of the rear axle.
"""

import cmath
from typing import NamedTuple

from .geometry import LEFT, RIGHT, Geometry
from .pose import Pose

Line = tuple[complex, complex]


class Wheel(NamedTuple):
    """Where a wheel's hub is, and where it points."""

    hub: complex
    angle: float


class Figure(NamedTuple):
    """The wheels, front left and front right first, with a normal for each, and the frame."""

    wheels: list[Wheel]
    normals: list[Line]
    frame: list[Line]
    centre: complex | None
    """The turning centre, unless it is out of reach."""


def figure(geometry: Geometry, steering: float, reach: float) -> Figure:
    """Return the car at a steering angle, with normals no longer than about `reach`."""
    front, rear = 0.5j * geometry.front_track, 0.5j * geometry.track_width
    nose = complex(geometry.wheelbase)
    wheels = [Wheel(nose + s * front, geometry.wheel_angle(steering, s)) for s in (LEFT, RIGHT)]
    wheels += [Wheel(rear, 0.0), Wheel(-rear, 0.0)]
    radius = geometry.radius(steering)
    centre = 1j * radius if abs(radius) <= reach else None
    inwards = -1j if steering < 0 else 1j
    normals = [
        (hub, hub + inwards * cmath.rect(reach if centre is None else abs(centre - hub), angle))
        for hub, angle in wheels
    ]
    frame = [(rear, -rear), (0j, nose), (nose + front, nose - front)]
    return Figure(wheels, normals, frame, centre)


def arc(curvature: float, distance: float, steps: int) -> list[complex]:
    """Return points along the path of the rear axle's midpoint."""
    poses = (Pose().advance(distance * step / steps, curvature) for step in range(steps + 1))
    return [complex(pose.x, pose.y) for pose in poses]
