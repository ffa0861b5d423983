"""Works out Nav2's parameters for a car. Names follow Nav2's source for each distro."""

import math
from typing import Any

from ..core import AckermannError, Settings
from ..core.model.response import Response
from .base import Base

PLUGINS = {
    'mppi': 'nav2_mppi_controller::MPPIController',
    'rpp': 'nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController',
}
BEHAVIOURS = {'backup': 'BackUp', 'drive_on_heading': 'DriveOnHeading', 'wait': 'Wait'}

_STOCK_SPEED, _STOCK_ACCELERATION = 0.5, 2.5
_CRITICS = ('Constraint', 'Cost', 'Goal', 'GoalAngle', 'PathAlign', 'PathFollow', 'PathAngle')

_HORIZON = 2.8
"""Seconds that MPPI looks ahead, with Nav2's stock steps."""

_PULL = 5.0 * 0.05 / 0.015
"""MPPI's speed levels off at this × vx_std²: PathFollow's stock weight × model_dt ÷ gamma."""

Values = dict[str, Any]


class Changes:
    """`radius` is the wider of the car's two tightest turns, plus a `margin` as a fraction.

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
        self.radius = round(max(*turns, settings.geometry.lever / 4) * (1 + margin), 3)
        self.reverse = min(
            limit(settings.limits.max_reverse_speed, 'min_velocity', self.speed), self.speed
        )
        self._speeding_up = limit(
            settings.limits.max_acceleration, 'max_accel', _STOCK_ACCELERATION
        )
        self._slowing = limit(settings.limits.max_deceleration, 'max_decel', _STOCK_ACCELERATION)
        cornering = math.sqrt(settings.limits.max_lateral_acceleration * self.radius)
        self._yaw_rate = round(min(self.speed, cornering) / self.radius, 3)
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
            'analytic_expansion_max_length': round(max(3.0, 5 * self.radius), 3),
        }

    def controller(self, kind: str) -> tuple[Values, Values]:
        """Return a controller's parameters, and those that only a newly added one gets."""
        values: Values = {'plugin': PLUGINS[kind]}
        if kind == 'rpp':
            values |= {
                'max_linear_vel' if self.distro == 'lyrical' else 'desired_linear_vel': self.speed,
                'use_rotate_to_heading': False,
                'allow_reversing': self.reverse > 0,
                'regulated_linear_scaling_min_radius': round(1.5 * self.radius, 3),
            }
            return values, {'lookahead_dist': round(max(0.6, 0.8 * self.radius), 3)}
        values |= {
            'vx_max': self.speed,
            'vx_min': -self.reverse + 0.0,
            'wz_max': self._yaw_rate,
            'CostCritic.consider_footprint': True,
        }
        if self.distro == 'lyrical':
            values |= {
                'motion_model': 'ackermann',
                'ackermann.plugin': 'mppi::AckermannMotionModel',
                'ackermann.min_turning_r': self.radius,
                'TrajectoryValidator.consider_footprint': True,
            }
        else:
            values |= {
                'motion_model': 'Ackermann',
                'AckermannConstraints.min_turning_r': self.radius,
                'enforce_path_inversion': self.reverse > 0,
            }
        if self.distro != 'humble':
            # Unequal limits would bias its random trials, and stall the car.
            gentler = min(self._speeding_up, self._slowing)
            values |= {'ax_max': gentler, 'ax_min': -gentler}
        if self.reverse:
            values['PreferForwardCritic.enabled'] = False
            values['PathAlignCritic.use_path_orientations'] = True
            either_way = ('forward_preference', False) if self.distro == 'humble' else ('mode', 2)
            values[f'PathAngleCritic.{either_way[0]}'] = either_way[1]
        return values, {'critics': [f'{name}Critic' for name in _CRITICS]}

    def floors(self, kind: str) -> dict[str, float]:
        """Return the least that some of a controller's parameters may be. None is below stock."""
        if kind == 'rpp':
            braking = min(self.speed**2 / self._slowing, 3 * self.speed)
            least = {'approach_velocity_scaling_dist': max(0.6, 1.4 * self.speed, braking)}
        else:
            near_goal = max(1.4, 1.2 * self.radius)
            least = {
                'vx_std': max(0.2, math.sqrt(1.75 * self.speed / _PULL)),
                'GoalCritic.threshold_to_consider': near_goal,
                'PathFollowCritic.threshold_to_consider': near_goal,
            }
            if self.distro != 'lyrical':
                least['prune_distance'] = self.path_ahead
        return {name: round(value, 2) for name, value in least.items()}

    @property
    def path_ahead(self) -> float:
        """The metres of the plan that a controller must see, to drive at full speed."""
        return round(max(2.0, 1.2 * _HORIZON * self.speed), 2)

    def servers(self) -> dict[str, Values]:
        """Return what each node needs, apart from its plugins."""
        base, odom = self.settings.base_frame, self.settings.odom_frame
        topic = {'odom_topic': self._odom_topic}
        costmap = {'robot_base_frame': base, 'footprint': str(self.footprint)}
        # The yaw rate must keep pace with the speed, or the smoother would bend the path.
        turning = round(max(3.2, max(self._speeding_up, self._slowing) / self.radius), 3)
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
                'max_velocity': [self.speed, 0.0, self._yaw_rate],
                # A lower reverse limit would clip the speed alone. Our node keeps to the curve.
                'min_velocity': [-self.speed if self.reverse else 0.0, 0.0, -self._yaw_rate],
                'max_accel': [self._speeding_up, 0.0, turning],
                'max_decel': [-self._slowing, 0.0, -turning],
                **topic,
            },
        }
        if self.distro != 'humble':
            frames = {'base_frame': base, 'fixed_frame': odom}
            servers['collision_monitor'] = {'base_frame_id': base, 'odom_frame_id': odom}
            servers['docking_server'] = frames | (topic if self.distro == 'lyrical' else {})
            servers['following_server'] = frames | topic
        return servers
