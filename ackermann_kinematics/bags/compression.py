"""Unpacks chunks, whole or cut off."""

import bz2
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from lz4.frame import LZ4FrameDecompressor

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ['unpack', 'zstd']

_UNPACKERS: dict[bytes, Callable[[], Any]] = {
    b'zstd': zstd.ZstdDecompressor,
    b'lz4': LZ4FrameDecompressor,
    b'bz2': bz2.BZ2Decompressor,
}


def unpack(compression: bytes, data: bytes) -> bytes:
    """Return as much of a chunk as can be had."""
    if compression not in _UNPACKERS:
        return data
    unpacker, pieces = _UNPACKERS[compression](), []
    with suppress(zstd.ZstdError, RuntimeError, OSError, EOFError):
        for start in range(0, len(data), 4096):
            pieces.append(unpacker.decompress(data[start : start + 4096]))
    return b''.join(pieces)
