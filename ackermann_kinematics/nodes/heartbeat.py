"""What a command node leaves in shared memory, for its watchdog and for its successor.

It is a small file in RAM, so writing it cannot block, and a reboot clears it.
"""

import hashlib
import math
import os
from contextlib import suppress
from pathlib import Path
from struct import Struct
from typing import NamedTuple

from ..core.command.latch import Memory

PERIOD = 0.05
"""The most seconds between two beats of a healthy node, give or take one tick."""

PATIENCE = 0.3
"""Seconds without a beat after which the node counts as dead or frozen."""

_REOPEN = 1.0
_PULSE = Struct('<?dqd')
_HEAD = Struct(f'{_PULSE.format}??q')


class Beat(NamedTuple):
    """The time on the steady clock and in ROS, the angle last sent or NaN, and the stop latch.

    `setup` is JSON: the node's parameters, and the whole name of each of its output topics.
    """

    time: float
    stamp: int
    steering: float
    stop: Memory
    setup: bytes


class Heartbeat:
    """The record of the node with a fully qualified name, in this ROS domain and network."""

    def __init__(self, node_name: str) -> None:
        domain = int(os.environ.get('ROS_DOMAIN_ID') or 0)
        place = os.getuid(), os.stat('/proc/self/ns/net').st_ino, domain, node_name
        key = hashlib.sha256(repr(place).encode()).hexdigest()[:16]
        self._path = f'/dev/shm/ackermann_kinematics_{key}'
        self._file, self._opened = -1, -math.inf

    def write(self, beat: Beat) -> None:
        """Replace the record."""
        time, stamp, steering, stop, setup = beat
        # Opening costs more than writing, but the file may be removed, as systemd does at logout.
        if time - self._opened > _REOPEN:
            before, self._file, self._opened = self._file, self._open(os.O_CREAT), time
            if before >= 0:
                os.close(before)
        os.pwrite(self._file, _HEAD.pack(False, time, stamp, steering, *stop) + setup + b'\0', 0)

    def renew(self, time: float, stamp: int, steering: float) -> bool:
        """Replace only the record's first fields. Return False if it is time to `write` it all."""
        if time - self._opened > _REOPEN:
            return False
        return bool(os.pwrite(self._file, _PULSE.pack(False, time, stamp, steering), 0))

    def read(self) -> Beat | None:
        """Return the record, if there is one."""
        if len(data := self._bytes()) <= _HEAD.size:
            return None
        _, time, stamp, steering, *stop = _HEAD.unpack_from(data)
        return Beat(time, stamp, steering, Memory(*stop), data[_HEAD.size :].partition(b'\0')[0])

    def take_over(self) -> None:
        """Note that the watchdog has stopped the car. The next beat clears this."""
        with suppress(FileNotFoundError), open(self._open(), 'wb', 0) as file:
            file.write(b'\1')

    def taken_over(self) -> bool:
        """Return whether the watchdog has stopped the car since the last beat."""
        return self._bytes()[:1] == b'\1'

    def remove(self) -> None:
        """Leave nothing to guard or to remember."""
        Path(self._path).unlink(missing_ok=True)

    def _bytes(self) -> bytes:
        with suppress(FileNotFoundError), open(self._path, 'rb', 0) as file:
            return file.read()
        return b''

    def _open(self, flags: int = 0) -> int:
        return os.open(self._path, os.O_WRONLY | os.O_NOFOLLOW | flags, 0o600)
