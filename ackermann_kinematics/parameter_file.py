"""Reads a ROS parameter file without ROS, and names what is wrong with a bad one."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .core import AckermannError, Settings
from .core.config.groups import COMMAND, LIMITS, NODES, ODOMETRY, PARAMETERS, READERS, SIMULATOR
from .core.config.names import is_foreign, nearest
from .core.config.parameter import convert
from .files.yaml_reading import parse

MOST_BYTES = 1_000_000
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
    document = parse(data, str(path))
    if not isinstance(document, dict):
        raise AckermannError(f"{path} holds no parameters; they go under '/**:' and '{KEY}:'")
    if any(sections(document)):
        _refuse_strays(document, path)
    for title, values in sections(document):
        ours = title.rpartition('/')[2] in NODES
        for name in filter(is_foreign, dict(flatten(values)) if ours else ()):
            raise AckermannError(
                f'{path} gives {title} the unknown parameter {name!r}; '
                f'did you mean {nearest(name)!r}?'
            )
    return document


def sections(document: dict[str, Any], node: str = '') -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each section's node name, such as /**, and its parameters as they stand."""
    for key, value in document.items():
        if key == KEY and isinstance(value, dict):
            yield node, value
        elif isinstance(value, dict):
            yield from sections(value, f'{node}/{str(key).lstrip("/")}')


def applies(section: str, node: str, namespace: str | None = None) -> bool:
    """Return whether a section's name picks a node in `namespace`, or else in some namespace."""
    if namespace is None:
        return section.rpartition('/')[2] in ('**', '*', node)
    wildcards = {'**': r'(/\w+)*', '*': r'/\w+'}
    pattern = ''.join(
        wildcards.get(part, re.escape(f'/{part}')) for part in section.split('/')[1:]
    )
    return bool(re.fullmatch(pattern, '/'.join(['', *filter(None, namespace.split('/')), node])))


def car_of(section: str) -> str:
    """Return the namespace that a section names, if it names one."""
    return '/'.join(part for part in section.split('/')[:-1] if part.strip('*'))


def cars(document: dict[str, Any]) -> list[str]:
    """Return the namespaces in which a file sets parameters of this package."""
    ours = (
        car_of(title)
        for title, values in sections(document)
        if any(applies(title, node) for node in NODES)
        and PARAMETERS.keys() & dict(flatten(values))
    )
    return list(dict.fromkeys(filter(None, ours)))


def read_values(path: Path, namespace: str | None = None) -> dict[str, Any]:
    """Return what a file tells this package's nodes. Each parameter comes from its own node."""
    document = load(path)
    found = [(title, dict(flatten(values))) for title, values in sections(document)]
    fleet = cars(document)
    if namespace is None and len(fleet) > 1:
        each = [read_values(path, car) for car in fleet]
        for name in PARAMETERS:
            if len({str(values.get(name)) for values in each}) > 1:
                raise AckermannError(
                    f'{path} gives {name} different values for {" and ".join(fleet)}; '
                    'choose one car with --namespace'
                )
    if (
        namespace
        and namespace.strip('/')
        and len(fleet) > 1
        and not any(namespace.strip('/').endswith(car) for car in fleet)
    ):
        raise AckermannError(f'{path} has no car {namespace}; it has {" and ".join(fleet)}')
    heard: dict[str, dict[str, Any]] = {node: {} for node in NODES}
    for title, values in found:
        for node in NODES:
            if applies(title, node, namespace):
                heard[node].update(values)
    if not any(heard.values()):
        names = ', '.join(name or '(no node name)' for name, _ in found) or f'no {KEY} key'
        raise AckermannError(
            f'{path} has nothing for this package (it has {names}); put the parameters under '
            f"'/**:' and '{KEY}:'"
        )
    merged = heard[SIMULATOR] | heard[COMMAND] | heard[ODOMETRY]
    for name, (node, *others) in READERS.items():
        if not others and name in heard[node]:
            merged[name] = heard[node][name]
    return merged


def refuse_lost_limits(
    document: dict[str, Any], source: str, node_name: str, settings: Settings
) -> None:
    """Raise AckermannError for a limit that is meant for a command node and misses it."""
    namespace, _, node = node_name.rpartition('/')
    for title, nested in sections(document):
        values, last = dict(flatten(nested)), title.rpartition('/')[2]
        if applies(title, node, namespace):
            continue
        like_ours = last in NODES or difflib.get_close_matches(last, [COMMAND, 'command_node'])
        only_ours = not any(map(is_foreign, values))
        for name in (n for n in LIMITS if n in values and last not in set(READERS[n]) - {COMMAND}):
            if like_ours and only_ours and car_of(title) in ('', namespace.strip('/')):
                lost = convert(PARAMETERS[name], values[name]) < settings[name]
            else:
                # It may be another car's, or another package's. Then ours needs its own value.
                lost = (only_ours or last in (COMMAND, '**')) and name not in settings.given
            if lost:
                raise AckermannError(
                    f"{source} sets {name} under '{title[1:]}', which {node_name} does not read; "
                    f"give it a value under '/**' or '/**/{node}'"
                )


def parse_overrides(overrides: Sequence[str]) -> dict[str, Any]:
    """Return the values in words such as `wheelbase:=2`."""
    values = {}
    for override in overrides:
        name, separator, text = override.partition(':=')
        if not separator:
            raise AckermannError(f'-p takes name:=value, not {override!r}')
        structured = text.startswith(('[', '"', "'"))
        values[name] = parse(text.encode(), f'-p {name}') if structured else text
    return values


def read_settings(
    path: Path | str | None, overrides: Sequence[str] = (), namespace: str | None = None
) -> Settings:
    """Return the checked settings in a parameter file, with `name:=value` overrides."""
    return Settings(
        (read_values(Path(path), namespace) if path else {}) | parse_overrides(overrides)
    )


def _refuse_strays(mapping: dict[str, Any], path: Path) -> None:
    for key, value in mapping.items():
        if key != KEY and isinstance(value, dict):
            _refuse_strays(value, path)
        elif key != KEY and value:
            raise AckermannError(f"{path} has {key} outside '{KEY}:'; indent it under that")


def flatten(values: dict[str, Any], prefix: str = '') -> Iterator[tuple[str, Any]]:
    """Yield nested values by their dotted names."""
    for key, value in values.items():
        if isinstance(value, dict):
            yield from flatten(value, f'{prefix}{key}.')
        else:
            yield f'{prefix}{key}', value
