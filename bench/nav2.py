"""Simulated cars under Nav2's own servers, wherever those are installed."""

import itertools
import math
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from ament_index_python import get_packages_with_prefixes

from support.ros import Ros

from .courses import CARS, Course, courses
from .world import Trip, World

_CONTROLLERS = 'mppi', 'rpp'
_OPEN = 'straight', 'corner', 'U-turn', 'reversing'
_CROOKED = {
    'speed_gain': 1.08, 'steering_gain': 0.8, 'steering_offset': 0.05, 'steering_delay': 0.05,
    'speed_noise': 0.01, 'steering_noise': 0.003,
}  # fmt: skip


def _side_by_side(job, folder, cases):
    """Yield each case with its result. Most of the time is spent waiting for the cars."""
    if 'nav2_bringup' not in get_packages_with_prefixes():
        print('Nav2 is not installed.')
        return
    with ProcessPoolExecutor(min(len(cases), 2 * os.cpu_count()), get_context('spawn')) as pool:
        yield from zip(cases, pool.map(job, itertools.repeat(folder), itertools.count(), cases))


def _ros(folder, number):
    os.environ['ROS_DOMAIN_ID'] = str(215 + (int(os.environ['ROS_DOMAIN_ID']) + number) % 17)
    (own := folder / str(number)).mkdir()
    return Ros(own)


def _tour(folder, number, case):
    trips = []
    with _ros(folder, number) as ros:
        world = World(ros, CARS[case[0]], case[1])
        for name, course in 3 * list(courses(world.settings, world.body).items()):
            world.enter(course)
            trips.append((name, world.drive(course.goal)))
    return trips


def _columns(trips, *names):
    return Trip(*map(np.array, zip(*(trip for name, trip in trips if name in names or not names))))


def nav2(folder):
    """Three runs of each course, car and controller, with a true localiser."""
    yield (
        'Car', 'Controller', 'Goals reached', 'Recoveries: open, all', 'Least clearance',
        'Top speed', 'Fastest arrival', 'At full lock', 'U-turn in reverse', 'Path error',
    )  # fmt: skip
    cases = list(itertools.product(CARS, _CONTROLLERS))
    for (car, controller), trips in _side_by_side(_tour, folder, cases):
        every = _columns(trips)
        missed = ', '.join(sorted({name for name, trip in trips if not trip.reached}))
        yield (
            car,
            controller.upper(),
            f'{every.reached.sum()} of {len(trips)}' + f' (not {missed})' * bool(missed),
            f'{_columns(trips, *_OPEN).recoveries.sum()}, {every.recoveries.sum()}',
            f'{every.clearance.min():.2f} m',
            f'{_columns(trips, "straight").fastest.min() / CARS[car]["max_speed"]:.0%}',
            f'{every.arrival[every.reached].max(initial=0):.2f} m/s',
            f'{np.average(every.at_lock, weights=every.seconds):.1%}',
            f'{_columns(trips, "U-turn").backwards.max():.0%}',
            f'{100 * every.path_error.mean():.1f} cm',
        )


def _laps(folder, number, case):
    controller, learns = case
    pillars = [(x, y, x + 0.4, y + 0.4) for x, y in ((3, 2.5), (-2.5, 3), (9, -1.5), (3.5, 8))]
    goals = (6, 0, 0), (6, 5.5, math.pi / 2), (0, 6, -math.pi / 2), (6.5, 3.5, math.pi), (0, 0, -2)
    with _ros(folder, number) as ros:
        car = CARS['0.5 m'] | {'correct_commands': learns}
        learning = {'learn': 'map:base_link', 'learnt_file': ros.folder / 'learnt.yaml'}
        world = World(ros, car, controller, _CROOKED, amcl=True, **(learning if learns else {}))
        world.enter(Course(goals[0], (-4, -4, 11, 10), pillars))
        return [('', world.drive(goal, patience=40)) for goal in 4 * goals]


def amcl(folder):
    """A crooked 0.5 m car drives four laps of five goals under AMCL. The last two are scored."""
    yield 'Controller', 'Car', 'Goals reached', 'Recoveries', 'Path error', 'Miss at the goal'
    cases = list(itertools.product(_CONTROLLERS, (False, True)))
    for (controller, learns), trips in _side_by_side(_laps, folder, cases):
        scored = _columns(trips[10:])
        yield (
            controller.upper(),
            'learning and correcting' if learns else 'as measured',
            f'{scored.reached.sum()} of 10',
            scored.recoveries.sum(),
            f'{100 * scored.path_error.mean():.1f} cm',
            f'{100 * np.median(scored.miss):.0f} cm',
        )
