"""Adds learning to a robot's launch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from launch.actions import LogInfo

from ..core import Settings
from ..learning import learnt_file
from ..parameter_file import read_values
from .actions import node
from .arguments import Arguments


def learner(
    arguments: Arguments, file: Path, values: Mapping[str, Any], remaps: Mapping[str, str]
) -> tuple[dict[str, Any], list[Any]]:
    """Return the terms that were learnt before, and the actions that go on learning."""
    namespace = arguments.whole_namespace
    settings = Settings(read_values(file, namespace) | dict(values))
    path = (
        Path(arguments['learnt_file'] or learnt_file.default_path(namespace, file))
        .expanduser()
        .resolve()
    )
    learnt_file.check_replaceable(path)
    said: list[Any] = []
    terms = learnt_file.load(path, settings, lambda kind, text: said.append(LogInfo(msg=text)))
    # The learner needs what the file tells the other nodes in their own sections too.
    given = {name: value for name, value in settings.given.items() if value != ()}
    own = {**given, **values, 'learn': arguments['learn'], 'learnt_file': str(path)}
    if 'use_sim_time' not in own:
        own['use_sim_time'] = (
            str(read_values(file, namespace).get('use_sim_time')).lower() == 'true'
        )
    # The car drives on without it, so its end does not end the launch.
    return terms, [
        *said,
        node('calibration_node', arguments['namespace'], own, remaps, on_exit=None),
    ]
