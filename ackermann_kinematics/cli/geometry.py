"""ackermann geometry."""

import json
import math
from argparse import Namespace
from typing import Any

from ..core import LEFT, RIGHT, AckermannError, Geometry, Pose
from .common import Outputs, settings_of

Row = tuple[str, Any, str]


def run(arguments: Namespace) -> None:
    """Print, and perhaps draw, what one command does."""
    geometry = settings_of(arguments, {'wheel_radius': 1.0}).geometry
    steering, speed, duration = arguments.steering, arguments.speed, arguments.duration
    if duration < 0 or abs(speed) * duration > 1e9:
        raise AckermannError('--duration must be 0 or more, for a distance under a million km')
    if steering is None:
        steering = math.copysign(
            math.atan2(geometry.lever, abs(arguments.radius)), arguments.radius
        )
    try:
        rows = _rows(geometry, steering, speed, duration)
    except AckermannError as error:
        left, right = geometry.turning_radii
        hint = f' (radii of {right:.3f} m and {left:.3f} m)'
        if arguments.radius is None and 2 <= abs(steering) <= 90:
            hint = f'; for degrees, write {steering:g}deg'
        raise AckermannError(f'{error}{hint}') from None

    with Outputs(arguments) as outputs:
        if picture := outputs.picture(arguments.plot):
            from ..plotting import drawing, plots

            figure, (left_axes, right_axes) = plots.panels(2)
            drawing.draw(left_axes, right_axes, geometry, steering, speed * duration)
            plots.save(figure, picture)
        if arguments.json:
            print(json.dumps({name: value for name, value, _ in rows}, indent=2))
        else:
            print('\n'.join(map(_line, rows)))


def _rows(geometry: Geometry, steering: float, speed: float, duration: float) -> list[Row]:
    wheels, curvature = geometry.wheels(steering, speed), geometry.curvature(steering)
    pose = Pose().advance(speed * duration, curvature)
    names = ('rear_left_wheel_angle', 'rear_right_wheel_angle') if geometry.pivot else ()
    rear_angles = [(name, x, 'rad') for name, x in zip(names, geometry.rear_angles(steering))]
    rows: list[Row] = [
        ('steering', steering, 'rad'),
        ('speed', speed, 'm/s'),
        ('duration', duration, 's'),
        ('left_wheel_angle', wheels.left_angle, 'rad'),
        ('right_wheel_angle', wheels.right_angle, 'rad'),
        *rear_angles,
        ('inner_wheel', ('left' if steering > 0 else 'right') if steering else None, ''),
        ('curvature', curvature, '1/m'),
        ('radius', 1 / curvature if abs(curvature) > 1e-300 else None, 'm'),
        ('yaw_rate', speed * curvature, 'rad/s'),
        *((name, getattr(wheels, name), 'm/s') for name in wheels._fields[2:]),
        ('final_x', pose.x, 'm'),
        ('final_y', pose.y, 'm'),
        ('final_yaw', pose.yaw, 'rad'),
        ('distance', abs(speed) * duration, 'm'),
    ]
    for side, lock in zip(('left', 'right'), reversed(geometry.steering_range)):
        inner, outer = (
            geometry.wheel_angle(lock, way if lock > 0 else -way, geometry.steered)
            for way in (LEFT, RIGHT)
        )
        rows += [
            (f'tightest_{side}_radius', geometry.radius(lock), 'm'),
            (f'tightest_{side}_steering', lock, 'rad'),
            (f'tightest_{side}_inner_wheel', inner, 'rad'),
            (f'tightest_{side}_outer_wheel', outer, 'rad'),
        ]
    return rows


def _line(row: Row) -> str:
    name, value, unit = row
    text = f'{name.replace("_", " "):27}'
    if not isinstance(value, float):
        return f'{text}{value or ("infinite" if name == "radius" else "neither"):>12}'
    text += f'{round(value, 6) + 0.0:12.6f} {unit}'
    return text + (f'{round(math.degrees(value), 6) + 0.0:13.6f}°' if unit == 'rad' else '')
