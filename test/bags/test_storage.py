"""Bags as rosbag2 writes them, which `rosbags` does not."""

import random
import sqlite3
import struct
from contextlib import closing

import pytest

from ackermann_kinematics.bags.bag import Bag
from ackermann_kinematics.wire import messages
from support import bags
from support.cars import CAR, overrides

IDL = """\
================================================================================
IDL: vendor/msg/Core
#include "vendor/msg/State.idl"
module vendor { module msg { struct Core { vendor::msg::State state; }; }; };
================================================================================
IDL: vendor/msg/State
#ifndef VENDOR_STATE
module vendor { module msg { struct State { double speed; }; }; };
#endif
"""


def record(kind, *parts):
    """Each part is bytes, or text to be written after its length."""
    body = b''.join(
        p if isinstance(p, bytes) else struct.pack('<I', len(p)) + p.encode() for p in parts
    )
    return struct.pack('<BQ', kind, len(body)) + body


def mcap(path, rows, schemas, chunked, summary):
    """Write rows of channel, time and CDR in their own order, with no message index."""
    definitions = b''.join(
        record(3, struct.pack('<H', key), name, encoding, text)
        + record(4, struct.pack('<HH', key, key), topic, 'cdr', '')
        for key, (topic, name, encoding, text) in enumerate(schemas, 1)
    )
    body = definitions
    for start in range(0, len(rows), 40):
        part = rows[start : start + 40]
        data = b''.join(record(5, struct.pack('<HIQQ', key, 0, t, t), cdr) for key, t, cdr in part)
        times = [time for _, time, _ in part]
        head = struct.pack('<QQQI', min(times), max(times), len(data), 0)
        body += record(6, head, '', struct.pack('<Q', len(data)), data) if chunked else data
    body += record(15, bytes(4))
    if summary:
        counts = struct.pack('<IHQ', 10, 1, len(rows))
        body += definitions + record(11, bytes(42), counts)
    magic = b'\x89MCAP0\r\n'
    path.write_bytes(magic + record(1, 'ros2', '') + body + record(2, bytes(20)) + magic)
    return path


@pytest.mark.parametrize('summary', [False, True])
@pytest.mark.parametrize('chunked', [False, True])
def test_an_mcap_with_no_index_and_messages_out_of_order(tmp_path, chunked, summary):
    rows = [(1, time, data) for _, _, time, data in bags.arc(seconds=10)]
    mixed = sorted(rows, key=lambda row: row[1] + random.Random(row[1]).uniform(0, 2e9))
    schemas = [
        ('/joint_states', messages.JOINT_STATE, 'unknown', ''),
        ('/x', 'vendor/msg/X', '', ''),
    ]
    file, reports = mcap(tmp_path / 'a.mcap', mixed, schemas, chunked, summary), []
    with Bag(file, lambda kind, text: reports.append(text)) as bag:
        assert [(1, *row[1:]) for row in bag.messages(['/joint_states'])] == rows
    assert not reports
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 3 // 4])
    with Bag(file) as bag:
        times = [time for _, time, _ in bag.messages(['/joint_states'])]
    assert times == sorted(time for _, time, _ in mixed[: len(times)])
    assert len(times) > 350


@pytest.mark.parametrize('encoding', ['', 'unknown'])
def test_another_topic_with_no_definition(ackermann, tmp_path, encoding):
    bag = bags.write(tmp_path / 'a', bags.arc(), 'SQLITE3')
    with closing(sqlite3.connect(bag / 'a.db3')) as database, database:
        database.execute("INSERT INTO topics VALUES (9, '/x', 'vendor/msg/X', 'cdr', '', '')")
        database.execute(
            "INSERT INTO message_definitions VALUES (9, 'vendor/msg/X', ?, '', '')", [encoding]
        )
    assert '101 poses' in ackermann('replay', bag, *overrides(CAR))
    assert not ackermann.warnings


def test_an_idl_definition_with_includes(tmp_path):
    rows, heard = [(1, 5, b'\0\1\0\0' + struct.pack('<d', 2.5))], []
    file = mcap(
        tmp_path / 'a.mcap', rows, [('/core', 'vendor/msg/Core', 'ros2idl', IDL)], True, True
    )
    with Bag(file) as bag:
        bag.play([('/core', bag.decoded('/core', heard.append))])
    assert heard[0].state.speed == 2.5


@pytest.mark.parametrize('name', ['run#2', 'what?', 'a%20b', 'day #3?/odom'])
def test_odd_characters_in_an_output_path(ackermann, tmp_path, name):
    (tmp_path / 'day #3?').mkdir()
    ackermann('replay', bags.write(tmp_path / 'a', bags.arc()), *overrides(CAR), '-o', name)
    with Bag(name) as bag:
        assert len(list(bag.messages(['/odom']))) == 101
    assert {path.name for path in tmp_path.iterdir()} == {'a', 'day #3?', name.split('/')[0]}


@pytest.mark.parametrize('damage', ['cut', 'zeroed'])
def test_a_long_sqlite_bag_gives_what_comes_before_its_damage(tmp_path, damage):
    topic, kind, start, data = next(bags.arc())
    rows = ((topic, kind, start + step, data) for step in range(40_000))
    file = next(bags.write(tmp_path / 'a', rows, 'SQLITE3').glob('*.db3'))
    whole, reports = file.read_bytes(), []
    edge = len(whole) * 3 // 4
    rest = b'' if damage == 'cut' else bytes(20_000) + whole[edge + 20_000 :]
    file.write_bytes(whole[:edge] + rest)
    with Bag(file, lambda kind, text: reports.append(text)) as bag:
        times = [time - start for _, time, _ in bag.messages([topic])]
    assert times == list(range(len(times)))
    # The page that lists a table's newest megabyte can lie beyond the damage.
    assert len(times) >= whole[: edge - 2**20].count(data) > 20_000
    assert any(('cut short' if damage == 'cut' else 'is damaged') in text for text in reports)
