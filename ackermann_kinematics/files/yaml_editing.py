"""Changes values in a ROS parameter file, keeping its comments and everything else in it."""

import math
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from ..core import AckermannError
from .yaml_reading import merge_repeats


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def read(path: Path) -> Any:
    """Return a file's mapping."""
    try:
        yaml = _yaml()
        root = merge_repeats(yaml.compose(path.read_text('utf-8-sig')))
        document = root and yaml.constructor.construct_document(root)
    except (YAMLError, UnicodeError, RecursionError) as error:
        raise AckermannError(
            f'cannot read {path} as UTF-8 YAML: {" ".join(str(error).split())}'
        ) from None
    if not isinstance(document, dict):
        raise AckermannError(f'{path} is not a parameter file')
    return document


def write(document: Any, path: Path) -> None:
    """Save a mapping."""
    with path.open('wb') as file:
        _yaml().dump(document, file)


def _place(section: Any, name: str) -> tuple[Any, str]:
    """Return the mapping and key where a dotted name is, or belongs. Files mix both spellings."""
    for key, inner in section.items():
        if name not in section and name.startswith(f'{key}.') and isinstance(inner, dict):
            return _place(inner, name[len(key) + 1 :])
    return section, name


def assign(section: Any, name: str, value: Any) -> None:
    """Set the parameter with a dotted name. Text stays text, and a float stays a float."""
    section, name = _place(section, name)
    head, dot, rest = name.partition('.')
    if dot and name not in section and head not in section:
        section[head] = {}
        assign(section[head], rest, value)
    else:
        section[name] = _scalar(value)


def remove(section: Any, name: str) -> None:
    """Remove a parameter, or a group with everything in it."""
    section, name = _place(section, name)
    for key in [key for key in section if key == name or str(key).startswith(f'{name}.')]:
        del section[key]


def _scalar(value: Any) -> Any:
    if isinstance(value, str):
        return DoubleQuotedScalarString(value)
    if isinstance(value, list | tuple):
        items = _yaml().load('[]')
        items.fa.set_flow_style()
        # ROS cannot read an empty list.
        items.extend(map(_scalar, value or ['']))
        return items
    if isinstance(value, float) and math.isfinite(value):
        # Some YAML readers take 1e-05 for text, so it is written as 1.0e-05.
        text = repr(float(value))
        return _yaml().load(text if '.' in text else text.replace('e', '.0e'))
    return value
