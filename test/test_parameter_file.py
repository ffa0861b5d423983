import pytest
import yaml

from ackermann_kinematics.core import AckermannError
from ackermann_kinematics.core.config.groups import REAR_WHEELS, STEERING_JOINTS
from ackermann_kinematics.parameter_file import read_settings
from support.cars import ROOT

CLEAN = """# 50°
/**:
  ros__parameters:
    wheelbase: 2
    track_width: 1.0
    wheel_radius: 5e-2
"""
OTHERS = {'ros2_control_controllers.yaml', 'robot_localization_ekf.yaml'}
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


def test_the_controllers_take_our_joints_in_our_order():
    ours, theirs = (
        read_settings(CONFIG / 'ros2_control.yaml'),
        yaml.safe_load((CONFIG / 'ros2_control_controllers.yaml').read_text()),
    )
    for name, keys, interface in (
        ('steering', STEERING_JOINTS, 'position'),
        ('wheel', REAR_WHEELS, 'velocity'),
    ):
        expected = {'interface_name': interface, 'joints': [ours.joint(key) for key in keys]}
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
