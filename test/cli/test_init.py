import math
import os
from pathlib import Path

import pytest
import yaml
from pytest import approx

from ackermann_kinematics.parameter_file import read_settings
from support.cars import CAR, ROOT, overrides
from support.urdfs import car, joint

ROBOTS = Path(os.environ.get('ACKERMANN_ROBOTS', ROOT.parent / 'shared/robots'))
ANSWERS = yaml.safe_load((ROBOTS / 'answers.yaml').read_bytes()) if ROBOTS.is_dir() else {}


@pytest.fixture
def init(ackermann):
    def run(text, *words, fails=False):
        Path('robot.urdf').write_text(text, 'utf-8')
        said = ackermann('init', 'robot.urdf', '-o', 'car.yaml', '--force', *words, fails=fails)
        return said if fails else read_settings('car.yaml')

    return run


def test_it_goes_by_geometry_and_passes_over_what_is_no_wheel(init):
    lidar = joint('lidar', 'base_link', '0.7 0 0.5', '0 0 1') + joint(
        'fan', 'base_link', '0 0 0.6', '0 1 0'
    )
    found = init(car(more=lidar))
    expected = CAR | {
        'front_track_width': 0.5, 'kingpin_offset': 0.05, 'base_offset': 0.3,
        'max_wheel_angle': 0.6, 'joints.front_left_steering': 'a', 'joints.rear_right_wheel': 'b2',
        'joints.steering': 'steering_joint',
    }  # fmt: skip
    assert {name: found[name] for name in expected} == expected
    assert set(found['reversed_joints']) == {'b', 'b2'}
    assert found.geometry.wheels(found.geometry.steering_range[1]).right_angle == approx(
        0.4, abs=1e-3
    )


def test_a_car_that_faces_backwards_steers_at_the_rear(init):
    found = init(car(turn=f'0 0 {math.pi}'))
    assert (found['steered_axle'], found['joints.rear_right_steering']) == ('rear', 'a')
    assert (found['base_offset'], found['driven_wheels']) == (0.7, 'front')


@pytest.mark.parametrize(
    ('text', 'cause'),
    [
        (car(shape=''), 'on a2 is no cylinder or sphere, so measure wheel_radius'),
        (car(left='0 0'), 'a cannot steer'),
        (car(body='0 0.2 0'), 'centre line'),
        (car(turn='0 0 1.5708'), 'rotated base frame'),
        (car(more=joint('t', 'base_link', '-2 0 0', '0 1 0')), 'trailers'),
        (
            car().replace('0 0 -1', '1 0 0').replace('"0 0 1"', '"1 0 0"'),
            'carries a1 but cannot steer',
        ),
        (car().replace('0.7 0.25', '0,7 0.25'), 'joint a has xyz'),
        (
            car().replace('<link name="a_link">', '<link name="x">'),
            "link 'a_link', which is absent",
        ),
        (car()[:-3], 'not well-formed XML'),
        ('<sdf/>', 'not the <robot>'),
        (car() + ' ' * 10**7, '10,000,000 bytes'),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_used_is_named(init, text, cause):
    assert cause in init(text, fails=True)
    assert not Path('car.yaml').exists()


def test_names_stay_text_and_given_values_win(init):
    text = car(shape='').replace('"a2"', '"no: #1 é"')
    found = init(text, '-p', 'wheel_radius:=0.2', '-p', 'max_speed:=2')
    assert (found['joints.rear_left_wheel'], found['front_wheel_radius']) == ('no: #1 é', 0.2)
    assert found['max_speed'] == 2


def test_the_gazebo_models_xacro_with_an_argument(ackermann):
    file = ROOT / 'gazebo/car.urdf.xacro'
    sizes = CAR | {'front_track_width': 0.5, 'front_wheel_radius': 0.1, 'base_offset': 0.2}
    ackermann(
        'init', file, *(f'--xacro={name}:={x}' for name, x in sizes.items()), '-o', 'car.yaml'
    )
    assert {name: read_settings('car.yaml')[name] for name in sizes} == sizes


def test_from_parameters_alone(ackermann):
    assert 'wheelbase is required' in ackermann('init', '-o', 'car.yaml', fails=True)
    given = CAR | {
        'speed_input.topic': '1e3',
        'speed_input.field': 'data',
        'speed_input.scale': 1e-5,
    }
    ackermann('init', *overrides(given), '-o', 'car.yaml')
    assert {name: read_settings('car.yaml')[name] for name in given} == given
    assert '# max_speed' in Path('car.yaml').read_text('utf-8')


@pytest.mark.parametrize(
    'name',
    ANSWERS
    or [pytest.param('', marks=pytest.mark.skip('set ACKERMANN_ROBOTS to the real descriptions'))],
)
def test_real_descriptions(ackermann, name):
    answer = ANSWERS[name]
    given = {'base_frame': answer['base_frame']}
    if 'mesh' in answer['radius_from']:
        given['wheel_radius'] = answer['wheel_radius']
    words = 'init', ROBOTS / answer['file'], *overrides(given), '-o', 'car.yaml'
    if answer['steered'] == 'unusable':
        assert 'front_steer_' in ackermann(*words, fails=True)
        return
    ackermann(*words)
    found = read_settings('car.yaml')
    layouts = {'four-wheel': 'both', 'tricycle': 'front'}
    assert found['steered_axle'] == layouts.get(answer['steered'], answer['steered'])
    for size in (*CAR, 'front_track_width', 'front_wheel_radius', 'base_offset'):
        assert found[size] == approx(answer[size] or 0, abs=answer['wheelbase'] / 100), size
    if answer['max_wheel_angle'] and answer['max_wheel_angle'] < 1.5:
        assert found['max_wheel_angle'] == approx(answer['max_wheel_angle'], abs=1e-3)
    joints = {
        key: {'name': mount.name, 'sign': math.copysign(1, mount.scale)}
        for key, mount in found.mounts.items()
        if f'joints.{key}' in found.given and not mount.name.startswith('absent_')
    }
    assert joints == answer['joints']
