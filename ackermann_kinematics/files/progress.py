"""Progress bars, for long work on a terminal."""

import sys
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar('Item')


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterable[Item]:
    """Return `items`, showing a bar once they have taken half a second."""
    if not sys.stderr.isatty():
        return items
    from tqdm import tqdm

    return tqdm(
        items, label, total, leave=False, delay=0.5, unit='', unit_scale=(total or 0) > 999
    )
