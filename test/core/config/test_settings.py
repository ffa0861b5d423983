import subprocess
import sys

import pytest

from ackermann_kinematics.core import AckermannError, Settings
from support.cars import CAR


@pytest.mark.parametrize('name', CAR)
def test_sizes_are_never_guessed(name):
    with pytest.raises(AckermannError, match=f'{name} is required'):
        Settings(CAR | {name: None})


@pytest.mark.parametrize(
    ('values', 'advice'),
    [
        ({'wheel_base': 1}, "did you mean 'wheelbase'"),
        ({'max_sped': 1}, "did you mean 'max_speed'"),
        ({'joints.rear_left': 'x'}, 'joints.rear_left_wheel'),
        ({'max_wheel_angle': 50}, 'degrees, write 0.872665'),
        ({'wheelbase': 330}, 'millimetres, write 0.33'),
        ({'wheelbase': '0,33'}, 'write 0.33'),
        ({'wheelbase': 'nan'}, 'wheelbase is nan'),
        ({'wheelbase': True}, 'not a number'),
        ({'max_deceleration': -2}, 'without the minus sign'),
        ({'max_speed': 0}, 'leave it out'),
        ({'outputs': ['gazbo']}, 'choose from'),
        ({'outputs': []}, 'outputs is empty'),
        ({'publish_tf': 'maybe'}, 'true or false'),
        ({'reversed_joints': ['rear_left_wheel']}, 'rear_left_wheel_joint'),
        ({'joints.drive': 'steering_joint'}, 'a name of its own'),
        ({'base_frame': 'odom'}, 'must differ'),
        ({'odom_frame': '/odom'}, 'leading slash'),
        ({'speed_input.topic': 'x'}, 'speed_input.field is needed'),
    ],
)
def test_a_wrong_value_gets_one_line_with_the_likely_fix(values, advice):
    with pytest.raises(AckermannError, match=advice) as caught:
        Settings(CAR | values)
    assert '\n' not in str(caught.value)


def test_numbers_may_be_whole_or_text():
    settings = Settings(wheelbase=2, track_width='1', wheel_radius='5e-2')
    assert [settings[name] for name in CAR] == [2.0, 1.0, 0.05]
    assert isinstance(settings['wheelbase'], float)


def test_defaults():
    settings = Settings(CAR)
    expected = {
        'front_track_width': 0.6, 'front_wheel_radius': 0.1, 'command_timeout': 0.5, 'rate': 50,
        'outputs': ('joint_state',), 'max_publish_rate': 200, 'feedback_timeout': 1,
        'use_imu': False, 'correct_commands': False, 'publish_tf': True, 'base_offset': 0,
    }  # fmt: skip
    assert {name: settings[name] for name in expected} == expected


@pytest.mark.parametrize(
    ('theirs', 'ours'), [('max_velocity', 'max_speed'), ('max_steering_angle', 'max_wheel_angle')]
)
def test_another_packages_name_for_a_limit_is_refused_unless_ours_is_set(theirs, ours):
    with pytest.raises(AckermannError, match=f"did you mean '{ours}'"):
        Settings(CAR | {theirs: 0.5})
    assert Settings(CAR | {theirs: 0.5, ours: 0.5}).foreign == [theirs]


def test_another_nodes_parameters_are_let_through():
    settings = Settings(CAR, robot_description='x', frequency=30, use_sim_time=True)
    assert settings.foreign == ['robot_description', 'frequency']


@pytest.mark.parametrize(
    ('module', 'unwanted'),
    [
        ('core', 'rclpy numpy yaml ackermann_kinematics.wire ackermann_kinematics.sim'),
        ('nodes.command', 'scipy matplotlib rosbags'),
        ('nodes.odometry', 'scipy matplotlib rosbags'),
        ('cli.geometry', 'rclpy numpy'),
    ],
)
def test_imports_stay_light(module, unwanted):
    if module.startswith('nodes'):
        pytest.importorskip('rclpy')
    code = f'import sys, ackermann_kinematics.{module}; print(*sys.modules)'
    loaded = subprocess.check_output([sys.executable, '-c', code], text=True).split()
    assert not set(unwanted.split()) & set(loaded)
