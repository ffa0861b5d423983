"""The two pictures of the geometry: the wheels about their turning centre, and the path."""

import cmath
import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from ..core import Geometry, Pose
from ..core.vehicle.figure import Figure, arc, figure
from .plots import BLUE, DARK, GREY, ORANGE, label

_CORNERS = np.array([1 + 0.35j, -1 + 0.35j, -1 - 0.35j, 1 - 0.35j])


def _car(axes: Axes, car: Figure, size: float, pose: Pose, colour: str) -> None:
    origin, heading = complex(pose.x, pose.y), cmath.rect(1, pose.yaw)
    for line in origin + heading * np.array(car.frame):
        axes.plot(line.real, line.imag, colour, lw=2)
    for hub, angle in car.wheels:
        tyre = origin + heading * (hub + cmath.rect(size, angle) * _CORNERS)
        axes.add_patch(Polygon(np.column_stack([tyre.real, tyre.imag]), color=colour, zorder=3))


def draw(left: Axes, right: Axes, geometry: Geometry, steering: float, distance: float) -> None:
    """Draw the car at a steering angle on `left`, and its path over `distance` on `right`."""
    length, curvature = geometry.wheelbase, geometry.curvature(steering)
    car, size = figure(geometry, steering, 8 * length), length / 7
    if car.centre is None:
        car = figure(geometry, steering, 1.5 * length)
    _car(left, car, size, Pose(), DARK)
    for index, line in enumerate(np.array(car.normals)):
        left.plot(
            line.real, line.imag, BLUE, lw=1, ls='--', label=None if index else 'wheel normals'
        )
    if car.centre:
        left.plot(0, car.centre.imag, 'o', color=ORANGE, zorder=4, label='turning centre')
    for hub, angle in (wheel for wheel in car.wheels if abs(wheel.hub.real) > length / 1e6):
        where = hub.real + 1.5 * size, hub.imag
        left.annotate(f'{math.degrees(angle):.1f}°', where, va='center', annotation_clip=False)
    left.update_datalim([(1.6 * length, 0)])
    turn = f'Turning radius {abs(1 / curvature):.3f} m' if curvature else 'Straight ahead'
    label(left, turn)

    end = Pose().advance(distance, curvature)
    path = np.array(arc(curvature, distance, min(100 + round(20 * abs(end.yaw)), 5000)))
    _car(right, car, size, Pose(), '#dddddd')
    _car(right, car, size, end, GREY)
    right.plot(
        path.real,
        path.imag,
        BLUE,
        lw=2,
        zorder=4,
        label='pivot line' if geometry.pivot else 'rear midpoint',
    )
    tip = complex(end.x, end.y) + cmath.rect(0.6 * length, end.yaw)
    arrow = {'arrowstyle': '-|>', 'color': ORANGE, 'lw': 2, 'shrinkA': 0}
    right.annotate('', (tip.real, tip.imag), (end.x, end.y), arrowprops=arrow, zorder=5)
    right.plot(end.x, end.y, 'o', color=ORANGE, zorder=5, label='final pose')
    label(right, f'Ends at ({end.x:.3f}, {end.y:.3f}) m, heading {math.degrees(end.yaw):.1f}°')
