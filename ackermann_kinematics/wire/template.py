"""Writes a message's bytes many times faster than filling and serialising an object."""

import re
from collections.abc import Callable
from operator import itemgetter
from struct import Struct, pack
from typing import Any

Fields = dict[str, Any]
"""A message as nested dictionaries. A field that is left out keeps its default."""

Serialize = Callable[[str, Fields], bytes]
"""Turns a type name and fields into little-endian CDR, by rclpy or by rosbags."""


def template(
    serialize: Serialize, type_name: str, fields: Callable[..., Fields], codes: str
) -> Callable[..., bytes]:
    """Return a function equal to `serialize(type_name, fields(*numbers))`.

    `codes` gives each number's struct code. The message library serialises one sample filled with
    markers, and where they land is where the numbers go.
    """
    markers = [
        0x1D9C8B00 + index if code in 'iI' else -7.654321e21 * (index + 1.37)
        for index, code in enumerate(codes)
    ]
    slots = {pack(f'<{c}', marker): index for index, (c, marker) in enumerate(zip(codes, markers))}
    sample = serialize(type_name, fields(*markers))
    pieces = re.split(b'(%b)' % b'|'.join(map(re.escape, slots)), sample)

    layout, order = '<', []
    constants: list[bytes] = []
    for piece in filter(None, pieces):
        if piece in slots:
            layout += codes[slots[piece]]
            order.append(slots[piece])
        else:
            layout += f'{len(piece)}s'
            order.append(len(codes) + len(constants))
            constants.append(piece)
    write, arrange, fixed = Struct(layout).pack, itemgetter(*order), tuple(constants)
    return lambda *numbers: write(*arrange(numbers + fixed))
