"""Reads YAML as ROS does, and names what is wrong with a bad file."""

import re
from typing import Any

import yaml

from ..core import AckermannError

MOST_LEVELS = 32


def merge_repeats(node: Any) -> Any:
    """Join the mappings that share a key, as in two files put end to end. Later values win.

    It works on the nodes of PyYAML and of ruamel.yaml alike.
    """
    if node is not None and node.id == 'mapping':
        merged: dict[str, tuple[Any, Any]] = {}
        for key, value in node.value:
            first, earlier = merged.get(str(key.value), (key, None))
            if earlier is not None and earlier.id == value.id == 'mapping':
                earlier.value += value.value
                value = earlier
            merged[str(key.value)] = first, value
        node.value = [(key, merge_repeats(value)) for key, value in merged.values()]
    return node


def parse(data: bytes, source: str) -> Any:
    """Return a document with every value left as text. Errors name the `source`."""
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
        root = merge_repeats(yaml.compose(data, yaml.CBaseLoader))
        return root and yaml.constructor.BaseConstructor().construct_document(root)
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
