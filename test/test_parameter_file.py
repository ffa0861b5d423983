from contextlib import nullcontext

import pytest
import yaml

from ackermann_kinematics.calibration.saving import check_one_car, save
from ackermann_kinematics.core import AckermannError
from ackermann_kinematics.parameter_file import load, read_settings, refuse_lost_limits
from support.cars import ROOT

CLEAN = """# 50°
/**:
  ros__parameters:
    wheelbase: 2
    track_width: 1.0
    wheel_radius: 5e-2
"""
OTHERS = {
    'carlikebot_controllers.yaml',
    'joystick.yaml',
    'ros2_control_controllers.yaml',
    'robot_localization_ekf.yaml',
}
CONFIG = ROOT / 'config'


@pytest.fixture
def read(tmp_path):
    def run(content, *overrides):
        (tmp_path / 'car.yaml').write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return read_settings(tmp_path / 'car.yaml', overrides)

    return run


@pytest.mark.parametrize(
    'content',
    [
        CLEAN.replace('\n', '\r\n'),
        CLEAN.encode('utf-8-sig'),
        CLEAN.encode('utf-16'),
        CLEAN.replace(': ', ':\t').rstrip(),
        CLEAN.replace('/**', 'car:\n ackermann_odometry'),
        CLEAN.replace(': 2', ': "2"') + 'other:\n  ros__parameters:\n    wheelbase: 9\n',
    ],
)
def test_files_as_people_save_them(read, content):
    assert dict(read(content)) == dict(read(CLEAN))


@pytest.mark.parametrize(
    ('content', 'cause'),
    [
        (CLEAN.replace('    wheelbase', '\twheelbase'), 'line 4: a tab'),
        (CLEAN.replace('width: ', 'width:\xa0'), 'line 5: it has a no-break space'),
        (f'```yaml\n{CLEAN}```', 'line 1: .*```yaml'),
        (CLEAN.replace('1.0', '1,0'), 'decimal point'),
        (CLEAN.encode('cp1252'), 'UTF-8'),
        (CLEAN.replace('ros__', 'ros_'), 'no ros__parameters key'),
        (CLEAN.replace('/**', 'my_node'), 'it has /my_node'),
        (
            CLEAN.replace('/**', '/a/**') + CLEAN.replace('/**', '/b/**').replace('2', '3'),
            'one car',
        ),
        (CLEAN + '  max_speed: 1\n', 'max_speed outside'),
        ('', 'no parameters'),
        ('a: &x [1]\nb: *x', 'alias'),
        pytest.param('[' * 100, '32 levels', id='deep'),
        pytest.param('[' * 100_000, 'nest', id='bottomless'),
        pytest.param(CLEAN + '#' * 1_000_000, '1,000,000 bytes', id='large'),
    ],
)
def test_a_bad_file_names_the_cause(read, content, cause):
    with pytest.raises(AckermannError, match=cause):
        read(content)


def test_overrides(read):
    settings = read(CLEAN, 'wheelbase:=3', 'outputs:=[drive, gazebo]', 'joints.drive:=007')
    assert (settings['wheelbase'], settings['outputs'], settings.joint('drive')) == (
        3,
        ('drive', 'gazebo'),
        '007',
    )
    with pytest.raises(AckermannError, match='name:=value'):
        read(CLEAN, 'wheelbase=3')


@pytest.mark.parametrize('name', sorted({path.name for path in CONFIG.glob('*.yaml')} - OTHERS))
def test_every_ready_file_loads(name):
    assert not read_settings(CONFIG / name).foreign


@pytest.mark.parametrize('car', ['ros2_control', 'carlikebot'])
def test_the_controllers_take_our_joints_in_our_order(car):
    ours = read_settings(CONFIG / f'{car}.yaml')
    theirs = yaml.safe_load((CONFIG / f'{car}_controllers.yaml').read_text())
    mounts = [ours.mounts[key] for key in ours.commanded_joints]
    for name, steers, interface in (('steering', True, 'position'), ('wheel', False, 'velocity')):
        expected = {
            'interface_name': interface,
            'joints': [m.name for m in mounts if m.steers == steers],
        }
        assert theirs[f'{name}_controller']['ros__parameters'] == expected
        assert f'{name}_controller' in theirs['controller_manager']['ros__parameters']


