"""Works out Nav2's parameters for a car. Names follow Nav2's source for each distro."""

import math
from typing import Any

from ..core import AckermannError, Settings
from ..core.model.response import Response
from .base import Base

BEHAVIOURS = {'backup': 'BackUp', 'drive_on_heading': 'DriveOnHeading', 'wait': 'Wait'}

_STOCK_SPEED, _STOCK_ACCELERATION = 0.5, 2.5

Values = dict[str, Any]


class Changes:
    """`tightest` is the wider of the car's two tightest turns. `radius` adds a `margin` to it.

    What the car's file leaves open is taken from the `base` file, and failing that from stock.
    """

    def __init__(self, settings: Settings, distro: str, margin: float, base: Base) -> None:
        self.settings, self.distro, self._odom_topic = settings, distro, base.odom_topic

        def limit(ours: float, theirs: str, stock: float) -> float:
            return ours if ours < math.inf else base.limit(theirs, stock)

        self.speed = limit(settings.limits.max_speed, 'max_velocity', _STOCK_SPEED)
        turns = Response.for_commands(settings).turning_radii(
            self.speed, settings.limits.max_lateral_acceleration
        )
        if max(turns) == math.inf:
            raise AckermannError('with this calibration the car cannot turn one way at all')
        # The planners need some radius, even for a tricycle that can turn on the spot.
        self.tightest = max(*turns, settings.geometry.lever / 4)
        self.radius = round(self.tightest * (1 + margin), 3)
        self.reverse = min(
            limit(settings.limits.max_reverse_speed, 'min_velocity', self.speed), self.speed
        )
        self._speeding_up = limit(
            settings.limits.max_acceleration, 'max_accel', _STOCK_ACCELERATION
        )
        self.slowing = limit(settings.limits.max_deceleration, 'max_decel', _STOCK_ACCELERATION)
        self.braking_distance = self.speed**2 / (2 * self.slowing)
        # The body is not among the parameters, so this outline just clears the tyres.
        rear, front = (
            1.2 * settings.dimensions.wheel_radius,
            1.2 * settings.dimensions.front_wheel_radius,
        )
        geometry = settings.geometry
        sweep = math.sin(min(geometry.max_wheel_angle + 0.3, math.pi / 2))
        side = max(
            axle.half + axle.kingpin + tyre * (sweep if axle.x else 0.5)
            for axle, tyre in ((geometry.rear, rear), (geometry.front, front))
        )
        ends = settings.dimensions.wheelbase + front, -rear
        nose, tail = (round(x - settings.dimensions.base_offset, 3) for x in ends)
        side = round(side, 3)
        rear_axle, half = -settings.dimensions.base_offset, settings.dimensions.track_width / 2
        body = base.footprint_around(rear_axle, rear_axle + settings.dimensions.wheelbase, half)
        self.guessed_footprint = not body
        self.footprint = body or [[nose, side], [nose, -side], [tail, -side], [tail, side]]
        self.outer_radius = math.ceil(100 * max(math.hypot(*c) for c in self.footprint)) / 100

    def plugin(self, package: str, name: str) -> str:
        """Return the name of a planner or a behaviour."""
        return f'{package}{"/" if self.distro == "humble" else "::"}{name}'

    def planner(self) -> Values:
        """Return Smac Hybrid's parameters."""
        return {
            'plugin': self.plugin('nav2_smac_planner', 'SmacPlannerHybrid'),
            'motion_model_for_search': 'REEDS_SHEPP' if self.reverse else 'DUBIN',
            'minimum_turning_radius': self.radius,
            # Its final stretch ignores reverse_penalty, so that is kept shorter than a U-turn.
            'analytic_expansion_max_length': round((3.1 if self.reverse else 5) * self.radius, 3),
            'reverse_penalty': 3.0,
            # Its first step is free in either direction, and a change of mind should cost more.
            'change_penalty': 0.5,
            'lookup_table_size': round(min(20.0, (12 if self.reverse else 5) * self.radius), 1),
        }

    @property
    def sight(self) -> float:
        """The metres from the base frame at which obstacles must be known."""
        ahead = max(self.radius, 3 * self.speed, 2 * self.braking_distance)
        return round(self.outer_radius + ahead, 1)

    def servers(self) -> dict[str, Values]:
        """Return what each node needs, apart from its plugins."""
        base, odom = self.settings.base_frame, self.settings.odom_frame
        topic = {'odom_topic': self._odom_topic}
        costmap = {'robot_base_frame': base, 'footprint': str(self.footprint)}
        # The yaw rate must keep pace with the speed, or the smoother would bend the path.
        turning = round(max(3.2, max(self._speeding_up, self.slowing) / self.radius), 3)
        # A limit on the yaw rate that was ever reached would widen the turn.
        swing = round(self.speed / self.tightest, 3)
        servers: dict[str, Values] = {
            'amcl': {'base_frame_id': base, 'odom_frame_id': odom},
            'bt_navigator': {'robot_base_frame': base, **topic},
            'controller_server': {**topic},
            'local_costmap/local_costmap': {**costmap, 'global_frame': odom},
            'global_costmap/global_costmap': costmap,
            'behavior_server': {
                'robot_base_frame': base,
                'global_frame' if self.distro == 'humble' else 'local_frame': odom,
            },
            'velocity_smoother': {
                'scale_velocities': True,
                'max_velocity': [self.speed, 0.0, swing],
                # A lower reverse limit would clip the speed alone. Our node keeps to the curve.
                'min_velocity': [-self.speed if self.reverse else 0.0, 0.0, -swing],
                'max_accel': [self._speeding_up, 0.0, turning],
                'max_decel': [-self.slowing, 0.0, -turning],
                **topic,
            },
        }
        if self.distro != 'humble':
            frames = {'base_frame': base, 'fixed_frame': odom}
            servers['collision_monitor'] = {'base_frame_id': base, 'odom_frame_id': odom}
            servers['docking_server'] = frames | (topic if self.distro == 'lyrical' else {})
            servers['following_server'] = frames | topic
        return servers
