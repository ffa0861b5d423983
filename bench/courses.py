"""The cars and courses that Nav2 is tried on. Every course is scaled to its car."""

import math
from typing import NamedTuple

import numpy as np

_NAMES = (
    'wheelbase', 'track_width', 'wheel_radius', 'max_wheel_angle', 'max_speed',
    'max_reverse_speed', 'max_acceleration', 'max_deceleration', 'max_steering_rate',
    'max_lateral_acceleration',
)  # fmt: skip
_CARS = {
    '0.33 m': (0.33, 0.25, 0.05, 0.5, 2.0, 1.0, 2.0, 4.0, 3.0, 3.0),
    '0.5 m': (0.5, 0.35, 0.08, 0.6, 1.5, 0.5, 1.0, 2.5, 2.0, 2.0),
    '2 m': (2.0, 1.0, 0.3, 0.872665, 2.0, 1.0, 1.0, 3.0, 1.0, 3.0),
    '0.65 m, no reverse': (0.65, 0.5, 0.12, 0.6, 1.2, 0.0, 1.5, 0.8, 1.5, 2.0),
    # The rules were not tuned on these two.
    '0.26 m': (0.26, 0.2, 0.04, 0.45, 1.5, 0.8, 1.5, 3.0, 4.0, 2.5),
    '1.4 m': (1.4, 1.0, 0.22, 0.65, 2.8, 1.2, 1.4, 2.5, 1.0, 2.5),
}
CARS = {name: dict(zip(_NAMES, values)) for name, values in _CARS.items()}
CELL = 0.05


class Course(NamedTuple):
    """The car starts at the origin. Boxes are (left, bottom, right, top) on the map."""

    goal: tuple
    room: tuple
    obstacles: tuple = ()

    @property
    def boxes(self):
        """The obstacles, and walls inside the room's edges."""
        a, b, c, d = self.room
        walls = (a, b, a + 0.2, d), (c - 0.2, b, c, d), (a, b, c, b + 0.2), (a, d - 0.2, c, d)
        return np.round(np.array([*walls, *self.obstacles]) / CELL) * CELL

    def grid(self):
        """Return the map's lower left corner, and its cells."""
        corner = self.boxes[:, :2].min(axis=0)
        cells = np.round((self.boxes - np.tile(corner, 2)) / CELL).astype(int)
        grid = np.zeros(cells[:, 2:].max(axis=0)[::-1], np.int8)
        for a, b, c, d in cells:
            grid[b:d, a:c] = 100
        return corner, grid

    def ranges(self, place, angles):
        """Return how far each beam from a place goes."""
        boxes, beams = self.boxes, np.exp(1j * angles)[:, None, None]
        across = (boxes[:, ::2] - place.real) / (beams.real + 1e-12)
        along = (boxes[:, 1::2] - place.imag) / (beams.imag + 1e-12)
        enters = np.maximum(across.min(axis=2), along.min(axis=2))
        leaves = np.minimum(across.max(axis=2), along.max(axis=2))
        return np.where((enters <= leaves) & (enters > 0), enters, np.inf).min(axis=1)

    def clearance(self, outline):
        """Return the least distance from some points, as complex numbers, to any box."""
        x, y, (a, b, c, d) = outline.real[:, None], outline.imag[:, None], self.boxes.T
        return np.hypot(x - np.clip(x, a, c), y - np.clip(y, b, d)).min()


def outline(footprint):
    """Return points along a polygon's edges."""
    corners = np.array([complex(*corner) for corner in footprint])
    return np.linspace(corners, np.roll(corners, 1), 20).ravel()


def courses(settings, body):
    """Return the courses for a car whose outline is `body`. The first four are open."""
    limits, r = (
        settings.limits,
        1 / settings.geometry.curvature(settings.geometry.steering_range[1]),
    )
    length, width = np.ptp(body.real), np.ptp(body.imag)
    margin = 2 * r + length + 1

    def open_course(x, y, yaw):
        room = min(x, 0) - margin, -margin, max(x, 0) + margin, y + 2 * margin
        return Course((x, y, yaw), room)

    run = limits.max_speed**2 / limits.max_acceleration + 6 * limits.max_speed
    lane, leg = 2.5 * width + 0.8, 3 * r + 2 * length + 2
    side, box, back = lane / 2, lane / 5, -length - 1
    kerb, slot = -width / 2 - 0.2, 1.3 * length + r + 0.3
    depth, middle = 1.3 * width + 0.3, -slot / 2 - length / 4
    found = {
        'straight': open_course(run, 0, 0),
        'corner': open_course(3 * r, 3 * r, math.pi / 2),
        'U-turn': open_course(0, 3.5 * r, math.pi),
        'reversing': open_course(-2.5 * r, 0.3 * r, 0),
        'corridor': Course(
            (leg, leg, math.pi / 2),
            (back, -side - 0.2, leg + side + 0.2, leg + length + 1.5),
            (
                (back, side, leg - side, leg + length + 1.5),
                (leg / 3, -side, leg / 3 + box, box * 1.5 - side),
                (leg - side, 0.6 * leg, leg - side + box * 1.5, 0.6 * leg + box),
            ),
        ),
        'park': Course(
            (middle - body.real.mean(), kerb - depth / 2, 0),
            (-slot - margin, kerb - depth - 0.2, margin, lane),
            (
                (-slot - margin, kerb - depth, middle - slot / 2, kerb),
                (middle + slot / 2, kerb - depth, margin, kerb),
            ),
        ),
    }
    if not limits.max_reverse_speed:
        del found['park']
    return found
