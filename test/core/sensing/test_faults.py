"""Sensors that lie. `./dev bench faults` draws a thousand more of these drives."""

import math
import random

import numpy as np
import pytest
from pytest import approx

from ackermann_kinematics.core import AckermannError, Odometry, Settings
from ackermann_kinematics.core.config.groups import FAULTS
from ackermann_kinematics.core.sensing.timeline import BootClock
from support import lying
from support.cars import CAR, NAMES, REAR, SECOND, STEERING, Rig, columns, joints


@pytest.mark.parametrize('seed', range(len(FAULTS)), ids=FAULTS)
def test_one_fault_of_each_kind(seed):
    found = lying.trial(seed)
    assert (found.error < 0.03, found.named, found.wronged) == (True, True, [])
    assert found.leap < 0.5


@pytest.mark.parametrize('seed', range(6))
def test_a_healthy_car_loses_no_sensor_though_it_slides(seed):
    assert lying.trial(seed, '').wronged == []


def weave(rig, seconds, change=lambda time, state: None, names=NAMES, rate=50, gyro=None):
    """Drive at 1 m/s with noisy steering. `change` edits each joint's position and velocity."""
    turned, gauss = dict.fromkeys(names, 0.0), random.Random(0).gauss
    for step in range(seconds * rate + 1):
        time = step / rate
        steering = 0.3 * math.sin(0.5 * time)
        true, state = joints(0, steering + gauss(0, 0.001)), {}
        for name in names:
            turned[name] += true[name][1] / rate
            state[name] = [true[name][0] if 'steer' in name else turned[name], true[name][1]]
        change(time, state)
        if gyro:
            rig.sensors.add_gyro(
                round((100 + time) * SECOND), gyro(time, math.tan(steering) + gauss(0, 0.001))
            )
        rig.send(time, names, *zip(*state.values()))
    return rig


def scaled(factor, *names):
    def change(time, state):
        state |= {name: [factor * x for x in state[name]] for name in names}

    return change


def exchanged(one, other):
    return lambda time, state: state.update({one: state[other], other: state[one]})


@pytest.mark.parametrize(
    ('change', 'words'),
    [
        (scaled(-1, STEERING[0]), f'{STEERING[0]} seems to steer the wrong way'),
        (scaled(-1, *STEERING), 'reversed_joints'),
        (scaled(-1, REAR[1]), f'{REAR[1]} rolls against'),
        (scaled(180 / math.pi, *STEERING), 'degrees'),
        (exchanged(*REAR), 'left and right exchanged'),
        (exchanged(*STEERING), 'outer wheel steers further'),
    ],
)
def test_wrong_wiring_is_named_within_ten_seconds(change, words):
    assert words in ' '.join(weave(Rig(), 10, change).reports)


@pytest.mark.parametrize('period', [0.3, 0.7, 1.1, 2.3])
@pytest.mark.parametrize('gyro', [False, True])
def test_a_car_that_shuffles_on_the_spot_raises_no_alarm(period, gyro):
    rig, turned, gauss = Rig(use_imu=gyro), np.zeros(4), random.Random(0).gauss
    for step in range(2000):
        time = step / 50
        speed = 0.2 * math.sin(math.tau * time / period) + 0.02
        steering = 0.45 * math.tanh(3 * math.sin(math.tau * time / period - 2) + 1)
        _, angles, rates = columns(0, steering=steering + gauss(0, 0.003), speed=speed)
        turned += np.array(rates) / 50
        rig.sensors.add_gyro(
            round((100 + time) * SECOND), speed * math.tan(steering) + gauss(0, 0.002)
        )
        rig.send(time, NAMES, [*angles[:2], *turned[2:]], rates)
    assert rig.reports == []


def test_a_sensor_is_taken_back_once_it_agrees_and_the_pose_never_jumps():
    def change(time, state):
        state[STEERING[1]][0] += 0.4 * (5 < time < 15)

    rig, sound = weave(Rig(), 30, change), weave(Rig(), 30)
    assert rig.reports[0].startswith(f'left out {STEERING[1]}')
    assert rig.reports[-1] == f'{STEERING[1]} agrees again, and is used'
    assert math.dist(rig.pose[:2], sound.pose[:2]) < 0.2
    steps = np.diff([(e.x, e.y, e.yaw) for e in rig.estimates], axis=0)
    assert np.hypot(*steps.T[:2]).max() < 0.04
    assert abs(steps[:, 2]).max() < 0.04


