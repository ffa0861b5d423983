"""Seeded trials of whether the stated uncertainties are honest."""

import math
import random

import numpy as np

from ackermann_kinematics.bags.bag import Bag
from ackermann_kinematics.bags.drives import record
from ackermann_kinematics.bags.feeding import Topics
from ackermann_kinematics.calibration.procedure import calibrate
from ackermann_kinematics.core import Odometry, Settings
from ackermann_kinematics.sim import scenarios
from ackermann_kinematics.sim.instruments import Instruments

from . import bags
from .cars import CAR

ELLIPSE_95 = 5.991


def course(draw, legs):
    moving = [
        scenarios.Leg(draw.uniform(1.5, 3), draw.uniform(0.5, 3), draw.uniform(-0.5, 0.5))
        for _ in range(legs)
    ]
    return [scenarios.Leg(1, 0, 0), *moving]


def inside_ellipse(error, covariance):
    xx, xy, _, yy, _, _ = covariance
    vector = np.array([error.real, error.imag])
    return vector @ np.linalg.solve([[xx, xy], [xy, yy]], vector) <= ELLIPSE_95


def calibration_trial(seed, folder):
    """Calibrate a car with hidden faults. Return each term's true value and stated interval."""
    draw = random.Random(seed)
    hidden = {
        'speed_gain': draw.uniform(0.9, 1.1),
        'steering_gain': draw.uniform(0.8, 1.2),
        'steering_offset': draw.uniform(-0.03, 0.03),
        'steering_delay': draw.uniform(0.02, 0.15),
        'understeer_gradient': draw.uniform(0, 0.01),
    }
    mount = (
        draw.uniform(0, 1),
        draw.uniform(-0.1, 0.1),
        draw.uniform(-0.1, 0.1),
        draw.uniform(-0.1, 0.1),
    )
    noise = {
        'seed': seed,
        'rate': 50,
        'speed_noise': 0.03,
        'steering_noise': 0.005,
        'encoder_ticks': 1024,
    }
    reference = 'fix' if seed % 2 else 'pose'
    rows = bags.drive(CAR, hidden | noise, course(draw, 40), reference, mount, 0.01, imu=False)
    with Bag(bags.write(folder / f'trial{seed}', rows)) as bag:
        result = calibrate([record(bag, Settings(CAR), '/reference', Topics())], Settings(CAR))
    truth = hidden | {f'reference_{name}': x for name, x in zip(('x', 'y', 'yaw', 'time'), mount)}
    return {
        name: (truth[name], x.interval) for name, x in result.findings.items() if name in truth
    }


def covariance_trial(seed):
    """Return whether the 95% ellipse holds the true end point, with default noise terms.

    The car's hidden faults are drawn from the sizes that those terms state.
    """
    draw, told = random.Random(seed), Settings(CAR)
    faults = {
        'seed': seed,
        'rate': 50,
        'speed_gain': 1 + draw.gauss(0, told['speed_gain_error']),
        'steering_gain': 1 + draw.gauss(0, told['steering_gain_error']),
        'steering_offset': draw.gauss(0, told['steering_offset_error']),
        'speed_noise': 0.05,
        'steering_noise': 0.01,
        'encoder_ticks': 1024,
    }
    settings = Settings(CAR | {f'sim.{name}': value for name, value in faults.items()})
    instruments, odometry = Instruments(settings), Odometry(told)
    for elapsed, car in scenarios.drive(settings, course(draw, 4)):
        for sample in instruments.read(car, elapsed):
            odometry.sensors.add_joints(
                elapsed, instruments.names, sample.positions, sample.velocities
            )
    last = odometry.estimate
    assert math.isfinite(last.x)
    return inside_ellipse(complex(last.x - car.pose.x, last.y - car.pose.y), last.covariance)
