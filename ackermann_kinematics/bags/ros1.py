"""Reads ROS 1 bags through `rosbags`, having rebuilt the index of one that was cut off."""

import io
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from rosbags import rosbag1
from rosbags.rosbag1.reader import Header, RecordType, read_bytes, read_uint32
from rosbags.typesys.msg import normalize_msgtype

from . import definitions
from .channel import Channel, Message, absolute
from .compression import unpack


class Ros1:
    """A Storage. A damaged file is repaired as `scratch`, and never in place."""

    def __init__(self, path: Path, scratch: Path) -> None:
        self._reader, self.damaged = rosbag1.Reader(path), False
        try:
            self._reader.open()
        except Exception:  # It has no one error for a file that ends early.
            _repair(path, scratch)
            self._reader, self.damaged = rosbag1.Reader(scratch), True
            self._reader.open()
        self._channels = {
            c.id: Channel(absolute(c.topic), c.msgtype, 'ros2msg', c.msgdef.data, c.msgcount)
            for c in self._reader.connections
        }
        self.channels = list(self._channels.values())

    def close(self) -> None:
        """Let go of the file."""
        self._reader.close()

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Yield the messages on some topics as CDR, in order of time."""
        wanted = [c for c in self._reader.connections if self._channels[c.id].topic in topics]
        stores = {c.id: definitions.store_for(self._channels[c.id], ()) for c in wanted}
        for connection, time, data in self._reader.messages(wanted) if wanted else ():
            converted = stores[connection.id].ros1_to_cdr(data, connection.msgtype)
            yield time, self._channels[connection.id].topic, bytes(converted)


def _records(file: BinaryIO) -> Iterator[tuple[Header, BinaryIO]]:
    with suppress(rosbag1.ReaderError):
        while True:
            header, length = Header.read(file), read_uint32(file)
            if header.get_uint8('op') != RecordType.CHUNK:
                sized = struct.pack('<I', length) + read_bytes(file, length)
                yield header, io.BytesIO(sized)
            elif header['compression'] != b'none':
                # The chunk being written has no length yet.
                inside = unpack(header['compression'], file.read(length or -1))
                yield from _records(io.BytesIO(inside))


def _repair(source: Path, target: Path) -> None:
    connections: dict[int, Any] = {}
    with source.open('rb') as file, rosbag1.Writer(target) as writer:
        if file.readline(20) != b'#ROSBAG V2.0\n':
            raise ValueError('it is not a ROS 1 bag')
        for header, body in _records(file):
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
