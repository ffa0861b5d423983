import math
import random

import numpy as np
import pytest
from pytest import approx

from ackermann_kinematics import arrays
from ackermann_kinematics.core import AckermannError, Odometry, Settings
from ackermann_kinematics.parameter_file import read_settings
from support import crooked
from support.cars import ARC_END, CAR, LAYOUTS, SECOND, D
from support.logs import NAMES

TERMS = {'speed_gain': 1.04, 'steering_gain': 0.85, 'steering_offset': 0.02}
SLIP = {'understeer_gradient': 0.01, 'rear_slip_gradient': 0.01, 'base_offset': 0.3}
DRIVE = crooked.random_drive(random.Random(1), 1.0, 2, True, 50)


@pytest.mark.parametrize('layout', LAYOUTS)
def test_wheels_are_the_geometrys(layout):
    settings, angles = Settings(CAR | LAYOUTS[layout], ackermann_factor=0.7), [-0.3, 0, 0.2]
    expected = [settings.geometry.wheels(angle, 2) for angle in angles]
    assert np.transpose(arrays.wheels(settings, angles, 2)) == approx(np.array(expected))


@pytest.mark.parametrize('terms', [{}, TERMS | SLIP, TERMS | LAYOUTS['rear']])
def test_odometry_agrees_with_the_estimator(terms):
    odometry = Odometry(settings := Settings(CAR | terms))
    for time, speed, angle in zip(*DRIVE):
        odometry.sensors.add_steering(round(time * SECOND), angle)
        odometry.sensors.add_speed(round(time * SECOND), speed)
    found = arrays.odometry(settings, *DRIVE)
    end = found.x[-1], found.y[-1], math.remainder(found.yaw[-1], math.tau)
    assert end == approx(odometry.pose, abs=0.005)


def test_a_nan_is_bridged_and_a_long_gap_is_not_counted():
    nan = math.nan
    found = arrays.odometry(Settings(CAR), [0, 1, 2, 9], [1, nan, 1, 1], [nan, D, D, nan])
    assert (found.x[-1], found.y[-1], found.yaw[-1]) == approx(ARC_END, abs=1e-6)


def test_a_yaw_rate_turns_the_car_unless_the_gyro_is_off():
    rows = [0, 1, 2], [1, 1, 1], [0, 0, 0], [0.5] * 3
    assert arrays.odometry(Settings(CAR), *rows).yaw[-1] == 1
    assert arrays.odometry(Settings(CAR, use_imu=False), *rows).yaw[-1] == 0


@pytest.mark.parametrize(
    ('columns', 'cause'),
    [
        (([0, 2, 1], [1] * 3, [0] * 3), 'row 2: time goes back'),
        (([0, math.nan], [1] * 2, [0] * 2), 'row 1: time is NaN'),
        (([0, 1], [1], [0, 0]), 'speed has 1'),
        (([0, 1], [1, math.inf], [0, 0]), 'row 1: speed is infinite'),
        (([0, 1], [1, 1], [0, 20]), 'row 1: .*radians'),
        (([0, 1], [1, 'fast'], [0, 0]), 'speed must hold numbers'),
        ((np.array([0, 1], 'datetime64[s]'), [1, 1], [0, 0]), 'seconds'),
        (([], [], []), 'two rows'),
    ],
)
def test_bad_columns_are_named(columns, cause):
    with pytest.raises(AckermannError, match=cause):
        arrays.odometry(Settings(CAR), *columns)


@pytest.mark.parametrize('width', [3, 4])
def test_calibrate_finds_the_hidden_terms(width):
    time, *readings = DRIVE
    true = arrays.odometry(Settings(CAR | TERMS), *DRIVE)
    reference = np.column_stack([time + 1.7e9, true.x, true.y, true.yaw])[::5, :width]
    reference[30, 1] = math.nan
    found = arrays.calibrate(Settings(CAR), time + 1.7e9, *readings, reference)
    assert {name: found.settings[name] for name in TERMS} == approx(TERMS, abs=0.002)
    assert found.drifts[1] < found.drifts[0] / 20
    assert 'steering_gain' in found.report


@pytest.mark.parametrize('name', NAMES)
def test_odometry_agrees_with_the_estimator_on_real_logs(logs, name):
    pytest.importorskip('rosbags')
    from ackermann_kinematics.bags.bag import Bag
    from ackermann_kinematics.bags.drives import record
    from ackermann_kinematics.bags.feeding import Topics

    settings = read_settings(logs / name / 'vehicle.yaml').changed(TERMS | SLIP)
    with Bag(logs / name / 'drive') as bag:
        time, _, speed, steering, *_ = record(bag, settings, '', Topics()).readings
    # A coarse encoder's lone zeros, given as speeds, would be bridged by the estimator alone.
    speed = np.convolve(speed, np.ones(5) / 5, 'same')
    odometry = Odometry(settings)
    for row in zip(np.round(time * SECOND).astype(int).tolist(), speed, steering):
        odometry.sensors.add_steering(row[0], row[2])
        odometry.sensors.add_speed(*row[:2])
    found = arrays.odometry(settings, time, speed, steering)
    distance = np.hypot(np.diff(found.x), np.diff(found.y)).sum()
    assert (found.x[-1], found.y[-1]) == approx(odometry.pose[:2], abs=1e-4 * distance)
