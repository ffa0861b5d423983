"""Outputs that appear whole or not at all, and never replace anything unasked."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core import AckermannError

_BAG_SUFFIXES = {'.db3', '.mcap', '.zstd'}


@contextmanager
def new_output(path: Path, force: bool, keep: Iterable[Path | None] = ()) -> Iterator[Path]:
    """Yield a draft's path, and move it to `path` if all goes well. `keep` is never replaced."""
    target = path.resolve()
    for other in filter(None, keep):
        if other.resolve().is_relative_to(target) or (
            target.is_relative_to(other.resolve()) and target.exists() and _in_bag(target)
        ):
            raise AckermannError(f'{path} would replace {other}; choose another name')
    if target.exists() and not (target.is_file() or _is_bag(target)):
        raise AckermannError(f'{path} exists and is neither a file nor a bag; choose another name')
    if target.exists() and not force:
        raise AckermannError(f'{path} exists; choose another name, or add --force')
    try:
        scratch = Path(tempfile.mkdtemp(prefix='.partial-', dir=target.parent))
    except OSError as error:
        raise AckermannError(f'cannot write in {target.parent}: {error.strerror}') from None
    try:
        draft = scratch / target.name
        yield draft
        if target.is_dir() and not draft.is_dir():
            raise AckermannError(
                f'{path} is a bag, and this output is a file; choose another name'
            )
        if target.exists() and draft.is_dir():
            target.rename(scratch / f'{target.name}.old')
        draft.replace(target)
    finally:
        shutil.rmtree(scratch)


def _in_bag(path: Path) -> bool:
    return path.name == 'metadata.yaml' or path.suffix in _BAG_SUFFIXES


def _is_bag(path: Path) -> bool:
    """Return whether a folder holds one bag, and nothing that its metadata does not list."""
    metadata = path / 'metadata.yaml'
    if not metadata.is_file():
        return False
    listing = metadata.read_text('utf-8', 'replace')
    return all(x == metadata or (_in_bag(x) and f' {x.name}' in listing) for x in path.iterdir())
