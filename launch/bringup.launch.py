"""Both nodes and the watchdog, on a robot. No other launch file can move a real car."""

from pathlib import Path

from ackermann_kinematics.launching.actions import node
from ackermann_kinematics.launching.arguments import Arguments, describe, flag
from ackermann_kinematics.launching.learning import learner
from launch import LaunchDescription

TOPICS = (
    'ackermann_cmd', 'cmd_vel', 'stop', 'joint_commands', 'limited_cmd', 'limited_cmd_vel',
    'joint_states', 'imu', 'odom',
)  # fmt: skip


def actions(arguments: Arguments) -> list[object]:
    file = Path(arguments['params_file']).expanduser()
    # launch_ros would only warn, and start the nodes without it.
    if not file.is_file():
        raise FileNotFoundError(f'params_file {file} does not exist')
    values = dict(arguments.parameters)
    if arguments['use_sim_time']:
        values['use_sim_time'] = flag(arguments, 'use_sim_time')
    if arguments['frame_prefix']:
        values['frame_prefix'] = arguments['frame_prefix']
    tf = arguments['tf_topic'] or ('/tf' if arguments['frame_prefix'] else 'tf')
    remaps = {topic: arguments[f'{topic}_topic'] for topic in TOPICS}
    remaps |= {'/tf': tf, '/tf_static': f'{tf}_static'}
    respawn = flag(arguments, 'respawn')
    namespace, learning = arguments['namespace'], []
    if arguments['learn']:
        terms, learning = learner(arguments, file, values, remaps)
        values |= terms
    return [
        *(
            node(name, namespace, values, remaps, file=file, respawn=respawn)
            for name in ('command_node', 'odometry_node')
        ),
        node('watchdog_node', namespace, {}, {}, respawn=respawn),
        *learning,
    ]


def generate_launch_description() -> LaunchDescription:
    return describe(
        actions,
        params_file=(None, "The car's parameter file"),
        namespace=('', 'For every node'),
        use_sim_time=('', 'true or false; by default the parameter file decides'),
        frame_prefix=('', 'Put before both frames, for cars that share /tf'),
        tf_topic=('', 'By default tf in the namespace, as for Nav2; /tf with a frame_prefix'),
        learn=('', 'Calibrate while driving, against a topic, TF frames as PARENT:CHILD, or imu'),
        learnt_file=('', 'Where to keep what is learnt; by default under ROS_HOME'),
        respawn=('false', 'Restart a node that ends, instead of stopping them all'),
        **{f'{topic}_topic': (topic, f'Another name for {topic}') for topic in TOPICS},
    )
