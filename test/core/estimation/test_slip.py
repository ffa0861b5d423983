import math

import pytest
from pytest import approx

from ackermann_kinematics.core.sensing.mounting import Mounting
from support.cars import ARC_END, SECOND, D, Rig

SLIP = {'understeer_gradient': 0.01, 'rear_slip_gradient': 0.01, 'rear_slip_progression': 0.001}


def run(rig, start, end, speed, steering, gyro=None):
    for step in range(round(start * 100), round(end * 100) + 1):
        stamp = SECOND + step * SECOND // 100
        if gyro is not None:
            rig.sensors.add_gyro(stamp, gyro)
        rig.sensors.add_steering(stamp, steering)
        rig.sensors.add_speed(stamp, speed)
    return rig.last


def test_zero_terms_are_exactly_kinematic():
    last = run(Rig(), 0, 2, 30, 0.1)
    assert (last.lateral_speed, last.slip_angle) == (0, 0)
    assert last.yaw_rate == approx(30 * math.tan(0.1), rel=1e-14)


@pytest.mark.parametrize('speed', [5, -5])
def test_understeer_and_rear_slip(speed):
    last = run(Rig(**SLIP), 0, 2, speed, 0.2)
    yaw_rate = speed * math.tan(0.2) / (1 + 0.01 * speed * abs(speed))
    slip = (0.01 + 0.001 * speed * yaw_rate) * speed * yaw_rate
    assert (last.yaw_rate, last.slip_angle) == approx((yaw_rate, slip))
    assert last.lateral_speed == approx(-5 * math.tan(slip))


@pytest.mark.parametrize('speed', [0, 0.01, 10, 150, -150])
def test_the_grip_limit_holds_at_any_speed(speed):
    last = run(Rig(**SLIP | {'understeer_gradient': -0.02}, grip_limit=8), 0, 1, speed, 0.6)
    assert 0 <= last.speed * last.yaw_rate <= 8
    assert abs(last.slip_angle) < 0.15


def test_the_gyro_is_off_by_default():
    assert run(Rig(), 0, 2, 1, D, gyro=0.1)[1:4] == approx(ARC_END, abs=1e-6)


def test_bias_is_learnt_at_rest_and_a_parked_car_does_not_turn():
    rig = Rig(use_imu=True)
    assert run(rig, 0, 60, 0, 0, gyro=0.03).yaw == 0
    assert run(rig, 60.01, 62, 1, 0, gyro=0.43).yaw == approx(0.8, abs=0.005)
    before = run(rig, 62.01, 63, 0, 0, gyro=0.03).yaw
    assert run(rig, 63.01, 120, 0, 0, gyro=0.035).yaw == before


def test_a_creep_on_a_coarse_encoder_is_not_learnt_as_bias():
    rig = Rig(use_imu=True)
    for step in range(1500):
        distance = 0.08 * step / 50
        rig.sensors.add_gyro(round((100 + step / 50) * 1e9), 0.04)
        rig.send(step / 50, ('steering_joint', 'drive_joint'), (D, distance // 0.05 * 0.5))
    for step in range(1500, 2000):
        rig.sensors.add_gyro(round((100 + step / 50) * 1e9), 0.0)
        rig.send(step / 50, ('steering_joint', 'drive_joint'), (0, 24 + (step - 1500) * 0.5))
    assert rig.pose.yaw == approx(1.2, abs=0.03)


def test_steering_takes_over_smoothly_when_the_gyro_stops_and_hands_back():
    rig = Rig(use_imu=True)
    assert run(rig, 0, 2, 1, D, gyro=0.4).yaw_rate == approx(0.4)
    assert run(rig, 2.01, 4, 1, D).yaw_rate == approx(0.5)
    assert run(rig, 4.01, 6, 1, D, gyro=0.4).yaw_rate == approx(0.4)
    rates = [estimate.yaw_rate for estimate in rig.estimates[1:]]
    assert max(abs(a - b) for a, b in zip(rates, rates[1:])) < 0.01


def test_disagreement_is_noticed_and_widens_the_covariance():
    gripping, sliding = Rig(use_imu=True), Rig(use_imu=True)
    tight, wide = run(gripping, 0, 2, 3, 0.1, gyro=0.3), run(sliding, 0, 2, 3, 0.5, gyro=0.3)
    assert (gripping.sensors.check.slip.cause, sliding.sensors.check.slip.cause) == (
        '',
        'gyro and steering disagree',
    )
    assert wide[1:4] == approx(tight[1:4])
    assert wide.covariance[0] > 3 * tight.covariance[0]
    assert wide.twist_variances[1] > 3 * tight.twist_variances[1]


def test_mounting_follows_a_chain_of_transforms():
    mounting, half = Mounting(), math.sqrt(0.5)
    mounting.add('base_link', 'plate', (1, 0, 0, 0))
    mounting.add('plate', 'imu', (0, half, 0, half))
    assert mounting.up('base_link', 'plate') == approx((0, 0, -1))
    assert mounting.up('base_link', 'imu') == approx((1, 0, 0))
    assert mounting.up('imu', 'base_link') == approx((1, 0, 0))
    assert mounting.up('base_link', 'elsewhere') is None
