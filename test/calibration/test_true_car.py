import math
import random
from pathlib import Path

import numpy as np
import pytest
import yaml
from pytest import approx

from ackermann_kinematics.core import Commander, Settings
from ackermann_kinematics.parameter_file import read_settings
from ackermann_kinematics.sim.scenarios import Leg
from ackermann_kinematics.wire import messages
from support import bags, crooked, trials
from support.cars import CAR, SECOND, D, overrides

HIDDEN = {'speed_gain': 1.04, 'steering_gain': 0.85, 'steering_offset': 0.02, 'rate': 50}
COURSE = trials.course(random.Random(1), 20)


def calibrate(ackermann, rows, *words, car=CAR, fails=False):
    bag = bags.write(Path('bag'), rows)
    return ackermann('calibrate', bag, *overrides(car), *words, '-o', 'out.yaml', fails=fails)


def test_a_crooked_servo_car_drives_what_it_is_told_within_its_true_limits(ackermann):
    calibrate(ackermann, crooked.servo_drive(), '--reference', 'reference', car=crooked.SERVO_CAR)
    settings = read_settings('out.yaml')
    assert settings['correct_commands']
    found = crooked.obedience(settings)
    assert np.less_equal(found, (0.02, 0.01, 2.5, 3, 0.45)).all(), found

    ackermann('nav2', '--params', 'out.yaml', '-o', 'nav2')
    text = ''.join(path.read_text() for path in Path('nav2').glob('*.yaml'))
    radius = yaml.safe_load(next(x for x in text.splitlines() if 'minimum_turning_radius' in x))
    for side in (1, -1):
        commander = Commander(settings)
        commander.twist(0, 0.5, side * 0.5 / radius['minimum_turning_radius'])
        turned = crooked.true_motion(commander.limiter.speed, commander.limiter.steering)[1]
        assert side / turned == approx(radius['minimum_turning_radius'], rel=0.02)


@pytest.mark.parametrize('seed', range(6))
def test_random_cars_far_from_nominal(seed):
    trial = crooked.trial(seed, minutes=3)
    assert trial.right, trial


@pytest.mark.parametrize('follows', [True, False])
def test_correct_commands_is_on_where_the_feedback_follows_what_was_sent(ackermann, follows):
    def rows():
        for row in bags.drive(CAR, HIDDEN, COURSE, imu=False):
            yield row
            if row[0] == '/joint_states':
                state = bags.standard().deserialize_cdr(row[3], row[1])
                joints = dict(zip(state.name, zip(state.position, state.velocity)))
                slopes = [math.tan(x[0]) for name, x in joints.items() if 'steering' in name]
                angle = math.atan(2 * slopes[0] * slopes[1] / (sum(slopes) or 1))
                speed = np.mean([x[1] for name, x in joints.items() if 'rear' in name]) * 0.1
                sent = {'speed': speed, 'steering_angle': angle if follows else 0.7 * angle}
                yield bags.row('/limited_cmd', messages.DRIVE, row[2], {'drive': sent})

    calibrate(ackermann, rows(), '--reference', 'reference')
    assert read_settings('out.yaml')['correct_commands'] is follows


def spoilt(topic, change):
    for row in bags.drive(CAR, HIDDEN, COURSE):
        message = bags.standard().deserialize_cdr(row[3], row[1])
        if row[0] == topic:
            change(message, (row[2] - bags.START) / SECOND)
        yield *row[:3], bags.standard().serialize_cdr(message, row[1])


def test_a_dead_gyro_is_refused(ackermann):
    rows = spoilt('/imu', lambda message, _: setattr(message.angular_velocity, 'z', 0.0))
    assert 'gyro' in calibrate(ackermann, rows, fails=True)


def test_a_mirrored_reference_is_named_when_the_gyro_sides_with_the_steering(ackermann):
    def mirror(message, _):
        message.pose.position.y *= -1
        message.pose.orientation.z *= -1

    error = calibrate(
        ackermann, spoilt('/reference', mirror), '--reference', 'reference', fails=True
    )
    assert 'reference' in error
    assert not Path('out.yaml').exists()


def test_a_reference_that_freezes_for_a_while_is_not_believed(ackermann):
    held = []

    def freeze(message, time):
        if 15 < time < 30:
            held.append(message.pose)
            message.pose = held[0]

    calibrate(ackermann, spoilt('/reference', freeze), '--reference', 'reference')
    settings = read_settings('out.yaml')
    assert (settings['speed_gain'], settings['steering_gain']) == approx((1.04, 0.85), abs=0.01)


def test_a_motion_capture_whose_y_points_up(ackermann):
    def tilt(message, _):
        place, turn = message.pose.position, message.pose.orientation
        place.y, place.z, turn.y, turn.z = 0.1, -place.y, turn.z, 0.0

    calibrate(ackermann, spoilt('/reference', tilt), '--reference', 'reference')
    settings = read_settings('out.yaml')
    assert (settings['speed_gain'], settings['steering_gain']) == approx((1.04, 0.85), abs=0.01)


def test_one_circle_is_refused_with_advice(ackermann):
    rows = bags.drive(CAR, HIDDEN, [Leg(1, 0, 0.3), Leg(60, 1, 0.3)])
    assert 'one circle' in calibrate(ackermann, rows, '--reference', 'reference', fails=True)


def test_a_tape_measure_gives_the_gains_and_the_offset(ackermann):
    left, right = (abs(2 / math.tan(0.85 * angle + 0.02)) for angle in (0.3, -0.25))
    words = '--straight', 10, 10.4, '--left', 0.3, left, '--right', 0.25, right
    ackermann('calibrate', *overrides(CAR), *words, '-o', 'out.yaml')
    settings = read_settings('out.yaml')
    names = 'speed_gain', 'steering_gain', 'steering_offset'
    assert [settings[name] for name in names] == approx([1.04, 0.85, 0.02], abs=1e-5)


def test_backlash_is_taken_up_in_the_direction_of_travel():
    commander = Commander(Settings(CAR, correct_commands=True, steering_backlash=0.04))
    sent = []
    for step, angle in enumerate((0.0, D, 0.2)):
        for tick in range(50):
            commander.drive((50 * step + tick) * SECOND // 50, angle, 1.0)
        sent.append(commander.limiter.steering)
    assert sent[1:] == approx([D + 0.02, 0.18])