def test_two_that_disagree_with_no_third_widen_the_covariance():
    names = (*STEERING, 'drive_joint')

    def change(time, state):
        state[STEERING[0]][0] += 0.3

    rig, sound = weave(Rig(), 10, change, names), weave(Rig(), 10, names=names)
    assert 'nothing tells which is right' in rig.reports[0]
    assert not rig.sensors.check.left_out
    assert rig.last.twist_variances[2] > 3 * sound.last.twist_variances[2]


@pytest.mark.parametrize('fault', [lambda rate: 0.0, lambda rate: -rate, math.degrees])
def test_a_bad_gyro_with_only_the_steering_against_it(fault):
    names = 'steering_joint', 'drive_joint'
    rig = weave(Rig(use_imu=True), 40, names=names, gyro=lambda time, rate: fault(rate))
    assert any(report.startswith('left out the gyro') for report in rig.reports)
    assert math.dist(rig.pose[:2], weave(Rig(), 40, names=names).pose[:2]) < 0.4


@pytest.mark.parametrize(('steering', 'creep'), [(0.0, (0, 3)), (0.3, (0, 15)), (0.3, (5, 20))])
def test_a_car_that_turns_while_its_speed_reads_zero_teaches_no_lasting_bias(steering, creep):
    rig = Rig(use_imu=True)
    for step in range(1000):
        time, stamp = step / 50, step * SECOND // 50
        rig.sensors.add_gyro(stamp, 0.004 + 0.06 * (creep[0] <= time < creep[1]))
        rig.sensors.add_steering(stamp, steering)
        rig.sensors.add_speed(stamp, 0.0)
    assert (rig.sensors.gyro.bias.value, rig.pose.yaw) == approx((0.004, 0))


def test_steering_joints_under_other_names_are_reported_and_the_wheels_turn_the_car():
    rig = weave(Rig(**{'joints.front_left_steering': 'a', 'joints.front_right_steering': 'b'}), 9)
    assert STEERING[0] in rig.reports[0]
    assert rig.pose == approx(weave(Rig(), 9).pose, abs=0.05)


def speeds(position, rate=100, stamp=lambda step: step):
    rig = Rig()
    for step in range(4 * rate):
        rig.send(stamp(step) / rate, ['drive_joint'], [10 * position(step / rate)])
    return np.array([estimate.speed for estimate in rig.estimates])


