"""Writes a calibration into a copy of the user's parameter file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..core import AckermannError
from ..core.config.groups import ODOMETRY, PARAMETERS, READERS
from ..files import yaml_editing
from ..parameter_file import KEY, applies, car_of, cars, flatten, load, sections


def check_one_car(source: Path | None, namespace: str | None) -> None:
    """Refuse to guess which car of a fleet a drive was recorded on."""
    if source and not namespace and len(fleet := cars(load(source))) > 1:
        raise AckermannError(
            f'{source} describes {" and ".join(fleet)}; say which car this is, with --namespace'
        )


def save(
    source: Path | None, changes: Mapping[str, Any], path: Path, namespace: str | None = None
) -> None:
    """Set each changed parameter wherever in `source` its nodes would read it from.

    With a `namespace`, no section that another car reads is touched.
    """
    document = yaml_editing.read(source) if source else {'/**': {KEY: {}}}
    for name in (name for name in PARAMETERS if name in changes):
        for node in READERS[name]:
            read = [(t, values) for t, values in sections(document) if applies(t, node, namespace)]
            holding = [i for i, (_, values) in enumerate(read) if name in dict(flatten(values))]
            if namespace:
                # Only a section after the last one that holds the name outranks it.
                places = [values for t, values in read[max(holding, default=0) :] if car_of(t)][:1]
            else:
                places = [read[i][1] for i in holding] or [values for _, values in read[:1]]
            if not places and (namespace or node == ODOMETRY):
                title = f'/{(namespace or "**").strip("/")}/{node}'
                document[title] = document.pop(title, {KEY: {}})
                places = [document[title][KEY]]
            for values in places:
                yaml_editing.assign(values, name, changes[name])
    yaml_editing.write(document, path)
