"""Writes a calibration into a copy of the user's parameter file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core.config.groups import GROUPS, ODOMETRY
from ..files import yaml_editing
from ..parameter_file import KEY, applies, flatten, sections


def save(source: Path | None, changes: Mapping[str, Any], path: Path) -> None:
    """Set each changed parameter wherever in `source` its nodes would read it from."""
    document = yaml_editing.read(source) if source else {'/**': {KEY: {}}}
    found = list(sections(document))
    for group in GROUPS:
        for name in (p.name for p in group.parameters().values() if p.name in changes):
            for node in group.nodes:
                own = [values for title, values in found if applies(title, node)]
                if not own and node == ODOMETRY:
                    own = [document.setdefault(f'/**/{node}', {KEY: {}})[KEY]]
                    found = list(sections(document))
                holding = [values for values in own if name in dict(flatten(values))]
                for values in holding or own[:1]:
                    yaml_editing.assign(values, name, changes[name])
    yaml_editing.write(document, path)
