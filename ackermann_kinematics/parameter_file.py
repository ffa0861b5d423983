"""Reads a ROS parameter file without ROS, and names what is wrong with a bad one."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml

from .core import AckermannError, Settings
from .core.config.groups import COMMAND, GROUPS, NODES, ODOMETRY, PARAMETERS, SIMULATOR

MOST_BYTES = 1_000_000
MOST_LEVELS = 32
KEY = 'ros__parameters'


def load(path: Path) -> dict[str, Any]:
    """Return a parameter file's contents, with every value left as text."""
    try:
        with path.open('rb') as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise AckermannError(f'cannot read {path}: {error.strerror}') from None
    if len(data) > MOST_BYTES:
        raise AckermannError(f'{path} is over the {MOST_BYTES:,} bytes allowed for parameters')
    document = _parse(data, str(path))
    if not isinstance(document, dict):
        raise AckermannError(f"{path} holds no parameters; they go under '/**:' and '{KEY}:'")
    if any(sections(document)):
        _refuse_strays(document, path)
    return document


def sections(document: dict[str, Any], node: str = '') -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each section's node name, such as /**, and its parameters as they stand."""
    for key, value in document.items():
        if key == KEY and isinstance(value, dict):
            yield node, value
        elif isinstance(value, dict):
            yield from sections(value, f'{node}/{str(key).lstrip("/")}')


def applies(section: str, node: str) -> bool:
    """Return whether a section's name picks a node, in some namespace."""
    return section.rpartition('/')[2] in ('**', '*', node)


def read_values(path: Path) -> dict[str, Any]:
    """Return what a file tells this package's nodes. Each parameter comes from its own node."""
    found = [(name, dict(flatten(values))) for name, values in sections(load(path))]
    heard: dict[str, dict[str, Any]] = {node: {} for node in NODES}
    cars: dict[str, dict[str, Any]] = {}
    for name, values in found:
        namespace = name.rpartition('/')[0]
        for node in NODES:
            if applies(name, node):
                heard[node].update(values)
                if namespace.strip('/*'):
                    cars.setdefault(namespace, {}).update(values)
    if not any(heard.values()):
        names = ', '.join(name or '(no node name)' for name, _ in found) or f'no {KEY} key'
        raise AckermannError(
            f'{path} has nothing for this package (it has {names}); put the parameters under '
            f"'/**:' and '{KEY}:'"
        )
    for name in PARAMETERS:
        if len({str(values[name]) for values in cars.values() if name in values}) > 1:
            raise AckermannError(
                f'{path} gives {name} different values for {" and ".join(cars)}; '
                'give a file that describes one car'
            )
    merged = heard[SIMULATOR] | heard[COMMAND] | heard[ODOMETRY]
    for group in GROUPS:
        if len(group.nodes) == 1:
            own = heard[group.nodes[0]]
            merged |= {p.name: own[p.name] for p in group.parameters().values() if p.name in own}
    return merged


def parse_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    """Return the values in words such as `wheelbase:=2`."""
    values = {}
    for override in overrides:
        name, separator, text = override.partition(':=')
        if not separator:
            raise AckermannError(f'-p takes name:=value, not {override!r}')
        structured = text.startswith(('[', '"', "'"))
        values[name] = _parse(text.encode(), f'-p {name}') if structured else text
    return values


def read_settings(path: Path | str | None, overrides: Sequence[str] = ()) -> Settings:
    """Return the checked settings in a parameter file, with `name:=value` overrides."""
    return Settings((read_values(Path(path)) if path else {}) | parse_overrides(overrides))


def _refuse_strays(mapping: dict[str, Any], path: Path) -> None:
    for key, value in mapping.items():
        if key != KEY and isinstance(value, dict):
            _refuse_strays(value, path)
        elif key != KEY and value:
            raise AckermannError(f"{path} has {key} outside '{KEY}:'; indent it under that")


def _parse(data: bytes, source: str) -> Any:
    try:
        depth = 0
        for event in yaml.parse(data, yaml.CBaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MOST_LEVELS:
                raise AckermannError(
                    f'{source} nests deeper than the {MOST_LEVELS} levels allowed'
                )
            if isinstance(event, yaml.AliasEvent):
                raise AckermannError(
                    f'{source} uses the alias *{event.anchor}, which ROS 2 does not read; '
                    'write the value out'
                )
        return yaml.load(data, yaml.CBaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        lines = data.decode(errors='replace').split('\n')
        text = ''.join(lines[line : line + 1])
        cause = f'{error.problem}: {text.strip()[:60]!r}'
        if re.match(' *\t', text):
            cause = 'a tab indents it, and YAML needs spaces'
        elif pasted := [n for n, own in enumerate(lines) if '\xa0' in own.partition('#')[0]]:
            line, cause = pasted[0], 'it has a no-break space, and YAML needs plain ones'
        raise AckermannError(f'{source}, line {line + 1}: {cause}') from None
    except yaml.YAMLError as error:
        reason = str(error).splitlines()[0]
        raise AckermannError(f'{source} is not YAML text in UTF-8: {reason}') from None


def flatten(values: dict[str, Any], prefix: str = '') -> Iterator[tuple[str, Any]]:
    """Yield nested values by their dotted names."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flatten(value, f'{prefix}{key}.')
        else:
            yield f'{prefix}{key}', value
