"""A car in Gazebo Harmonic with both nodes, in a namespace of its own."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

from launch.actions import ExecuteProcess

from ackermann_kinematics.launching.actions import OWN_TF, end_launch, node, shared, simulated
from ackermann_kinematics.launching.arguments import Arguments, describe, flag
from ackermann_kinematics.launching.gazebo import write_world
from launch import LaunchDescription


def actions(arguments: Arguments) -> list[object]:
    if not shutil.which('gz'):
        raise FileNotFoundError('gz is not on PATH; install Gazebo Harmonic and ros_gz_bridge')
    settings, namespace = arguments.settings(), arguments['namespace']
    folder, world = Path(tempfile.mkdtemp(prefix='ackermann-')), Path(arguments['world'])
    atexit.register(shutil.rmtree, folder)
    command = ['gz', 'sim', '-r', str(write_world(settings, world, folder))]
    # The copy must still find what lies beside the original.
    resources = [str(world.resolve().parent), os.environ.get('GZ_SIM_RESOURCE_PATH', '')]
    values = simulated(settings) | {'outputs': ['gazebo'], 'use_sim_time': True}
    # The model's tyres are on their pivots, and only its rear wheels have motors.
    values |= {'kingpin_offset': 0.0, 'driven_wheels': 'rear'}
    bridge = {'config_file': str(shared('gazebo/bridge.yaml'))}
    return [
        node('parameter_bridge', namespace, bridge, {}, package='ros_gz_bridge'),
        ExecuteProcess(
            cmd=command if flag(arguments, 'gui') else [*command, '-s'],
            additional_env={'GZ_SIM_RESOURCE_PATH': os.pathsep.join(filter(None, resources))},
            output='screen',
            on_exit=end_launch,
        ),
        *(node(name, namespace, values, OWN_TF) for name in ('command_node', 'odometry_node')),
    ]


def generate_launch_description() -> LaunchDescription:
    return describe(
        actions,
        params_file=(str(shared('config/reference_car.yaml')), "A car's sizes and limits"),
        namespace=('gazebo', 'Keeps the simulation away from a real car'),
        world=(str(shared('gazebo/world.sdf')), 'An SDF world; the car is added at its origin'),
        gui=('true', "Open Gazebo's window"),
    )
