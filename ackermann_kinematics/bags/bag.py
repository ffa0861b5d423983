"""Reads any ROS 2 or ROS 1 bag as a stream of CDR messages, and writes ROS 2 bags."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rosbags import rosbag2
from rosbags.serde import SerdeError

from ..core import AckermannError
from ..core.errors import Report, ignore
from ..files.progress import progress
from ..wire import messages
from . import definitions
from .compression import zstd
from .storage import open_files

Taker = Callable[[bytes], None]


class Bag(ExitStack):
    """An open bag. `types` maps each topic that has messages to its type.

    During `play`, `arrival` is the time at which the present message was recorded.
    """

    def __init__(
        self, path: Path | str, report: Report = ignore, msg_paths: Sequence[Path] = ()
    ) -> None:
        super().__init__()
        self.path, self.report, self.arrival = Path(path), report, 0
        self._msg_paths = msg_paths
        with ExitStack() as opening:
            self._readers = open_files(self.path, opening, report)
            self.push(opening.pop_all())
        self._channels = sorted(c for file in self._readers for c in file.channels if c.messages)
        self.types = {
            c.topic: messages.TF if c.type == 'tf/msg/tfMessage' else c.type
            for c in self._channels
        }

    def topics_of(self, types: Collection[str]) -> list[str]:
        """Return the topics of some types."""
        return [topic for topic, kind in self.types.items() if kind in types]

    def find(self, name: str, types: Collection[str] = ()) -> str:
        """Return the one topic called `name` in any namespace, of one of `types` if given."""
        exact = '/' + name.strip('/')
        found = [exact] if exact in self.types else [t for t in self.types if t.endswith(exact)]
        if len(found) > 1:
            raise AckermannError(f'{name} could be {" or ".join(found)}; give the whole name')
        if found and (not types or self.types[found[0]] in types):
            return found[0]
        others = ', '.join(self.topics_of(types) if types else self.types) or 'none'
        fault = f'{found[0]} is a {self.types[found[0]]}' if found else f'it has no {name}'
        raise AckermannError(f'cannot use {self.path}: {fault}; topics that would do: {others}')

    def decoded(self, topic: str, take: Callable[[Any], None]) -> Taker:
        """Return a taker of a topic's bytes, which gives `take` the message that they hold."""
        channel = next(c for c in self._channels if c.topic == topic)
        decode, kind = (
            definitions.store_for(channel, self._msg_paths).deserialize_cdr,
            channel.type,
        )

        def taker(data: bytes) -> None:
            try:
                message = decode(data, kind)
            except (SerdeError, AssertionError):
                self.report(topic, f'ignored a message on {topic} that does not decode as {kind}')
            else:
                take(message)

        return taker

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, bytes]]:
        """Yield the topic, time of recording and CDR bytes of each message on `topics`."""
        for reader in self._readers:
            whole, cause = not reader.damaged, 'a chunk is corrupt'
            try:
                for time, topic, data in reader.messages(topics):
                    if data[:4] == b'\x28\xb5\x2f\xfd':
                        data = zstd.decompress(data)
                    yield topic, time, data
            except Exception as error:  # Each storage library has errors of its own.
                whole, reader.damaged, cause = True, True, str(error)
            if whole and reader.damaged:
                self.report('damage', f'{self.path} is damaged; part of it is left out: {cause}')

    def play(self, takers: Iterable[tuple[str, Taker]]) -> None:
        """Give each message to the takers for its topic, with a progress bar on a terminal."""
        routes: dict[str, list[Taker]] = {}
        for topic, taker in takers:
            routes.setdefault(topic, []).append(taker)
        total = sum(c.messages for c in self._channels if c.topic in routes)
        for topic, arrival, data in progress(self.messages(routes), self.path.name, total):
            self.arrival = arrival
            for taker in routes[topic]:
                taker(data)


@contextmanager
def bag_writer(
    path: Path, types: Mapping[str, str]
) -> Iterator[Callable[[str, int, bytes], None]]:
    """Yield a writer of a topic, a time and bytes. The bag is SQLite, which every distro plays."""
    # `rosbags` puts the path in a URL without quoting it, so it is given a plain way there.
    name = re.sub(r'[#?%]', '_', path.name)
    with TemporaryDirectory(prefix='ackermann-') as scratch:
        (folder := Path(scratch, 'folder')).symlink_to(path.parent.resolve())
        with rosbag2.Writer(folder / name, version=8) as writer:
            connections = {
                topic: writer.add_connection(f'/{topic}', kind, typestore=definitions.standard())
                for topic, kind in types.items()
            }
            yield lambda topic, stamp, data: writer.write(connections[topic], stamp, data)
    path.with_name(name).rename(path)
