"""What the subcommands share: settings, warnings and outputs."""

import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..core import AckermannError, Settings
from ..files.outputs import new_output
from ..parameter_file import parse_overrides, read_values


class Warnings:
    """A Report that prints the first problem of each kind."""

    def __init__(self) -> None:
        self._seen: set[str] = set()

    def __call__(self, kind: str, text: str) -> None:
        if kind not in self._seen:
            self._seen.add(kind)
            print(f'warning: {text}', file=sys.stderr)


def settings_of(arguments: Namespace, unneeded: Mapping[str, Any] | None = None) -> Settings:
    """Return the settings. `unneeded` stands in for required ones that will not be used."""
    values = read_values(arguments.params, arguments.namespace) if arguments.params else {}
    settings = Settings({**(unneeded or {}), **values, **parse_overrides(arguments.overrides)})
    if settings.foreign:
        Warnings()('foreign', f'not parameters of this package: {", ".join(settings.foreign)}')
    return settings


class Outputs(ExitStack):
    """Gives out drafts. They all take their real names at the end, or none does."""

    def __init__(self, arguments: Namespace, inputs: Sequence[Path | None] = ()) -> None:
        super().__init__()
        self._force, self._inputs = arguments.force, [arguments.params, *inputs]
        self._paths: list[Path] = []

    def draft(self, path: Path) -> Path:
        """Return where to write what will become `path`."""
        if path.resolve() in map(Path.resolve, self._paths):
            raise AckermannError(f'{path} is named for two outputs')
        if not self._paths:
            self.push(self._announce)
        self._paths.append(path)
        return self.enter_context(new_output(path, self._force, self._inputs))

    def picture(self, path: Path | None) -> Path | None:
        """Return a draft for --plot, if it was given."""
        if not path:
            return None
        from ..plotting.plots import check_format

        check_format(path)
        return self.draft(path)

    def _announce(self, failure: object, *_: object) -> None:
        if not failure:
            print(f'wrote {", ".join(map(str, self._paths))}', file=sys.stderr)
