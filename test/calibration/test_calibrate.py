import os
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from pytest import approx

from ackermann_kinematics.bags.bag import Bag
from ackermann_kinematics.bags.drives import record
from ackermann_kinematics.bags.feeding import Topics
from ackermann_kinematics.bags.replay import replay
from ackermann_kinematics.core import Settings
from ackermann_kinematics.parameter_file import read_settings
from ackermann_kinematics.sim.scenarios import Leg
from support import accuracy, bags, trials
from support.cars import CAR, REFERENCE_FILE, SECOND, overrides
from support.logs import NAMES

HIDDEN = {
    'speed_gain': 1.04,
    'steering_gain': 0.85,
    'steering_offset': 0.02,
    'steering_delay': 0.1,
}
COURSE = trials.course(random.Random(1), 20)


def rows(faults=HIDDEN, course=COURSE, **how):
    return bags.drive(CAR, faults | {'rate': 50}, course, **how)


def calibrate(ackermann, *words):
    report = ackermann('calibrate', *words, *overrides(CAR), '-o', 'out.yaml', '--force')
    return read_settings('out.yaml'), report


def recovers(settings, names=HIDDEN, tolerance=0.004):
    return {name: settings[name] for name in names} == approx(
        {n: HIDDEN[n] for n in names}, abs=tolerance
    )


def test_simulate_then_calibrate_keeps_the_users_file(ackermann):
    faults = overrides({f'sim.{name}': value for name, value in HIDDEN.items()} | {'sim.rate': 50})
    ackermann(
        'simulate', '--params', REFERENCE_FILE, *faults, '--scenario', 'calibration', '-o', 'a'
    )
    words = (
        '--reference',
        'ground_truth',
        '-o',
        'out.yaml',
        '--plot',
        'out.png',
        '-p',
        'base_frame:=no: #1',
    )
    report = ackermann('calibrate', 'a', '--params', REFERENCE_FILE, *words)
    settings, text = read_settings('out.yaml'), Path('out.yaml').read_text()
    assert recovers(settings)
    assert (settings['wheelbase'], settings['base_frame'], settings['use_imu']) == (
        2,
        'no: #1',
        False,
    )
    assert '# of the rear wheels, under load' in text
    assert isinstance(yaml.safe_load(text)['/**']['ros__parameters']['slip_noise'], float)
    before, after = map(float, re.search(r'(\S+)% before, (\S+)% after', report).groups())
    assert after < before / 20
    assert Path('out.png').stat().st_size > 10_000


def test_an_ascii_locale(tmp_path):
    (tmp_path / 'car.yaml').write_bytes('# Zoë\n'.encode() + REFERENCE_FILE.read_bytes())
    words = bags.write(tmp_path / 'a', rows()), '--params', 'car.yaml', *overrides(CAR)
    code = 'from ackermann_kinematics.cli.main import main; raise SystemExit(main())'
    command = sys.executable, '-c', code, 'calibrate', *words, '--reference', 'reference'
    locale = {'LC_ALL': 'C', 'PYTHONUTF8': '0', 'PYTHONCOERCECLOCALE': '0'}
    subprocess.run([*command, '-o', 'out.yaml'], cwd=tmp_path, env=os.environ | locale, check=True)
    assert 'Zoë' in (tmp_path / 'out.yaml').read_text('utf-8')


def test_sections_for_each_node_all_get_their_terms(ackermann, tmp_path):
    section = {'ros__parameters': CAR | {'steering_gain': 1.0}}
    other = {'ros__parameters': {'speed_gain': 7}}
    Path('car.yaml').write_text(
        yaml.dump({'ackermann_command': section, 'motor': other})
        + yaml.dump({'ackermann_odometry': section})
    )
    bag = bags.write(tmp_path / 'a', rows())
    ackermann(
        'calibrate', bag, '--params', 'car.yaml', '--reference', 'reference', '-o', 'out.yaml'
    )
    written = {
        k: v['ros__parameters'] for k, v in yaml.safe_load(Path('out.yaml').read_text()).items()
    }
    assert recovers(written['ackermann_odometry'])
    assert recovers(written['ackermann_command'], ['steering_gain', 'steering_offset'])
    assert written['motor'] == {'speed_gain': 7}