@pytest.mark.parametrize(
    'found',
    [
        lambda: speeds(lambda time: 0.3 * time // 0.007 * 0.007),
        lambda: speeds(lambda time: 0.3 * time // 0.0029 * 0.0029),
        lambda: speeds(lambda time: 0.3 * (time // 0.1) * 0.1),
        lambda: speeds(
            lambda time: 0.3 * time, stamp=lambda n: n // 4 * 4 + 3 + (n % 4 - 3) / 100
        ),
    ],
    ids=['coarse ticks', 'about a tick a sample', 'repeated values', 'bunched stamps'],
)
def test_steps_in_the_travel_do_not_show_in_the_twist(found):
    last = found()
    assert last[len(last) // 2 :] == approx(0.3, rel=0.12)


@pytest.mark.parametrize(('before', 'after'), [(0.5, 1.5), (1, 0), (0, 1)])
@pytest.mark.parametrize('tick', [1e-9, 1.5e-4])
def test_a_fine_encoders_twist_follows_a_step_within_50_ms(before, after, tick):
    found = speeds(lambda t: (before * min(t, 2) + after * max(t - 2, 0)) // tick * tick)
    assert found[205:] == approx(after, abs=0.03)


def test_a_speed_that_drops_to_zero_for_one_sample_costs_nothing():
    rig = Rig()
    for step in range(101):
        rig.sensors.add_speed(step * SECOND // 50, 0.0 if step == 50 else 1.0)
    assert (rig.pose.x, min(estimate.speed for estimate in rig.estimates)) == approx((2, 1))


def _distance_error(readings, truth, rate):
    rig = Rig()
    for step, reading in enumerate(readings):
        rig.sensors.add_speed(step * SECOND // rate, float(reading))
    return rig.pose.x / ((sum(truth) - (truth[0] + truth[-1]) / 2) / rate) - 1


@pytest.mark.parametrize('rate', [100, 1000])
@pytest.mark.parametrize('lateness', [0, 0.2, 0.5])
@pytest.mark.parametrize(('step', 'speed'), [(0.7, 0.8), (0.2, 0.2), (0.2, 0.3), (20, 1)])
def test_a_speed_from_counting_ticks_is_not_taken_for_glitches(rate, lateness, step, speed):
    ticks = np.cumsum(np.minimum(np.arange(3000) / 100, 1)) * speed / step
    ticks[100:] += np.random.default_rng(0).uniform(-lateness, lateness, 2900) * speed / step
    readings = np.diff(np.floor(ticks)) * step
    assert abs(_distance_error(readings, readings, rate)) < 0.003


def test_one_wild_speed_does_not_move_a_parked_car():
    rig = Rig()
    for step in range(20):
        rig.sensors.add_speed(step * SECOND // 10, 8.0 * (step == 10))
    assert rig.pose.x == 0


def test_a_very_noisy_speed_is_not_biased():
    readings = np.random.default_rng(0).normal(1, 0.3, 3000)
    assert abs(_distance_error(readings, readings, 1000)) < 0.001


@pytest.mark.parametrize('glitch', [0, 4, -2])
def test_glitches_that_keep_coming_are_not_taken_for_noise(glitch):
    truth = np.random.default_rng(0).normal(1, 0.05, 3000)
    readings = np.where(np.arange(3000) % 8 == 6, glitch, truth)
    assert abs(_distance_error(readings, truth, 100)) < 0.003


@pytest.mark.parametrize('off', [-3000, -2, -0.3, 0.05, 0.3, 2, 3000])
def test_one_stray_stamp_neither_restarts_the_pose_nor_moves_it(off):
    rig = Rig(restart_with_clock=True)
    for step in range(101):
        rig.sensors.add_speed(round((5000 + step / 50 + off * (step == 50)) * SECOND), 1.0)
    assert rig.pose.x == approx(2)
    assert (np.diff([estimate.stamp for estimate in rig.estimates]) > 0).all()


def test_a_counter_with_a_gear_and_a_gyro_alone():
    rig = Rig(**{'yaw_rate_input.topic': 'imu', 'yaw_rate_input.field': 'z'})
    for step in range(201):
        rig.sensors.add_gear(step > 100)
        rig.sensors.add_gyro(step * SECOND // 50, 0.5 if step <= 100 else -0.5)
        rig.sensors.add_distance(step * SECOND // 50, (5 + step / 50) % 6.5536)
        if step == 100:
            assert rig.pose == approx((1.682942, 0.919395, 1), abs=1e-3)
    assert rig.pose == approx((0, 0, 0), abs=0.03)


def test_stamps_in_seconds_and_a_changed_size_are_refused():
    odometry = Odometry(Settings(CAR))
    with pytest.raises(AckermannError, match='nanoseconds'):
        odometry.sensors.add_speed(0.02, 1.0)
    with pytest.raises(AckermannError, match='wheel_radius cannot change'):
        odometry.configure(Settings(CAR, wheel_radius=0.2))


def test_stamps_from_a_boot_are_mapped_to_the_quickest_delivery():
    clock, now, draw = BootClock(), 1_800_000_000 * SECOND, random.Random(0)
    sent = range(0, 20 * SECOND, SECOND // 50)
    # It reboots half way, and each message takes 1 to 9 ms.
    mapped = [clock(t % (10 * SECOND), now + t + draw.randrange(10**6, 9 * 10**6)) for t in sent]
    assert np.diff(mapped).min() > 0
    assert np.median(abs(np.array(mapped) - now - sent)) < 2e6
