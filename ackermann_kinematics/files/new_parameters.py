"""Writes a new parameter file, with a comment on each value."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ..core.config.groups import GROUPS, PARAMETERS

_SUGGESTED = {
    'max_wheel_angle': 0.5,
    'max_speed': 1.0,
    'max_acceleration': 1.0,
    'max_deceleration': 3.0,
}
_COMMENT_COLUMN = 36


def parameter_file(values: Mapping[str, Any], notes: Sequence[str]) -> str:
    """Return the text of a file with some checked values, and a place for each missing limit."""
    top = ['Lengths are metres and angles radians.', *(f'Check: {note}.' for note in notes)]
    lines = [*(f'# {" ".join(line.split())}' for line in top), '/**:', '  ros__parameters:']
    lines += [f'    {line}'.rstrip() for line in _body(values)][1:]
    return '\n'.join(lines) + '\n'


def _body(values: Mapping[str, Any]) -> Iterator[str]:
    for group in GROUPS:
        shown = {
            key: p
            for key, p in group.parameters().items()
            if p.name in values or p.name in _SUGGESTED
        }
        if not shown:
            continue
        yield from ('', f'# {group.title}')
        nested = bool(group.prefix) and all(p.name != key for key, p in shown.items())
        if nested:
            yield f'{group.prefix[:-1]}:'
        if any(p.name not in values for p in shown.values()):
            yield '# A limit that is commented out is not set. Set it before the car moves.'
        for key, p in shown.items():
            name = f'  {key}' if nested else p.name
            line = (
                f'{name}: {_text(values[p.name])}'
                if p.name in values
                else f'# {name}: {_SUGGESTED[p.name]}'
            )
            yield f'{line:{_COMMENT_COLUMN}} # {p.description}' + (p.unit and f' [{p.unit}]')
    for name in (name for name in values if name not in PARAMETERS):
        yield f'{json.dumps(name)}: {_text(values[name])}'


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        # ROS cannot read an empty list.
        return f'[{", ".join(map(_text, value or [""]))}]'
    if isinstance(value, float):
        text = repr(value) if math.isfinite(value) else '.inf'
        # Some YAML readers take 1e-05 for text.
        return text if '.' in text else text.replace('e', '.0e')
    return json.dumps(value, ensure_ascii=False)
