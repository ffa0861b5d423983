"""Plays a bag's feedback and TF through the odometry node. It starts no command node."""

from functools import partial
from pathlib import Path

from launch.actions import ExecuteProcess

from ackermann_kinematics.bags.feeding import Topics
from ackermann_kinematics.launching.actions import end_launch, node
from ackermann_kinematics.launching.arguments import Arguments, describe
from ackermann_kinematics.launching.replay import RECORDED_TF, plan
from launch import LaunchDescription


def actions(arguments: Arguments) -> list[object]:
    bag, file = Path(arguments['bag']).resolve(), Path(arguments['params_file'])
    settings = arguments.settings()
    chosen = Topics(arguments['joint_states_topic'], arguments['imu_topic'])
    played, inputs = plan(bag, settings, chosen)
    command = ['ros2', 'bag', 'play', str(bag), '--clock', '100', '--delay', '3']
    command += ['--rate', str(float(arguments['rate'])), '--topics', *played]
    command += ['--remap', *(f'{old}:={new}' for old, new in played.items())]
    names = ('wheelbase', 'track_width', 'wheel_radius', 'base_frame', 'frame_prefix')
    return [
        node(
            'odometry_node',
            '',
            arguments.parameters | {'use_sim_time': True, 'publish_tf': True},
            inputs,
            file=file,
        ),
        node('tf_filter_node', '', {n: settings[n] for n in names}, {'recorded_tf': RECORDED_TF}),
        ExecuteProcess(cmd=command, output='screen', on_exit=partial(end_launch, delay=1.0)),
    ]


def generate_launch_description() -> LaunchDescription:
    return describe(
        actions,
        bag=(None, 'A ROS 2 bag'),
        params_file=(None, "The car's parameter file"),
        rate=('1', 'The playback speed'),
        joint_states_topic=('', "The bag's feedback, if several topics fit"),
        imu_topic=('', "The bag's IMU, if it has several"),
    )
