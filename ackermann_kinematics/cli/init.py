"""ackermann init."""

from argparse import Namespace
from typing import Any

from ..core import AckermannError, Settings
from ..core.config.groups import PARAMETERS
from ..core.config.mounts import default_commands
from ..core.config.names import is_foreign, nearest
from ..core.config.parameter import convert
from ..files.new_parameters import parameter_file
from ..parameter_file import parse_overrides, read_values
from ..urdf.description import Description
from ..urdf.findings import ABSENT, Findings
from .common import Outputs

_ALWAYS = ('steered_axle', 'base_frame', 'base_offset', 'driven_wheels', 'outputs')


def run(arguments: Namespace) -> None:
    """Write a car's parameter file, and print what is in it."""
    given = read_values(arguments.params, arguments.namespace) if arguments.params else {}
    given |= parse_overrides(arguments.overrides)
    for name in filter(is_foreign, given):
        raise AckermannError(f'unknown parameter {name!r}; did you mean {nearest(name)!r}?')
    flag = PARAMETERS['publish_tf']
    given = {name: convert(PARAMETERS.get(name, flag), value) for name, value in given.items()}
    found: dict[str, Any] = {}
    notes: list[str] = []
    if arguments.robot:
        findings = Findings(Description(arguments.robot, parse_overrides(arguments.xacro)), given)
        found, notes = findings.values, findings.notes
    settings = Settings(found | given)
    if set(found.get('commanded_joints', ())) == set(
        default_commands(settings.mounts, settings.wiring)
    ):
        del found['commanded_joints']
    values = {
        name: settings[name]
        for name in (*found, *_ALWAYS)
        if name in _ALWAYS
        or settings[name] != PARAMETERS[name].default
        or name.startswith('joints.')
    }
    values |= given
    if 'max_speed' not in given:
        notes.append('no speed limit is set; set max_speed before the car first moves')
    with Outputs(arguments, [arguments.robot]) as outputs:
        outputs.draft(arguments.output).write_text(parameter_file(values, notes), 'utf-8')
        print('\n'.join(_summary(settings, set(values), notes)))


def _summary(settings: Settings, known: set[str], notes: list[str]) -> list[str]:
    geometry, wiring = settings.geometry, settings.wiring
    layout = {'front': 'front steering', 'rear': 'rear steering', 'both': 'four-wheel steering'}
    kind = f'{"a tricycle" if geometry.tricycle else "a car"} with {layout[geometry.steered_axle]}'
    sizes = [
        name for name in PARAMETERS if name in known and PARAMETERS[name].unit in ('m', 'rad')
    ]
    joints = {
        key: mount
        for key, mount in settings.mounts.items()
        if f'joints.{key}' in known and not mount.name.startswith(ABSENT)
    }
    return [
        f'{kind}, driven by {wiring.driven_wheels} wheels, in the frame {settings.base_frame}',
        *(f'  {name:22}{settings[name]} {PARAMETERS[name].unit}' for name in sizes),
        *(
            f'  {key:22}{mount.name}'
            + ', reversed' * (mount.scale < 0)
            + ', commanded' * (key in settings.commanded_joints)
            for key, mount in joints.items()
        ),
        f'tightest turn: {max(geometry.turning_radii):.3f} m',
        f'outputs: {", ".join(settings.commands.outputs)}',
        *(f'check: {note}' for note in notes),
    ]
