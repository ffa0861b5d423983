"""The command line's options."""

import argparse
import math
import os
import re
from collections.abc import Sequence
from pathlib import Path

from ..core.config.groups import PARAMETERS
from ..sim.scenarios import SCENARIOS

DISTROS = ('humble', 'jazzy', 'lyrical')


def number(text: str) -> float:
    """Read a finite number."""
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def angle(text: str) -> float:
    """Read 30deg, 30° or 0.52 (radians)."""
    value, degrees = re.subn('(deg|°)$', '', text.removesuffix('rad'))
    return math.radians(number(value)) if degrees else number(value)


class _Version(argparse.Action):
    """Looks the version up only when asked, since that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(parser.prog, version('ackermann_kinematics'))
        parser.exit()


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Return the options, or exit with the usage."""
    top = argparse.ArgumentParser(
        'ackermann', description='Tools for car-like robots. None needs ROS.'
    )
    top.add_argument('--version', action=_Version, nargs=0, help='show the version and exit')
    commands = top.add_subparsers(dest='command', required=True, metavar='COMMAND')

    def command(
        name: str, summary: str, plot: str = '', bags: str = ''
    ) -> argparse.ArgumentParser:
        parser = commands.add_parser(
            name, help=summary, description=f'{summary[0].upper()}{summary[1:]}.'
        )
        add = parser.add_argument
        add(
            '--params',
            type=Path,
            metavar='FILE',
            help='the ROS parameter file that the nodes take',
        )
        override = add('-p', action='append', default=[], dest='overrides', metavar='NAME:=VALUE',
                       help='set a parameter, over the file or in place of it')  # fmt: skip
        setattr(override, 'completer', lambda **_: PARAMETERS.keys())  # noqa: B010
        add('--namespace', metavar='NAME', help='which car, in a file that describes several')
        if bags:
            add('bag', type=Path, nargs=None if bags == '1' else bags, metavar='BAG',
                help='a rosbag2 folder, or an .mcap, .db3 or ROS 1 .bag file')  # fmt: skip
            add('--reference', default='', metavar='TOPIC',
                help='Odometry, PoseStamped, PoseWithCovarianceStamped, NavSatFix, '
                'or TF frames as PARENT:CHILD')  # fmt: skip
            add('--joint-states', default='', metavar='TOPIC', help='needed if several fit')
            add('--imu', default='', metavar='TOPIC', help='needed if there are several')
            add('--msg-path', type=Path, action='append', default=[], metavar='DIR',
                help='a folder with .msg files that the bag lacks')  # fmt: skip
        if plot:
            add('--plot', type=Path, metavar='OUT.png', help=f'draw {plot}')
        if name != 'lab':
            add('--force', action='store_true', help='replace outputs that exist')
        return parser

    parser = command('init', "write a car's parameter file, from its description or from -p alone")
    parser.add_argument(
        'robot', type=Path, nargs='?', metavar='ROBOT.urdf', help='a URDF or xacro file'
    )
    parser.add_argument(
        '--xacro',
        action='append',
        default=[],
        metavar='NAME:=VALUE',
        help='an argument of the xacro file',
    )
    parser.add_argument(
        '-o', '--output', type=Path, required=True, metavar='CAR.yaml', help='the file to write'
    )

    parser = command(
        'geometry', 'print wheel angles, speeds and the path', 'the wheels and the path'
    )
    turn = parser.add_mutually_exclusive_group(required=True)
    turn.add_argument(
        '--steering',
        type=angle,
        metavar='ANGLE',
        help='such as 30deg, or radians; left is positive',
    )
    turn.add_argument(
        '--radius', type=number, metavar='M', help='at the rear midpoint; left is positive'
    )
    parser.add_argument('--speed', type=number, default=1.0, metavar='M/S', help='default: 1')
    parser.add_argument('--duration', type=number, default=2.0, metavar='S', help='default: 2')
    parser.add_argument('--json', action='store_true', help='print JSON, in SI units and radians')

    command('lab', 'explore the geometry with sliders')

    parser = command(
        'simulate', 'record a simulated drive in a bag', 'slip angles and tyre curves'
    )
    parser.add_argument(
        '--scenario', choices=SCENARIOS, default='figure-eight', help='default: figure-eight'
    )
    parser.add_argument(
        '--tyre-model',
        choices=PARAMETERS['tyre_model'].choices,
        help='default: the tyre_model parameter',
    )
    parser.add_argument(
        '-o', '--output', type=Path, required=True, metavar='BAG', help='the bag to write'
    )

    parser = command('replay', 'run the odometry over a bag', 'the path and its error', '1')
    parser.add_argument(
        '--learn',
        default='',
        metavar='REFERENCE',
        help='calibrate on the way, against what --reference takes, or imu',
    )
    parser.add_argument('--save', type=Path, metavar='LEARNT.yaml', help='write what was learnt')
    parser.add_argument('--csv', type=Path, metavar='OUT.csv', help='write the poses and speeds')
    parser.add_argument('--tum', type=Path, metavar='OUT.tum', help='write the track, for evo')
    parser.add_argument(
        '-o', '--output', type=Path, metavar='BAG', help='write a bag with odom and TF'
    )

    parser = command(
        'calibrate',
        "fit the car's constants to recorded drives",
        'the drift before and after',
        '*',
    )
    tape = parser.add_argument_group('with a tape measure, in place of bags')
    tape.add_argument(
        '--straight',
        type=number,
        nargs=2,
        metavar=('ODOM', 'TAPE'),
        help='the metres of a straight line, as odom said and as measured',
    )
    for side in ('left', 'right'):
        tape.add_argument(
            f'--{side}',
            type=angle,
            nargs=2,
            metavar=('ANGLE', 'DIAMETER'),
            help=f'a slow circle to the {side}: the angle commanded, and the metres across it',
        )
    parser.add_argument(
        '-o',
        '--output',
        type=Path,
        required=True,
        metavar='CALIBRATED.yaml',
        help='the parameter file to write',
    )

    parser = command('nav2', 'write Nav2 parameters and behaviour trees for the car')
    parser.add_argument('--distro', choices=DISTROS, help='default: the sourced one, else jazzy')
    parser.add_argument(
        '--base', type=Path, metavar='NAV2.yaml', help='default: the installed stock file'
    )
    parser.add_argument(
        '--controller', choices=('mppi', 'rpp'), default='mppi', help='default: mppi'
    )
    parser.add_argument(
        '--margin',
        type=number,
        default=0.3,
        metavar='FRACTION',
        help='added to the turning radius; default: 0.3',
    )
    parser.add_argument(
        '-o', '--output', type=Path, required=True, metavar='DIR', help='the folder to write in'
    )

    if '_ARGCOMPLETE' in os.environ:
        from argcomplete import autocomplete

        autocomplete(top)

    # argparse would take -30deg for an option.
    joined: list[str] = []
    for word in words:
        if joined[-1:] in (['--steering'], ['--radius'], ['--speed']):
            joined[-1] += f'={word}'
        else:
            joined.append(word)
    return top.parse_args(joined)
