"""Finds a bag's files in their order, and opens each one, whole or damaged."""

import re
import shutil
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from ..core import AckermannError
from ..core.errors import Report
from .channel import Storage
from .compression import zstd
from .mcap import Mcap
from .ros1 import Ros1
from .sqlite import Sqlite

_STORAGE = re.compile(r'(\.mcap|\.db3|\.bag)(\.zstd|\.active)?$')


def open_files(path: Path, stack: ExitStack, report: Report) -> list[Storage]:
    """Return a reader for each file of the bag at `path`. `stack` closes them."""
    if path.name == 'metadata.yaml':
        path = path.parent
    if not path.exists():
        raise AckermannError(f'{path} does not exist')
    files = _ordered(path, report) if path.is_dir() else [path]
    if not files or not _STORAGE.search(files[0].name):
        raise AckermannError(
            f'{path} is not a bag: expected .mcap, .db3 or .bag, or a folder of them'
        )
    scratch = Path(stack.enter_context(TemporaryDirectory(prefix='ackermann-')))
    readers, failures = [], []
    for index, file in enumerate(files):
        try:
            readers.append(stack.enter_context(closing(_open(file, scratch / str(index)))))
        except Exception as error:  # Each storage library has errors of its own.
            failures.append(f'cannot read {file}: {error}')
        else:
            if readers[-1].damaged:
                report(
                    str(file), f'{file} was cut short or not closed; reading it as far as it goes'
                )
    if not readers:
        raise AckermannError(failures[0])
    for failure in failures:
        report(failure, f'{failure}; going on without it')
    return readers


def _ordered(folder: Path, report: Report) -> list[Path]:
    def natural(path: Path) -> list[str]:
        return [part.zfill(20) for part in re.split(r'(\d+)', path.name)]

    found = sorted((path for path in folder.iterdir() if _STORAGE.search(path.name)), key=natural)
    # A file that was being compressed when recording ended is there twice.
    found = [path for path in found if path.with_suffix('') not in found]
    try:
        metadata = yaml.load((folder / 'metadata.yaml').read_bytes(), yaml.CBaseLoader)
        names = metadata['rosbag2_bagfile_information']['relative_file_paths']
        listed = [folder / Path(name).name for name in names]
    except (OSError, yaml.YAMLError, KeyError, TypeError):
        if found and '.bag' not in found[0].suffixes:
            report('metadata', f'{folder} has no usable metadata.yaml; reading its files by name')
        return found
    for path in listed:
        if not path.exists():
            report(str(path), f'{path} is listed in metadata.yaml, but is missing')
    return [path for path in listed if path in found] + [p for p in found if p not in listed]


def _open(file: Path, stem: Path) -> Storage:
    kind, wrapper = _STORAGE.findall(file.name)[0]
    if wrapper == '.zstd':
        cut_off, plain = suppress(EOFError, zstd.ZstdError), stem.with_suffix(kind)
        with zstd.open(file) as packed, plain.open('wb') as out, cut_off:
            shutil.copyfileobj(packed, out)
        file = plain
    if not file.stat().st_size:
        raise ValueError('it is empty')
    if kind == '.mcap':
        return Mcap(file)
    return (Ros1 if kind == '.bag' else Sqlite)(file, stem.with_suffix(f'.repaired{kind}'))
