"""Both nodes and the simulator, in a namespace of their own, driven through a short course."""

from pathlib import Path

from ackermann_kinematics.launching.actions import OWN_TF, node, shared, simulated
from ackermann_kinematics.launching.arguments import Arguments, describe, flag
from launch import LaunchDescription


def actions(arguments: Arguments) -> list[object]:
    values, namespace = simulated(arguments.settings()), arguments['namespace']
    started = []
    if flag(arguments, 'rviz'):
        view = ['-d', str(shared('config/ackermann.rviz'))]
        started.append(node('rviz2', namespace, {}, OWN_TF, package='rviz2', arguments=view))
    for name in ('command_node', 'odometry_node', 'simulator_node'):
        started.append(node(name, namespace, values, OWN_TF))
    if flag(arguments, 'drive'):
        plot = {'plot': str(Path(arguments['plot']).resolve())}
        started.append(node('demo_node', namespace, values | plot, OWN_TF))
    return started


def generate_launch_description() -> LaunchDescription:
    return describe(
        actions,
        params_file=(str(shared('config/reference_car.yaml')), "A car's sizes and limits"),
        namespace=('demo', 'Keeps the demo away from a real car'),
        plot=('demo.png', 'The picture to save; an earlier one is replaced'),
        rviz=('false', 'Open RViz'),
        drive=('true', 'Drive the course and exit; false leaves the driving to you'),
    )