def test_several_bags_with_gaps_jumps_and_a_sensor_mounted_sideways(ackermann, tmp_path):
    def damaged(course):
        moved = rows(course=course, mount=(0.5, 0.1, 1.5, 0.05))
        jumped = rows(course=course, mount=(3.5, 2.1, 1.5, 0.05))
        for good, bad in zip(moved, jumped):
            time = (good[2] - bags.START) / SECOND
            if good[0] != '/reference' or not 8 < time < 11:
                yield bad if 15 < time < 15.5 else good

    first, second = (
        bags.write(tmp_path / n, damaged(c)) for n, c in (('a', COURSE[:11]), ('b', COURSE[11:]))
    )
    settings, report = calibrate(ackermann, first, second, '--reference', 'reference')
    assert recovers(settings)
    found = [
        float(re.search(rf'reference_{name} +(\S+)', report)[1])
        for name in ('x', 'y', 'yaw', 'time')
    ]
    assert found == approx([0.5, 0.1, 1.5, 0.05], abs=0.01)


def test_gaps_in_the_feedback_are_not_fitted_across(ackermann, tmp_path):
    kept = (r for r in rows() if r[0] == '/reference' or r[2] % (15 * SECOND) < 12 * SECOND)
    settings, _ = calibrate(
        ackermann, bags.write(tmp_path / 'a', kept), '--reference', 'reference'
    )
    assert recovers(settings)


def test_the_reference_comes_from_the_same_run_as_the_feedback(ackermann, tmp_path):
    late = [r for r in rows() if r[0] != '/reference' or r[2] > bags.START + 20 * SECOND]
    again = [(*r[:2], r[2] + 99 * SECOND, r[3]) for r in rows(course=COURSE[::-1][:16])]
    bag = bags.write(tmp_path / 'a', late + again)
    assert recovers(calibrate(ackermann, bag, '--reference', 'reference')[0])


def test_a_diameter_given_as_the_radius_is_pointed_out(ackermann, tmp_path):
    bag = bags.write(tmp_path / 'a', rows({'speed_gain': 0.5}))
    calibrate(ackermann, bag, '--reference', 'reference')
    assert 'wheel_radius may really be 0.05;' in ackermann.warnings


def test_gnss_with_no_heading_on_another_clock(ackermann, tmp_path):
    bag = bags.write(tmp_path / 'a', rows(reference='fix', mount=(0.5, 0, 0, 18), noise=0.01))
    settings, report = calibrate(ackermann, bag, '--reference', 'reference')
    assert recovers(settings, tolerance=0.015)
    assert '18.000 s ahead' in report


def test_a_gyro_alone_gives_the_steering_terms(ackermann, tmp_path):
    bag = bags.write(
        tmp_path / 'a', rows(HIDDEN | {'speed_gain': 1, 'gyro_bias': 0.02}, reference='')
    )
    settings, report = calibrate(ackermann, bag)
    assert recovers(settings, ['steering_gain', 'steering_offset'])
    assert recovers(settings, ['steering_delay'], 0.015)
    assert re.search(r'speed_gain +1 +1 .*give --reference', report)
    without = bags.write(tmp_path / 'b', rows(imu=False))
    assert '--reference' in ackermann('calibrate', without, *overrides(CAR), '-o', 'x', fails=True)


def test_a_straight_drive_reveals_the_offset_and_not_the_gain(ackermann, tmp_path):
    # The wheels report straight ahead while they really stand at 0.01 rad.
    faults = {'steering_offset': 0.01, 'steering_noise': 0.002}
    course = [Leg(1, 0, np.tan(0.01)), Leg(10, 1, np.tan(0.01))]
    settings, report = calibrate(
        ackermann, bags.write(tmp_path / 'a', rows(faults, course)), '--reference', 'reference'
    )
    assert settings['steering_offset'] == approx(0.01, abs=3e-4)
    assert (settings['steering_gain'], settings['understeer_gradient']) == (1, 0)
    assert re.search('steering_gain .*turn both left and right', report)


def test_a_calibration_that_is_no_better_is_not_written(ackermann, tmp_path):
    bag = bags.write(tmp_path / 'a', rows({}, noise=0.02, imu=False))
    settings, report = calibrate(ackermann, bag, '--reference', 'reference')
    assert 'no better' in report
    assert dict(settings) == dict(Settings(CAR))


