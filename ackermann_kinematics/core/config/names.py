"""Tells a misspelt name of ours from a name that belongs to another node."""

import difflib
import re
from collections.abc import Collection

from ..errors import AckermannError
from .groups import GROUPS, PARAMETERS

_ROS_NAMES = re.compile(r'use_sim_time|start_type_description_service|qos_overrides\..*')
_OUR_PREFIXES = tuple(group.prefix for group in GROUPS if group.prefix)
_OTHER_NAMES = {
    'max_speed': r'(max|top)_(linear_)?vel(ocity|_x)?|(max_linear|top)_speed|'
    r'(speed|velocity)_(limit|max)',
    'max_wheel_angle': r'max_steer(ing)?(_angle)?|steer(ing)?_(angle_)?(limit|max)',
    'max_acceleration': r'max_accel?|accel(eration)?_limit',
    'max_deceleration': r'max_decel?|decel(eration)?_limit',
    'command_timeout': r'(cmd|cmd_vel|reference)_timeout',
    'track_width': r'track|wheel_(separation|track)',
    'wheel_radius': r'wheel_diameter',
}
"""What other packages call ours. Taken for another node's, one would leave a limit unset."""


def is_foreign(name: str) -> bool:
    """Return whether a name is neither ours nor one that every ROS node has."""
    return name not in PARAMETERS and not _ROS_NAMES.fullmatch(name)


def nearest(name: str, known: Collection[str] = PARAMETERS) -> str:
    """Return the known name that was most likely meant."""
    return (_usual(name) or difflib.get_close_matches(name.lower(), known, 1, 0.0))[0]


def refuse_misspelling(name: str, given: Collection[str]) -> None:
    """Raise AckermannError for a foreign name that looks meant for this package."""
    usual = _usual(name)
    if usual and usual[0] in given:
        return
    cutoff = 0.0 if name.startswith(_OUR_PREFIXES) else 0.82
    close = usual or difflib.get_close_matches(name.lower(), PARAMETERS, 1, cutoff)
    # One slip in a short name, such as `raet`, scores below the cut-off.
    close = close or [known for known in PARAMETERS if sorted(known) == sorted(name)]
    if close:
        raise AckermannError(f'unknown parameter {name!r}; did you mean {close[0]!r}?')
    if f'{name}.' in _OUR_PREFIXES and name != 'joints':
        raise AckermannError(f'{name} is a group: set {name}.NAME')


def _usual(name: str) -> list[str]:
    return [meant for meant, pattern in _OTHER_NAMES.items() if re.fullmatch(pattern, name)]
