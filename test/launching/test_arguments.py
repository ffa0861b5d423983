import pytest
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import JointState

from support.cars import REFERENCE_FILE, ROOT
from support.ros import twist

OWN_SECTION = '/**/ackermann_command:\n  ros__parameters:\n    max_speed: 3.0\n'
PARENT = """
from launch import LaunchDescription
from launch.actions import GroupAction, IncludeLaunchDescription, LogInfo
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace

def generate_launch_description():
    def car(**more):
        return IncludeLaunchDescription({bringup!r}, launch_arguments=[
            ('params_file', LaunchConfiguration('params_file')), *more.items()])

    own = LaunchConfiguration('namespace')
    return LaunchDescription([
        car(namespace=[own, '/a'], max_speed='0.5', cmd_vel_topic='a_only'),
        car(namespace=[own, '/b']),
        GroupAction([PushRosNamespace(own), car()]),
        LogInfo(msg=['afterwards ', LaunchConfiguration('respawn', default='unset')]),
    ])
"""


def top_speed(ros, space='', topic='cmd_vel'):
    heard = ros.listen(JointState, f'{space}joint_commands')
    commands = ros.publisher(Twist, f'{space}{topic}')
    speed = ros.until(
        lambda: heard and heard[-1].velocity[2], lambda: commands.publish(twist(9, 0))
    )
    return 0.3 * speed


def test_arguments_outrank_the_file_and_stay_in_their_own_include(ros):
    (ros.folder / 'car.yaml').write_text(REFERENCE_FILE.read_text() + OWN_SECTION)
    bringup = str(ROOT / 'launch/bringup.launch.py')
    (ros.folder / 'my.launch.py').write_text(PARENT.format(bringup=bringup))
    # The parent's own arguments may be other nodes', so one may tighten a limit but not loosen it.
    given = f'namespace:={ros.namespace[1:]}', 'params_file:=car.yaml', 'max_speed:=5', 'map:=x'
    launch = ros.run('ros2', 'launch', 'my.launch.py', *given)
    speeds = top_speed(ros, 'a/', 'a_only'), top_speed(ros, 'b/'), top_speed(ros)
    assert speeds == approx((0.5, 3, 3))
    ros.logs(launch, 'afterwards unset')


@pytest.mark.parametrize(
    ('arguments', 'section', 'cause'),
    [
        ({'stop_topc': 'estop'}, '', "did you mean 'stop_topic'"),
        ({'top_speed': 1}, '', "did you mean 'max_speed'"),
        ({}, OWN_SECTION.replace('/**/', ''), "max_speed under 'ackermann_command'"),
    ],
)
def test_what_cannot_apply_is_refused(ros, arguments, section, cause):
    (ros.folder / 'car.yaml').write_text(REFERENCE_FILE.read_text() + section)
    launch = ros.launch('bringup', params_file='car.yaml', namespace=ros.namespace, **arguments)
    assert launch.wait(60)
    assert cause in launch.output


def test_each_remap_applies_once(ros):
    remaps = {'ackermann_cmd_topic': 'drive', 'limited_cmd_topic': 'ackermann_cmd'}
    file = ROOT / 'config/no_sensors.yaml'
    ros.launch(
        'bringup',
        params_file=file,
        namespace=ros.namespace,
        frame_prefix='b/',
        tf_topic='tf',
        **remaps,
    )
    assert ros.after(ros.listen(Odometry, 'odom'))[0].child_frame_id == 'b/base_link'