@pytest.mark.parametrize(
    ('noise', 'helps'), [({'steering_noise': 0.1}, True), ({'gyro_noise': 0.3}, False)]
)
def test_the_gyro_is_turned_on_only_where_it_helps(ackermann, tmp_path, noise, helps):
    bag = bags.write(tmp_path / 'a', rows(HIDDEN | noise))
    settings, _ = calibrate(
        ackermann, bag, '--reference', 'reference', '-p', f'use_imu:={not helps}'
    )
    assert settings['use_imu'] is helps
    if helps:
        without = bags.write(tmp_path / 'b', rows(HIDDEN | noise, imu=False))
        alone, _ = calibrate(ackermann, without, '--reference', 'reference')
        for name in ('steering_gain_error', 'steering_offset_error'):
            assert settings[name] >= 0.8 * alone[name]


@pytest.mark.parametrize(
    ('course', 'words', 'cause'),
    [
        ([Leg(3, 0, 0)], [], 'drive further'),
        (COURSE, ['-p', 'wheel_radius:=1.9'], 'which no car needs'),
        (
            COURSE,
            ['-p', 'reversed_joints:=[front_left_steering_joint, front_right_steering_joint]'],
            'suspect the steering',
        ),
    ],
)
def test_what_cannot_be_calibrated(ackermann, tmp_path, course, words, cause):
    bag = bags.write(tmp_path / 'a', rows(course=course))
    words = *overrides(CAR), *words, '--reference', 'reference', '-o', 'x'
    assert cause in ackermann('calibrate', bag, *words, fails=True)
    assert not Path('x').exists()


def test_calibration_runs_the_same_model_as_the_node(tmp_path):
    settings = Settings(
        CAR | HIDDEN, use_imu=True, gyro_weight=0.5, speed_delay=0.02, understeer_gradient=0.01,
        grip_limit=9, rear_slip_gradient=0.01, rear_slip_progression=0.002, rear_slip_delay=0.1,
    ).changed({'joints.rear_right_wheel': 'absent'})  # fmt: skip
    with Bag(bags.write(tmp_path / 'a', rows())) as bag:
        last = replay(bag, settings).last
        track, _ = record(bag, settings, '', Topics()).run(settings)
    assert track.position[-1] == approx(complex(last.x, last.y), abs=1e-9)


def test_stated_intervals_hold_the_hidden_values(tmp_path):
    found = [
        pair for seed in range(4) for pair in trials.calibration_trial(seed, tmp_path).values()
    ]
    held = [interval[0] <= true <= interval[1] for true, interval in found if interval]
    assert len(held) >= 30
    assert np.mean(held) >= 0.85


@pytest.mark.parametrize('stops', [False, True])
def test_only_a_drive_with_a_stop_in_it_lowers_the_position_noise(ackermann, tmp_path, stops):
    course = [*COURSE[:10], *[Leg(3, 0, 0)] * stops, *COURSE[10:], Leg(3, 0, 0)]
    bag = bags.write(tmp_path / 'drive', rows(course=course))
    settings, _ = calibrate(ackermann, bag, '--reference', 'reference')
    assert (settings['position_noise'] < Settings(CAR)['position_noise']) == stops


def test_the_ellipse_holds_the_true_end_of_simulated_drives():
    assert 0.9 <= np.mean([trials.covariance_trial(seed) for seed in range(200)]) <= 0.99


def test_real_cars(logs, tmp_path):
    cars = {name: accuracy.Calibrated(name, tmp_path) for name in NAMES}
    ratios = {name: car.peer['tuned'] / car.error for name, car in cars.items()}
    assert np.exp(np.mean(np.log(list(ratios.values())))) >= 2.8
    assert ratios.pop('road_car') >= 0.95
    assert min(ratios.values()) > 1
    assert cars['race_car_sliding'].slip_error() <= 1
    assert (
        0.85 <= np.mean(np.concatenate([car.coverage(every=40) for car in cars.values()])) <= 0.99
    )


def test_a_long_drive_gives_the_true_terms(ackermann, tmp_path):
    course = trials.course(random.Random(4), 660)
    bags.write(tmp_path / 'a', bags.drive(CAR, HIDDEN | {'rate': 20}, course, imu=False))
    assert recovers(calibrate(ackermann, 'a', '--reference', 'reference')[0])
