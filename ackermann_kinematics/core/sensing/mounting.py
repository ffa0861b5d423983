"""Finds which way is up in a sensor's frame, from static transforms."""

import math

Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]
"""x, y, z, w."""

_MOST_FRAMES = 10_000


class Mounting:
    """The rotations of a static TF tree. Bag replay has no tf2 to ask."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Quaternion]] = {}

    def add(self, parent: str, child: str, rotation: Quaternion) -> None:
        """Take one transform. An invalid rotation is left out."""
        norm = math.hypot(*rotation)
        if 0.5 < norm < 2 and len(self._links) < _MOST_FRAMES:
            x, y, z, w = (part / norm for part in rotation)
            self._links[child.lstrip('/')] = parent.lstrip('/'), (x, y, z, w)

    def up(self, base: str, sensor: str) -> Vector | None:
        """Return the z axis of `base` in the frame `sensor`, if the tree joins them."""
        base_root, upwards = self._path(base)
        sensor_root, downwards = self._path(sensor.lstrip('/') or base)
        if base_root != sensor_root:
            return None
        axis = 0.0, 0.0, 1.0
        for rotation in upwards + [(x, y, z, -w) for x, y, z, w in reversed(downwards)]:
            axis = _rotate(rotation, axis)
        return axis

    def _path(self, frame: str) -> tuple[str, list[Quaternion]]:
        rotations: list[Quaternion] = []
        while frame in self._links and len(rotations) <= len(self._links):
            frame, rotation = self._links[frame]
            rotations.append(rotation)
        return frame, rotations


def _rotate(rotation: Quaternion, vector: Vector) -> Vector:
    (x, y, z, w), (a, b, c) = rotation, vector
    p, q, r = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
    return a + w * p + y * r - z * q, b + w * q + z * p - x * r, c + w * r + x * q - y * p
