"""Markers and a path for RViz, computed only while someone subscribes."""

import math
from collections import deque
from typing import Any

from ..core import Estimate, Odometry
from ..core.units import SECOND
from ..core.vehicle.figure import Line, arc, figure
from ..wire.messages import header
from ..wire.template import Fields
from .base import BaseNode
from .serializing import build

_MARKERS, _PATH = 'visualization_msgs/msg/MarkerArray', 'nav_msgs/msg/Path'
_CUBE, _SPHERE, _LINE_STRIP, _LINE_LIST = 1, 2, 4, 5
_DELETE = 2
_PERIOD = 0.1
_LONGEST_PATH = 1000
_GREY, _BLUE, _ORANGE = (0.8, 0.8, 0.8), (0.3, 0.6, 1.0), (1.0, 0.6, 0.1)


def _point(z: complex) -> Fields:
    return {'x': z.real, 'y': z.imag}


def _pose(z: complex, yaw: float) -> Fields:
    orientation = {'z': math.sin(yaw / 2), 'w': math.cos(yaw / 2)}
    return {'position': _point(z), 'orientation': orientation}


class Display:
    """Publishes ~/markers and ~/path. `review` it to notice subscribers."""

    def __init__(self, node: BaseNode, odometry: Odometry) -> None:
        self._node, self._odometry = node, odometry
        self.estimate: Estimate | None = None
        """The last one published."""
        self._markers = node.output(_MARKERS, '~/markers').publisher
        self._path = node.output(_PATH, '~/path').publisher
        self._trail: deque[Any] = deque(maxlen=_LONGEST_PATH)
        self._last: complex | None = None
        self._timer = node.timer(_PERIOD, self._draw)
        self._timer.cancel()
        self._watched = False

    def review(self) -> bool:
        """Return whether anyone watches, and send the path, which is too long to send oftener."""
        estimate, path_wanted = self.estimate, self._path.get_subscription_count()
        watched = bool(path_wanted or self._markers.get_subscription_count())
        if watched != self._watched:
            self._watched = watched
            (self._timer.reset if watched else self._timer.cancel)()
        if not path_wanted:
            self._trail.clear()
            self._last = None
        elif estimate:
            path = build(_PATH, {'header': self._header(estimate, self._node.settings.odom_frame)})
            path.poses = list(self._trail)
            self._path.publish(path)
        return watched

    def _header(self, estimate: Estimate, frame: str) -> Fields:
        return header(*divmod(estimate.stamp, SECOND), frame)

    def _draw(self) -> None:
        if not (estimate := self.estimate):
            return
        here = complex(estimate.x, estimate.y)
        if (
            self._last is None
            or abs(here - self._last) > self._node.settings.dimensions.wheelbase / 10
        ):
            self._last = here
            top, pose = (
                self._header(estimate, self._node.settings.odom_frame),
                _pose(here, estimate.yaw),
            )
            self._trail.append(
                build('geometry_msgs/msg/PoseStamped', {'header': top, 'pose': pose})
            )
        if self._markers.get_subscription_count():
            array = build(_MARKERS, {})
            array.markers = [
                build('visualization_msgs/msg/Marker', x) for x in self._car(estimate)
            ]
            self._markers.publish(array)

    def _car(self, estimate: Estimate) -> list[Fields]:
        settings, curvature = self._node.settings, self._odometry.curvature
        sizes = settings.dimensions
        length, radius, shift = (
            sizes.wheelbase,
            sizes.wheel_radius,
            sizes.base_offset - settings.geometry.pivot,
        )
        car = figure(settings.geometry, settings.geometry.steering(curvature), 10 * length)
        markers: list[Fields] = []

        def add(
            name: str, kind: int, colour: tuple[float, ...], *size: float, **more: Any
        ) -> None:
            markers.append({
                'header': self._header(estimate, settings.base_frame), 'ns': name,
                'id': len(markers), 'type': kind,
                'frame_locked': True, 'scale': dict(zip('xyz', size)),
                'color': dict(zip('rgba', (*colour, 1.0))), **more,
            })  # fmt: skip

        def ends(lines: list[Line]) -> list[Fields]:
            return [_point(end - shift) for line in lines for end in line]

        for hub, angle in car.wheels:
            pose = _pose(hub - shift, angle)
            add('wheels', _CUBE, _GREY, 2 * radius, 0.6 * radius, 0.6 * radius, pose=pose)
        add('frame', _LINE_LIST, _GREY, length / 40, points=ends(car.frame))
        add('normals', _LINE_LIST, _BLUE, length / 100, points=ends(car.normals))
        ahead = math.copysign(max(2 * length, abs(estimate.speed)), estimate.speed + 1e-3)
        points = [_point(z - shift) for z in arc(curvature, ahead, 20)]
        add('arc', _LINE_STRIP, _ORANGE, length / 40, points=points)
        centre = {'pose': _pose(car.centre - shift, 0.0)} if car.centre else {'action': _DELETE}
        add('centre', _SPHERE, _BLUE, *[length / 8] * 3, **centre)
        return markers
