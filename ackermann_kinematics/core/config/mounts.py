"""Which joints a layout has, and what one radian of each means."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ..vehicle.geometry import LEFT, RIGHT, Axle, Geometry
from .groups import Dimensions, JointNames, Wiring


class Mount(NamedTuple):
    """A joint on an `axle`. `side` is LEFT, RIGHT, or 0 for one that serves the whole axle."""

    name: str
    steers: bool
    axle: Axle
    side: int
    scale: float
    """Metres forward, or radians anticlockwise from above, for one radian of the joint."""

    def angle_writer(self, geometry: Geometry) -> Callable[[float, float], float]:
        """Return what gives a steering joint's position, for a centre angle and its curvature."""
        scale, x, y = self.scale, self.axle.x, self.side * self.axle.half

        def central(steering: float, curvature: float) -> float:
            return (steering if x > 0 else -steering) * scale

        def ideal(steering: float, curvature: float) -> float:
            return math.atan2(x * curvature, 1 - y * curvature) * scale

        def linked(steering: float, curvature: float) -> float:
            return geometry.wheel_angle(steering, self.side, self.axle) * scale

        return central if not self.side else ideal if geometry.ackermann_factor == 1 else linked

    def slope_reader(self, geometry: Geometry) -> Callable[[float], float]:
        """Return what undoes `angle_writer`, and gives the tangent of the centre angle."""
        scale, lever, x, y = self.scale, geometry.lever, self.axle.x, self.side * self.axle.half
        way = math.copysign(1.0, x)

        def central(position: float) -> float:
            return way * math.tan(min(max(position * scale, -math.pi / 2), math.pi / 2))

        def ideal(position: float) -> float:
            slope = math.tan(position * scale)
            return slope * lever / (x + y * slope or 1e-16)

        def linked(position: float) -> float:
            return math.tan(geometry.steering_from_wheel(position * scale, self.side, self.axle))

        return central if not self.side else ideal if geometry.ackermann_factor == 1 else linked

    def rate(self, curvature: float, speed: float) -> float:
        """Return the velocity of a joint that rolls. One for a whole axle turns at its mean."""
        rolling = self.axle.rolling
        if self.side:
            return speed * rolling(curvature, self.side) / self.scale
        return speed * (rolling(curvature, LEFT) + rolling(curvature, RIGHT)) * 0.5 / self.scale


def mounts(
    geometry: Geometry, sizes: Dimensions, names: JointNames, wiring: Wiring
) -> dict[str, Mount]:
    """Return the joints by key: those that steer, front first, then the wheels, rear first."""
    found = {}

    def add(key: str, axle: Axle, side: int, radius: float = 0.0) -> None:
        name = getattr(names, key)
        sign = -1.0 if name in wiring.reversed_joints else 1.0
        found[key] = Mount(name, not radius, axle, side, sign * (radius or 1.0))

    sides = ('left', LEFT), ('right', RIGHT)
    front = 'front', geometry.front, sizes.front_wheel_radius
    rear = 'rear', geometry.rear, sizes.wheel_radius
    for end, axle, _ in (front, rear):
        for word, side in sides if axle.x and axle.half else ():
            add(f'{end}_{word}_steering', axle, side)
    add('steering', geometry.steered, 0)
    for end, axle, radius in (rear, front):
        for word, side in sides if axle.half else ():
            add(f'{end}_{word}_wheel', axle, side, radius)
    if not geometry.front.half:
        add('front_wheel', geometry.front, 0, sizes.front_wheel_radius)
    _, axle, radius = front if wiring.driven_wheels == 'front' else rear
    add('drive', axle, 0, radius / wiring.drive_ratio)
    return found


def default_commands(found: dict[str, Mount], wiring: Wiring) -> tuple[str, ...]:
    """Return the keys of each steered wheel's pivot and of each driven wheel."""
    steering = [key for key, mount in found.items() if mount.steers and mount.side]
    wheels: list[str] = []
    for end in ('rear', 'front'):
        if wiring.driven_wheels in (end, 'all'):
            wheels += [k for k in found if k.startswith(end) and k.endswith('wheel')] or ['drive']
    return (*(steering or ['steering']), *wheels)
