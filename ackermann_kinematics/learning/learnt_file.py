"""Keeps what was learnt between runs, as an ordinary parameter file."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core import AckermannError, Settings
from ..core.config import groups
from ..core.errors import Report
from ..files.new_parameters import parameter_file
from ..parameter_file import read_values

TERMS = tuple(
    name
    for group in (groups.Calibration, groups.Noise)
    for name in group.parameters()
    if name != 'correct_commands'
)
"""What learning may change."""

_MEANING = (
    groups.Dimensions, groups.JointNames, groups.SpeedInput, groups.DistanceInput,
    groups.SteeringInput, groups.YawRateInput, groups.Calibration,
)  # fmt: skip
_ALSO = ('reversed_joints', 'driven_wheels', 'drive_ratio', 'use_front_wheels', 'imu_up_axis')
_MARK = '# Learnt while driving, for the car whose sizes and wiring hash to '


def default_path(namespace: str, params_file: Path | None) -> Path:
    """Return the file under ROS_HOME for the robot with a namespace and a parameter file."""
    home = Path(os.environ.get('ROS_HOME') or '~/.ros').expanduser()
    parts = *filter(None, namespace.split('/')), params_file.stem if params_file else 'car'
    return home / 'ackermann_kinematics' / f'{".".join(parts)}.yaml'


def _fingerprint(settings: Settings) -> str:
    """Return a hash of whatever, once changed, gives the learnt terms another meaning."""
    names = [p.name for group in _MEANING for p in group.parameters().values()] + list(_ALSO)
    defaults = Settings(wheelbase=1, track_width=1, wheel_radius=1)
    unusual = {
        n: settings[n]
        for n in names
        if settings[n] != defaults[n] and n not in ('correct_commands', 'base_offset')
    }
    return hashlib.sha256(json.dumps(unusual, sort_keys=True).encode()).hexdigest()[:16]


def load(path: Path, settings: Settings, report: Report) -> dict[str, Any]:
    """Return a learnt file's terms, unless it is absent, damaged or outdated by `settings`."""
    if not path.exists():
        return {}
    try:
        values = read_values(path)
        mark = re.search(rf'{_MARK}(\w+)', path.read_text('utf-8', 'replace'))
        if not mark:
            raise AckermannError('it is cut short, or was not written by learning')
        if mark[1] != _fingerprint(settings):
            raise AckermannError("the car's own file has changed since")
        terms = {name: values[name] for name in TERMS if name in values}
        checked = settings.changed(terms)
    except (AckermannError, OSError) as error:
        report('learnt file', f'ignored {path}: {error}')
        return {}
    return {name: checked[name] for name in terms}


def check_replaceable(path: Path) -> None:
    """Refuse a file that holds something else than what was learnt, such as the user's own."""
    if (
        path.is_file()
        and b'ros__parameters' in (data := path.read_bytes())
        and b'# Learnt' not in data
    ):
        raise AckermannError(
            f'learnt_file is {path}, which learning did not write; choose another'
        )


def text(settings: Settings, terms: Mapping[str, Any]) -> str:
    """Return the whole of a file: the car's own values, with the learnt terms over them."""
    values = settings.given | dict(terms)
    # The mark comes last, so that a file that was cut short lacks it.
    return f'# Learnt terms.\n{parameter_file(values, ())}{_MARK}{_fingerprint(settings)}\n'


def save(path: Path, settings: Settings, terms: Mapping[str, Any]) -> None:
    """Replace the file whole or not at all. Raise OSError if it cannot be written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f'.{path.name}.partial')
    try:
        with draft.open('w', encoding='utf-8') as file:
            file.write(text(settings, terms))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
