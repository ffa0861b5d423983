"""ackermann nav2."""

import os
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from ..core import AckermannError
from ..core.config.parameter import NONE
from ..files import yaml_editing
from ..nav2.base import Base
from ..nav2.changes import Changes
from ..nav2.merge import merge
from ..nav2.trees import TREES, tree
from .arguments import DISTROS
from .common import Outputs, Warnings, settings_of

_STOCK = 'share/nav2_bringup/params/nav2_params.yaml'


def run(arguments: Namespace) -> None:
    """Write nav2_params.yaml and the trees that it names."""
    settings, warn, sourced = settings_of(arguments), Warnings(), os.environ.get('ROS_DISTRO')
    distro = arguments.distro or sourced or 'jazzy'
    if distro not in DISTROS:
        raise AckermannError(f'{distro} is sourced; choose --distro from {", ".join(DISTROS)}')
    if not 0 <= arguments.margin <= 5:
        raise AckermannError('--margin is a fraction from 0 to 5, such as 0.3')
    prefixes = (
        os.environ.get('AMENT_PREFIX_PATH', '').split(os.pathsep) if distro == sourced else []
    )
    installed = (Path(prefix, _STOCK) for prefix in (*prefixes, f'/opt/ros/{distro}') if prefix)
    base = arguments.base or next((path for path in installed if path.exists()), None)

    document = yaml_editing.read(base) if base else {}
    changes, folder = Changes(settings, distro, arguments.margin, Base(document)), arguments.output
    planner, controller = merge(document, changes, arguments.controller, folder.resolve())
    created = not folder.exists()
    folder.mkdir(exist_ok=True)
    try:
        with Outputs(arguments, [base]) as outputs:
            yaml_editing.write(document, outputs.draft(folder / 'nav2_params.yaml'))
            for name in TREES.values():
                outputs.draft(folder / f'{name}.xml').write_bytes(
                    tree(name, changes, planner, controller)
                )
    finally:
        with suppress(OSError):
            if created:
                folder.rmdir()

    print(f'for {distro}, ' + (f'merged into {base}' if base else 'only what a car needs changed'))
    print(f'radius {changes.radius:g} m; {changes.speed:g} m/s, {changes.reverse:g} in reverse')
    advice = 'which just clears the tyres: widen it to the body'
    print(f'footprint {changes.footprint}, {advice if changes.guessed_footprint else "as it was"}')
    if not base:
        warn(
            'base',
            f'Nav2 for {distro} is not installed; give --base for a file that runs as it is',
        )
    if settings.limits.max_speed == NONE:
        warn('speed', f'max_speed is not set, so Nav2 keeps to {changes.speed:g} m/s')
    if (
        abs(settings.dimensions.base_offset - settings.geometry.pivot)
        > 0.01 * settings.geometry.wheelbase
    ):
        warn(
            'offset',
            "Nav2's planners take base_frame to be abreast of the turning centre; "
            "make a link there the URDF's root and run `ackermann init` again, "
            f'so that base_offset is {settings.geometry.pivot:g}',
        )
