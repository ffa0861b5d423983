"""Reads the few message types that arrive at high rates straight from their CDR bytes.

Building a message object costs more than all of the odometry does. Malformed bytes raise
struct.error.
"""

from collections.abc import Callable
from struct import Struct, error
from typing import Any

from ..core.sensing.joints import MOST_JOINTS
from ..core.units import SECOND

# A message's second byte gives its byte order. Fields align from the fifth byte.
_ORDERS = '><'
_HEADER = [Struct(f'{order}4xiII') for order in _ORDERS]
_COUNT = [Struct(f'{order}I') for order in _ORDERS]

Reader = Callable[[bytes], tuple[Any, ...]]
JointValues = tuple[int, tuple[str, ...], tuple[float, ...], tuple[float, ...]]


def _aligned(offset: int, size: int) -> int:
    return offset + (4 - offset) % size


def read_header(data: bytes) -> tuple[int, bytes, int]:
    """Return a message's stamp, its frame, and where its header ends."""
    seconds, nanoseconds, length = _HEADER[data[1] & 1].unpack_from(data)
    return seconds * SECOND + nanoseconds, data[16 : 15 + length], 16 + length


def numbers_reader(codes: str, stamped: bool) -> Reader:
    """Return a reader of the struct `codes` at a message's start, or after its header."""
    layouts = [Struct(order + codes).unpack_from for order in _ORDERS]
    size = 8 if 'd' in codes else 4

    def read(data: bytes) -> tuple[Any, ...]:
        order = data[1] & 1
        end = 16 + _COUNT[order].unpack_from(data, 12)[0] if stamped else 4
        return layouts[order](data, end + (4 - end) % size)

    return read


_read_time = numbers_reader('iI', stamped=False)


def read_clock(data: bytes) -> int:
    """Return the time in a Clock."""
    seconds, nanoseconds = _read_time(data)
    return int(seconds * SECOND + nanoseconds)


read_angular_velocity = numbers_reader('104x4d', stamped=True)
"""Reads an Imu's, and the first entry of its covariance."""


def joint_state_reader() -> Callable[[bytes], JointValues]:
    """Return a reader of a JointState's stamp, names, positions and velocities."""
    known: dict[int, list[Callable[[bytes], JointValues | None]]] = {}

    def read(data: bytes) -> JointValues:
        for attempt in known.get(len(data), ()):
            if values := attempt(data):
                return values
        if sum(map(len, known.values())) >= 32:
            known.clear()
        known.setdefault(len(data), []).append(_layout_reader(data))
        return read(data)

    return read


def _layout_reader(sample: bytes) -> Callable[[bytes], JointValues | None]:
    """Return a one-call reader for messages with the names and lengths of `sample`."""
    little = sample[1] & 1
    offset = read_header(sample)[2]
    # Text and counts come first in `fixed`, to be compared. Padding may hold anything.
    fixed = f'xB10xI{offset - 16}x'
    names = []

    def count() -> int:
        nonlocal offset, fixed
        start = _aligned(offset, 4)
        fixed, offset = f'{fixed}{start - offset}xI', start + 4
        return int(_COUNT[little].unpack_from(sample, start)[0])

    if (joints := count()) > MOST_JOINTS:
        raise error(f'it has {joints} joints, and the limit is {MOST_JOINTS}')
    for _ in range(joints):
        length = count()
        names.append(sample[offset : offset + length - 1].decode(errors='replace'))
        fixed, offset = f'{fixed}{length}s', offset + length
    varying, end, lengths = '4xiI', 12, []
    for _ in ('position', 'velocity'):
        lengths.append(count())
        if lengths[-1]:
            start = _aligned(offset, 8)
            varying, end = f'{varying}{start - end}x{lengths[-1]}d', start + 8 * lengths[-1]
            fixed, offset = f'{fixed}{end - offset}x', end
    unpack_fixed = Struct(_ORDERS[little] + fixed).unpack_from
    unpack = Struct(_ORDERS[little] + varying).unpack_from
    expected, known_names, split = unpack_fixed(sample), tuple(names), 2 + lengths[0]

    def read(data: bytes) -> JointValues | None:
        if unpack_fixed(data) != expected:
            return None
        values = unpack(data)
        return values[0] * SECOND + values[1], known_names, values[2:split], values[split:]

    return read
