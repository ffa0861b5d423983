"""Random cars on random drives, healthy or with one fault."""

import math
import random
from typing import NamedTuple

from ackermann_kinematics.core import Odometry, Settings
from ackermann_kinematics.core.config.groups import FAULTS
from ackermann_kinematics.sim import scenarios
from ackermann_kinematics.sim.instruments import Instruments
from ackermann_kinematics.sim.scenarios import Leg

from .cars import SECOND

PAIRS = ('front_left_steering', 'front_right_steering', 'rear_left_wheel', 'rear_right_wheel')
FITTINGS = (
    PAIRS,
    PAIRS,
    (*PAIRS, 'front_left_wheel', 'front_right_wheel'),
    ('steering', *PAIRS[2:]),
)
NAMED = (
    'encoder_dies', 'positions_freeze', 'velocity_freezes', 'encoder_miscounts', 'steering_sticks',
    'steering_slips', 'gyro_freezes', 'gyro_dies', 'gyro_in_degrees', 'gyro_reversed',
)  # fmt: skip
"""The faults for which a sensor must be left out."""


class Trial(NamedTuple):
    fault: str
    error: float
    """At the end, as a share of the distance."""
    named: bool
    wronged: list[str]
    """What was said of sound sensors that were left out."""
    leap: float
    """The largest step of the pose beyond twice the car's, in wheelbases."""


def course(draw, length, wild):
    top = draw.uniform(0.5, 2.2) * math.sqrt(length)
    legs = [Leg(3, 0, 0)]
    for _ in range(draw.randrange(12, 20)):
        speed = top * draw.uniform(0.4, 1) * draw.choice([1] * 8 + [0, -0.5])
        slope = draw.uniform(-0.4, 0.4) * (draw.random() < 0.8)
        legs.append(Leg(draw.uniform(2, 5), speed, slope / length))
        if wild and draw.random() < 0.25:
            fast = draw.uniform(3, 6) * math.sqrt(length)
            legs += [
                Leg(2, fast, slope / length),
                Leg(draw.uniform(0.3, 1.5), fast, slope / length, draw.random() < 0.5),
            ]
    return [*legs, Leg(5, top, 0.2 / length), Leg(4, top, -0.2 / length), Leg(2, 0, 0)]


def trial(seed, fault=None):
    """Drive with one fault, chosen by the seed unless given. With '', the car is healthy.

    Half of the healthy cars slide and spin their wheels, and have not been calibrated.
    """
    draw = random.Random(seed)
    fault = FAULTS[seed % len(FAULTS)] if fault is None else fault
    length, keys = 0.2 * 15 ** draw.random(), draw.choice(FITTINGS)
    wild = not fault and seed % 2
    legs = course(draw, length, wild)
    # Each fault needs its sensor, and a third witness where two could not be told apart.
    needs_gyro = fault.startswith('gyro') or fault in ('steering_slips', 'encoder_miscounts')
    car = {
        'wheelbase': length,
        'track_width': length * draw.uniform(0.5, 0.9),
        'wheel_radius': length * draw.uniform(0.12, 0.25),
        'use_imu': draw.random() < 0.5 or needs_gyro,
    }
    sim = {
        'seed': seed,
        'rate': draw.choice([10, 20, 50, 50, 100, 200]),
        'encoder_ticks': draw.choice([0, 90, 360, 1024, 4096]),
        'speed_noise': draw.uniform(0.002, 0.01) * math.sqrt(length),
        'steering_noise': draw.uniform(0.0005, 0.003),
        'gyro_noise': draw.uniform(0.0005, 0.003),
        'gyro_bias': draw.gauss(0, 0.01),
        'fault': fault,
        'fault_time': draw.uniform(0, sum(leg.duration for leg in legs[:-3])),
    }
    if wild:
        sim |= {
            'friction': draw.uniform(0.3, 1),
            'steering_gain': draw.uniform(0.6, 1.5),
            'steering_offset': draw.uniform(-0.04, 0.04),
            'steering_delay': draw.uniform(0, 0.15),
        }
    tyres = {'tyre_model': draw.choice(['grip', 'pacejka']) if wild else 'kinematic'}
    reports = ('both', 'velocities') if fault == 'speed_drops_out' else ('both', 'positions')
    reported = draw.choice(
        reports[:1]
        if 'freeze' in fault and 'gyro' not in fault
        else (*reports, 'velocities' if fault in ('', 'encoder_dies', 'creeps_unseen') else 'both')
    )
    settings = Settings(car | tyres | {f'sim.{name}': value for name, value in sim.items()})
    return drive(settings, legs, keys, reported)


def drive(settings, legs, keys, reported):
    instruments, said, poses = Instruments(settings, keys), [], []
    odometry = Odometry(settings, report=lambda kind, text: said.append(text), detail='twist')
    wheels = [not settings.mounts[key].steers for key in keys]
    distance, leap, steps, last = 0.0, 0.0, 0.0, 0j
    for elapsed, car in scenarios.drive(settings, legs):
        here = complex(car.pose.x, car.pose.y)
        distance, steps, last = distance + abs(here - last), steps + abs(here - last), here
        for sample in instruments.read(car, 1_800_000_000 * SECOND + elapsed):
            positions, velocities = sample.positions, sample.velocities * (reported != 'positions')
            if reported == 'velocities':
                positions = [math.nan if wheel else x for wheel, x in zip(wheels, positions)]
            odometry.sensors.add_gyro(sample.stamp, sample.gyro)
            odometry.sensors.add_joints(sample.stamp, instruments.names, positions, velocities)
        if odometry.estimate and (not poses or odometry.estimate.stamp != poses[-1].stamp):
            poses = [*poses[-1:], odometry.estimate]
            moved = math.dist(poses[0][1:3], poses[-1][1:3])
            # A sample may be held back until the next, and a tick comes all at once.
            leap, steps = max(leap, moved - 2 * steps), max(steps - moved, 0.0)
    fault, culprit = settings.sim.fault, instruments.fault.culprit
    left_out = [text for text in said if text.startswith('left out')]
    blamed = [text for text in left_out if culprit in text.partition(':')[0]]
    if fault == 'positions_freeze':
        # Positions that have never moved are taken as absent, as many drivers leave them zero.
        fault = (
            fault
            if any(
                wheel.moved
                for wheel in odometry.sensors.joints.with_positions
                if not wheel.mount.steers
            )
            else ''
        )
        blamed = [text for text in left_out if text.startswith('left out the position')]
    return Trial(
        settings.sim.fault,
        abs(complex(*odometry.pose[:2]) - last) / distance,
        bool(blamed) or fault not in NAMED,
        [text for text in left_out if text not in blamed or fault not in NAMED],
        leap / settings.geometry.wheelbase,
    )
