"""Scales Nav2's two path followers to a car. docs/nav2.md gives each rule and its reason."""

import math
from typing import NamedTuple

from .changes import Changes, Values

_CRITICS = ('Constraint', 'Cost', 'Goal', 'GoalAngle', 'PathAlign', 'PathFollow', 'PathAngle')

_HORIZON = 2.8
"""Seconds that MPPI looks ahead, with Nav2's stock steps."""

_PULL = 5.0 * 0.05 / 0.015
"""MPPI's speed levels off at this × vx_std²: PathFollow's stock weight × model_dt ÷ gamma."""

_NEAR = 0.4
"""The share of the planned radius that pure pursuit looks ahead in the tightest turn."""


class Controller(NamedTuple):
    """Its `values`, those that it gets only `if_new`, and bounds on others that it may have."""

    values: Values
    if_new: Values
    least: dict[str, float]
    most: dict[str, float]


def path_ahead(car: Changes) -> float:
    """Return the metres of the plan that a controller must see, to drive at full speed."""
    return max(2.0, 1.2 * _HORIZON * car.speed)


def rpp(car: Changes) -> Controller:
    """Return Regulated Pure Pursuit's parameters."""
    right, left = car.settings.geometry.steering_range
    reaction = max(0.5, 0.25 + max(-right, left) / car.settings.limits.max_steering_rate)
    near = _NEAR * car.radius
    values = {
        'plugin': 'nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController',
        'max_linear_vel' if car.distro == 'lyrical' else 'desired_linear_vel': car.speed,
        'use_rotate_to_heading': False,
        'allow_reversing': car.reverse > 0,
        'use_velocity_scaled_lookahead_dist': True,
        'lookahead_time': round(reaction, 2),
        'min_lookahead_dist': round(near, 3),
        'max_lookahead_dist': round(max(near, reaction * car.speed), 3),
    }
    least = {
        # It looks past a turn that it takes too fast, and then cuts the corner.
        'regulated_linear_scaling_min_radius': max(1.5 * car.radius, car.speed * reaction / _NEAR),
        'approach_velocity_scaling_dist': max(
            0.6, 1.4 * car.speed, min(2 * car.braking_distance, 3 * car.speed)
        ),
        # It slows near obstacles, and looks for them as far ahead as it needs to stop.
        'cost_scaling_dist': max(0.6, car.outer_radius),
        'max_allowed_time_to_collision_up_to_carrot': max(1.0, 0.5 + car.speed / car.slowing),
        'min_approach_linear_velocity': min(0.15, car.speed / 3),
    }
    return Controller(values, {}, least, {})


def mppi(car: Changes) -> Controller:
    """Return MPPI's parameters."""
    radius = round(1.02 * car.tightest, 3)
    cornering = math.sqrt(car.settings.limits.max_lateral_acceleration * radius)
    values: Values = {
        'plugin': 'nav2_mppi_controller::MPPIController',
        'vx_max': car.speed,
        'vx_min': -car.reverse + 0.0,
        'wz_max': round(min(car.speed, cornering) / radius, 3),
        'CostCritic.consider_footprint': True,
        'visualize': False,
    }
    near_goal = max(1.4, 1.2 * car.radius, 2 * car.braking_distance)
    least = {
        'vx_std': max(0.2, math.sqrt(1.75 * car.speed / _PULL)),
        'GoalCritic.threshold_to_consider': near_goal,
        'PathFollowCritic.threshold_to_consider': near_goal,
    }
    # Trials that turn too tightly are punished, which would keep a large car from slowing.
    most = {
        'wz_std': min(0.4, 0.35 / car.tightest),
        'ConstraintCritic.cost_weight': min(4.0, 2 / car.tightest),
    }
    if car.distro == 'lyrical':
        values |= {
            'motion_model': 'ackermann',
            'ackermann.plugin': 'mppi::AckermannMotionModel',
            'ackermann.min_turning_r': radius,
            'TrajectoryValidator.consider_footprint': True,
        }
    else:
        values |= {
            'motion_model': 'Ackermann',
            'AckermannConstraints.min_turning_r': radius,
            'enforce_path_inversion': car.reverse > 0,
        }
        least |= path_handling(car)
    if car.distro != 'humble':
        # Unequal limits would bias its random trials, and stall the car. Braking must be right,
        # and the smoother holds back any speeding up that is too quick.
        values |= {'ax_max': car.slowing, 'ax_min': -car.slowing}
        # Gentle limits keep its trials close together, so it must choose among them more sharply.
        most['temperature'] = min(max(0.3 * (car.slowing / 3) ** 2, 0.03), 0.3)
    if car.reverse:
        values['PreferForwardCritic.enabled'] = False
        values['PathAlignCritic.use_path_orientations'] = True
        name, either_way = ('forward_preference', False) if car.distro == 'humble' else ('mode', 2)
        values[f'PathAngleCritic.{name}'] = either_way
    return Controller(values, {'critics': [f'{name}Critic' for name in _CRITICS]}, least, most)


def path_handling(car: Changes) -> dict[str, float]:
    """Return the least values for whatever cuts the plan into pieces for a controller."""
    # The planner's first step may go the wrong way, and is not worth a stop.
    return {
        'prune_distance': path_ahead(car),
        'inversion_xy_tolerance': max(0.2, 0.15 * car.radius),
    }


CONTROLLERS = {'mppi': mppi, 'rpp': rpp}
