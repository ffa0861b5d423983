"""Reads rosbag2's SQLite files, whole or cut off."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from .channel import Channel, Message, absolute

_JOURNALS = ('-wal', '-journal')
_BATCH, _SAMPLE = 500, 20_000


class Sqlite:
    """A Storage. A damaged file is repaired as `scratch`, and never in place."""

    def __init__(self, path: Path, scratch: Path) -> None:
        journals = [Path(f'{path}{suffix}') for suffix in _JOURNALS]
        self.damaged = any(journal.exists() and journal.stat().st_size for journal in journals)
        if not self.damaged:
            try:
                self._open(path)
            except sqlite3.DatabaseError:
                self.damaged = True
        if self.damaged:
            _repair(path, scratch)
            self._open(scratch)

    def close(self) -> None:
        """Let go of the file."""
        self._database.close()

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Yield the messages on some topics, in order of time."""
        names = {key: topic for key, topic in self._topics.items() if topic in topics}
        query = (
            'SELECT timestamp, topic_id, data FROM messages '
            f'WHERE topic_id IN ({",".join("?" * len(names))}) ORDER BY timestamp'
        )
        cursor = self._database.execute(query, list(names))
        # Reading and using by turns would have each push the other out of the processor's cache.
        while True:
            batch: list[Message] = []
            try:
                batch += ((time, names[key], data) for time, key, data in islice(cursor, _BATCH))
            finally:
                yield from batch
            if not batch:
                return

    def _open(self, path: Path) -> None:
        self._database = sqlite3.connect(f'{path.resolve().as_uri()}?immutable=1', uri=True)
        run = self._database.execute
        try:
            topics = run('SELECT id, name, type FROM topics').fetchall()
            counts = self._rough_counts({key for key, _, _ in topics})
            definitions = {}
            if run('PRAGMA table_info(message_definitions)').fetchall():
                columns = 'topic_type, encoding, encoded_message_definition'
                rows = run(f'SELECT {columns} FROM message_definitions')
                definitions = {kind: (encoding, text) for kind, encoding, text in rows if text}
        except BaseException:
            self.close()
            raise
        self._topics = {key: absolute(name) for key, name, _ in topics}
        self.channels = [
            Channel(absolute(name), kind, *definitions.get(kind, ('', '')), counts.get(key, 0))
            for key, name, kind in topics
        ]

    def _rough_counts(self, keys: set[int]) -> dict[int, int]:
        """Go by the first messages if they show every topic, as a count reads the whole file."""
        run = self._database.execute
        query = 'SELECT topic_id, count(*) FROM messages WHERE rowid <= ? GROUP BY topic_id'
        last = run('SELECT max(rowid) FROM messages').fetchone()[0] or 0
        counts = dict(run(query, [_SAMPLE]))
        if keys - counts.keys():
            return dict(run(query, [last]))
        return {key: count * max(last, _SAMPLE) // _SAMPLE for key, count in counts.items()}


def _repair(source: Path, target: Path) -> None:
    # SQLite recovers from a journal by writing, so it gets a copy.
    copy = target.with_suffix('.copy')
    for suffix in ('', *_JOURNALS):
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
