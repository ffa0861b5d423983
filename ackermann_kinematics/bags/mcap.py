"""Reads MCAP however rosbag2 left it: with or without chunks, indexes, a summary or an end.

`rosbags` needs either message indexes or messages in order, and a recorder promises neither.
"""

import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from operator import attrgetter, itemgetter
from pathlib import Path
from struct import Struct, iter_unpack, unpack_from

from .channel import Channel, Message, absolute
from .compression import unpack

_MAGIC = b'\x89MCAP0\r\n'
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _MESSAGE_INDEX, _STATISTICS = 3, 4, 5, 6, 7, 11
_HEAD = Struct('<BQH4xQ')
"""A record's kind and length, and then a message's channel and time."""

_BLOCK_BYTES = 1 << 20
_time = itemgetter(0)


@dataclass
class _Block:
    """A chunk, or a run of loose records. It holds `channels`, if the file has indexes."""

    start: int
    end: int
    chunk: bool
    earliest: int = 2**64
    channels: set[int] = field(default_factory=set)


class Mcap:
    """A Storage."""

    def __init__(self, path: Path) -> None:
        self._file = path.open('rb')
        self._size = path.stat().st_size
        self._blocks: list[_Block] = []
        self._schemas: dict[int, list[str]] = {}
        self._topics: dict[int, tuple[str, int]] = {}
        self._counts: dict[int, int] = {}
        try:
            if self._file.read(len(_MAGIC)) != _MAGIC:
                raise ValueError('it is not an MCAP file')
            self._file.seek(-len(_MAGIC), 2)
            self.damaged = self._file.read() != _MAGIC
            self._survey()
            known = self._counts and all(
                self._topics.get(c, ('', -1))[1] in self._schemas for c in self._counts
            )
            if self.damaged or not known:
                self._count()
        except BaseException:
            self.close()
            raise
        self.channels = [
            Channel(topic, name, encoding, text, self._counts.get(key, 0))
            for key, (topic, schema) in self._topics.items()
            for name, encoding, text in [self._schemas.get(schema, [''] * 3)]
        ]

    def close(self) -> None:
        """Let go of the file."""
        self._file.close()

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Yield the messages on some topics, in order of time."""
        wanted = {key: topic for key, (topic, _) in self._topics.items() if topic in topics}
        blocks = [b for b in self._blocks if not b.channels or b.channels & wanted.keys()]
        blocks.sort(key=attrgetter('earliest'))
        pending: list[Message] = []
        for block, following in zip(blocks, [b.earliest for b in blocks[1:]] + [2**64]):
            data = self._read(block)
            pending += [
                (time, wanted[key], data[start + 22 : end])
                for kind, start, end, key, time in _records(data)
                if key in wanted and kind == _MESSAGE
            ]
            pending.sort(key=_time)
            ready = bisect_right(pending, following, key=_time)
            yield from pending[:ready]
            del pending[:ready]

    def _survey(self) -> None:
        """Find the blocks, and read the definitions and counts that lie outside chunks."""
        file, blocks, end = self._file, self._blocks, len(_MAGIC)
        while file.seek(start := end) + 9 <= self._size:
            head = file.read(_HEAD.size).ljust(_HEAD.size, b'\0')
            kind, length, key, time = _HEAD.unpack(head)
            end = min(start + 9 + length, self._size)
            if kind == _MESSAGE:
                last = blocks[-1] if blocks else None
                if not last or last.chunk or start - last.start > _BLOCK_BYTES:
                    blocks.append(last := _Block(start, end, False))
                last.end = end
                last.earliest = min(last.earliest, time)
            elif kind == _CHUNK:
                blocks.append(_Block(start + 9, end, True, unpack_from('<Q', head, 9)[0]))
            elif kind == _MESSAGE_INDEX and blocks and not self.damaged:
                blocks[-1].channels.add(key)
            elif kind in (_SCHEMA, _CHANNEL, _STATISTICS) and end < self._size:
                file.seek(start + 9)
                self._note(kind, file.read(length))
            elif not kind:
                break

    def _count(self) -> None:
        """Without a summary, read everything once."""
        counts = Counter[int]()
        for block in self._blocks:
            data, times = self._read(block), []
            for kind, start, end, key, time in _records(data):
                if kind == _MESSAGE:
                    counts[key] += 1
                    times.append(time)
                else:
                    self._note(kind, data[start:end])
            block.earliest = min(times, default=block.earliest)
        self._counts = counts

    def _note(self, kind: int, body: bytes) -> None:
        if kind == _SCHEMA:
            self._schemas[unpack_from('<H', body)[0]] = _texts(body, 2, 3)
        elif kind == _CHANNEL:
            key, schema = unpack_from('<HH', body)
            self._topics[key] = absolute(_texts(body, 4, 1)[0]), schema
        elif kind == _STATISTICS:
            self._counts = dict(iter_unpack('<HQ', body[46 : 46 + unpack_from('<I', body, 42)[0]]))

    def _read(self, block: _Block) -> bytes:
        self._file.seek(block.start)
        data = self._file.read(block.end - block.start)
        if not block.chunk:
            return data
        size, checksum, length = unpack_from('<16xQII', data.ljust(32, b'\0'))
        records = unpack(data[32 : 32 + length], data[40 + length :])
        if len(records) != size or (checksum and zlib.crc32(records) != checksum):
            self.damaged = True
            # Only the chunk that was being written is right as far as it goes.
            return records if block is self._blocks[-1] else b''
        return records


def _records(data: bytes) -> Iterator[tuple[int, int, int, int, int]]:
    """Yield each whole record's kind, where its body starts and ends, and the rest of `_HEAD`."""
    end, size, head, padded = 0, len(data), _HEAD.unpack_from, data + bytes(_HEAD.size)
    while end < size:
        kind, length, key, time = head(padded, end)
        start = end + 9
        end = start + length
        # A power loss can leave zeros in place of the last bytes. No record starts with one.
        if (end != size and (end > size or not data[end])) or (length < 22 and kind == _MESSAGE):
            return
        yield kind, start, end, key, time


def _texts(body: bytes, start: int, count: int) -> list[str]:
    texts = []
    for _ in range(count):
        end = start + 4 + unpack_from('<I', body, start)[0]
        texts.append(body[start + 4 : end].decode(errors='replace'))
        start = end
    return texts
