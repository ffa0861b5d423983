"""Copies what is whole in a cut-off recording into a file that `rosbags` can open."""

import bz2
import io
import mmap
import shutil
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, BinaryIO

from lz4.frame import LZ4FrameDecompressor
from rosbags import rosbag1
from rosbags.rosbag1.reader import Header, RecordType, read_bytes, read_uint32
from rosbags.typesys.msg import normalize_msgtype

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ['REPAIRS', 'SQLITE_JOURNALS', 'zstd']

SQLITE_JOURNALS = ('-wal', '-journal')
_MCAP_MAGIC = b'\x89MCAP0\r\n'
_MCAP_FOOTER = struct.pack('<BQ20x', 2, 20) + _MCAP_MAGIC
_MCAP_CHUNK = 6
_MCAP_KEPT = (1, 3, 4, 5)
"""The header, schemas, channels and messages."""

_UNPACKERS: dict[bytes, Callable[[], Any]] = {
    b'zstd': zstd.ZstdDecompressor,
    b'lz4': LZ4FrameDecompressor,
    b'bz2': bz2.BZ2Decompressor,
}


def _unpack(compression: bytes, data: bytes) -> bytes:
    """Return as much of a chunk as can be had."""
    if compression not in _UNPACKERS:
        return data
    unpacker, pieces = _UNPACKERS[compression](), []
    with suppress(zstd.ZstdError, RuntimeError, OSError, EOFError):
        for start in range(0, len(data), 4096):
            pieces.append(unpacker.decompress(data[start : start + 4096]))
    return b''.join(pieces)


def _mcap_records(data: bytes | mmap.mmap, start: int) -> Iterator[bytes]:
    # A power loss can leave zeros where the last blocks should be, and no record starts with one.
    while start + 9 <= len(data) and data[start]:
        kind, length = struct.unpack_from('<BQ', data, start)
        record, start = data[start : start + 9 + length], start + 9 + length
        if kind == _MCAP_CHUNK and len(record) > 41:
            name_end = 41 + struct.unpack_from('<I', record, 37)[0]
            yield from _mcap_records(_unpack(record[41:name_end], record[name_end + 8 :]), 0)
        elif kind in _MCAP_KEPT and start <= len(data) and data[start : start + 1] != b'\0':
            yield record


def _mcap(source: Path, target: Path) -> None:
    with source.open('rb') as file, target.open('wb') as out:
        out.write(file.read(len(_MCAP_MAGIC)))
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            out.writelines(_mcap_records(data, len(_MCAP_MAGIC)))
        out.write(_MCAP_FOOTER)


def _sqlite(source: Path, target: Path) -> None:
    # SQLite recovers from a journal by writing, so it gets a copy.
    copy = target.with_suffix('.copy')
    for suffix in ('', *SQLITE_JOURNALS):
        with suppress(FileNotFoundError):
            shutil.copyfile(f'{source}{suffix}', f'{copy}{suffix}')
    with copy.open('r+b') as file:
        page = max(int.from_bytes(file.read(18)[16:], 'big'), 512)
        file.truncate(copy.stat().st_size // page * page)
    with closing(sqlite3.connect(copy)) as old, closing(sqlite3.connect(target)) as new, new:
        # This makes SQLite read a file that is shorter than its header says.
        old.execute('PRAGMA writable_schema = ON')
        tables = old.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        for name, definition in tables:
            if name in ('schema', 'topics', 'message_definitions', 'messages'):
                new.execute(definition)
                with suppress(sqlite3.DatabaseError):
                    for row in old.execute(f'SELECT * FROM {name}'):
                        new.execute(f'INSERT INTO {name} VALUES ({",".join("?" * len(row))})', row)
    copy.unlink()


def _ros1_records(file: BinaryIO) -> Iterator[tuple[Header, BinaryIO]]:
    with suppress(rosbag1.ReaderError):
        while True:
            header, length = Header.read(file), read_uint32(file)
            if header.get_uint8('op') != RecordType.CHUNK:
                sized = struct.pack('<I', length) + read_bytes(file, length)
                yield header, io.BytesIO(sized)
            elif header['compression'] != b'none':
                # The chunk being written has no length yet.
                inside = _unpack(header['compression'], file.read(length or -1))
                yield from _ros1_records(io.BytesIO(inside))


def _ros1(source: Path, target: Path) -> None:
    connections: dict[int, Any] = {}
    with source.open('rb') as file, rosbag1.Writer(target) as writer:
        if file.readline(20) != b'#ROSBAG V2.0\n':
            raise ValueError('it is not a ROS 1 bag')
        for header, body in _ros1_records(file):
            kind = header.get_uint8('op')
            if kind == RecordType.CONNECTION and header.get_uint32('conn') not in connections:
                about = Header.read(body)
                connections[header.get_uint32('conn')] = writer.add_connection(
                    header.get_string('topic'),
                    normalize_msgtype(about.get_string('type')),
                    msgdef=about.get_string('message_definition'),
                    md5sum=about.get_string('md5sum'),
                    callerid=str(len(connections)),
                )
            elif kind == RecordType.MSGDATA:
                connection = connections[header.get_uint32('conn')]
                writer.write(connection, header.get_time('time'), body.read()[4:])


REPAIRS = {'.mcap': _mcap, '.db3': _sqlite, '.bag': _ros1}
