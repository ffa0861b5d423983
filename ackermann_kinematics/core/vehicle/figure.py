"""The shapes in a picture of a steered car, for Matplotlib and RViz alike.

Points are complex numbers x + iy in metres, about the middle of the pivot line.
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
    """The wheels, the front ones first, with a normal for each, and the frame."""

    wheels: list[Wheel]
    normals: list[Line]
    frame: list[Line]
    centre: complex | None
    """The turning centre, unless it is out of reach."""


def figure(geometry: Geometry, steering: float, reach: float) -> Figure:
    """Return the car at a steering angle, with normals no longer than about `reach`."""
    wheels, frame = [], [(complex(geometry.rear.x), complex(geometry.front.x))]
    for axle in (geometry.front, geometry.rear):
        for side in (LEFT, RIGHT) if axle.half else (LEFT,):
            angle = geometry.wheel_angle(steering, side, axle)
            hub = complex(axle.x, side * axle.half) + 1j * side * cmath.rect(axle.kingpin, angle)
            wheels.append(Wheel(hub, angle))
        frame.append((complex(axle.x, axle.half), complex(axle.x, -axle.half)))
    radius = geometry.radius(steering)
    centre = 1j * radius if abs(radius) <= reach else None
    inwards = -1j if steering < 0 else 1j
    normals = [
        (hub, hub + inwards * cmath.rect(reach if centre is None else abs(centre - hub), angle))
        for hub, angle in wheels
    ]
    return Figure(wheels, normals, frame, centre)


def arc(curvature: float, distance: float, steps: int) -> list[complex]:
    """Return points along the path of the middle of the pivot line."""
    poses = (Pose().advance(distance * step / steps, curvature) for step in range(steps + 1))
    return [complex(pose.x, pose.y) for pose in poses]