def test_the_ekf_owns_the_transform_and_the_gyro():
    ours = read_settings(CONFIG / 'robot_localization.yaml')
    ekf = yaml.safe_load((CONFIG / 'robot_localization_ekf.yaml').read_text())['/**'][
        'ros__parameters'
    ]
    assert (ours['publish_tf'], ours['use_imu'], ekf['publish_tf']) == (False, False, True)
    assert (ekf['odom_frame'], ekf['base_link_frame']) == (ours['odom_frame'], ours['base_frame'])
    fused = [
        [i for i, on in enumerate(ekf[f'{source}_config']) if on] for source in ('odom0', 'imu0')
    ]
    assert fused == [[6, 7, 11], [11]]


def test_two_files_put_end_to_end_are_merged(read, tmp_path):
    first = '/**:\n  ros__parameters:\n    max_speed: 1  # slow\n    wheelbase: 9\n'
    assert dict(read(CLEAN, 'max_speed:=1')) == dict(read(first + CLEAN))
    save(tmp_path / 'car.yaml', {'speed_gain': 1.1}, tmp_path / 'out.yaml')
    assert dict(read_settings(tmp_path / 'out.yaml')) == dict(
        read(CLEAN, 'max_speed:=1', 'speed_gain:=1.1')
    )
    assert '# slow' in (tmp_path / 'out.yaml').read_text()


def section(title, text):
    return f'{title}:\n  ros__parameters:\n    {text}\n'


def test_an_unknown_name_in_our_own_nodes_section_is_refused(read):
    with pytest.raises(AckermannError, match="unknown parameter 'fastest'"):
        read(CLEAN + section('/**/ackermann_command', 'fastest: 1'))


@pytest.mark.parametrize(
    ('title', 'own', 'lost'),
    [
        ('ackermann_command', '', True),
        ('command_node', 'max_speed: 2', True),
        ('/**/ackermann_odometry', 'max_speed: 2', True),
        ('/cra1/**', '', True),
        ('my_car', '', True),
        ('/car2/**', 'max_speed: 2', False),
        ('teleop', 'max_speed: 2', False),
        ('/*/ackermann_command', '', False),
    ],
)
def test_a_limit_that_misses_the_command_node(read, tmp_path, title, own, lost):
    file = tmp_path / 'car.yaml'
    given = read(CLEAN, *([own.replace(': ', ':=')] if own else []))
    file.write_text(f'{CLEAN}    {own}\n' + section(title, 'max_speed: 0.5'))
    with pytest.raises(AckermannError, match='does not read') if lost else nullcontext():
        refuse_lost_limits(load(file), 'car.yaml', '/car1/ackermann_command', given)


@pytest.mark.parametrize('shared_last', [False, True])
def test_calibrating_one_car_of_a_fleet_leaves_the_others(tmp_path, shared_last):
    parts = [
        f'{CLEAN}    speed_gain: 2\n',
        section('/a/**', 'steering_gain: 3') + section('/b/**', 'steering_gain: 3'),
    ]
    source, out = tmp_path / 'fleet.yaml', tmp_path / 'out.yaml'
    source.write_text(''.join(parts[:: -1 if shared_last else 1]))
    with pytest.raises(AckermannError, match='--namespace'):
        check_one_car(source, None)
    changes = {'speed_gain': 1.1, 'steering_gain': 0.9, 'position_noise': 0.2}
    save(source, changes, out, 'a')
    assert dict(read_settings(out, (), 'a')) == dict(read_settings(source, (), 'a')) | changes
    assert dict(read_settings(out, (), 'b')) == dict(read_settings(source, (), 'b'))


def test_the_hunter_gets_a_twist_that_its_driver_is_pointed_at():
    assert read_settings(CONFIG / 'hunter.yaml').commands.outputs == ('twist',)
    assert '/cmd_vel:=/limited_cmd_vel' in (CONFIG / 'hunter.yaml').read_text()
