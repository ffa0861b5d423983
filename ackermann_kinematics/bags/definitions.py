"""Message definitions: a bag's own, those built in, and the user's .msg files."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, TypesysError, get_types_from_idl, get_types_from_msg
from rosbags.typesys import get_typestore as new_store
from rosbags.typesys.store import Typestore

from ..core import AckermannError
from ..wire.template import Fields
from .channel import Channel

_HEADER = 'std_msgs/msg/Header'
_DRIVE_FIELDS = ('steering_angle', 'steering_angle_velocity', 'speed', 'acceleration', 'jerk')
_ACKERMANN = {
    'ackermann_msgs/msg/AckermannDrive': ''.join(f'float32 {name}\n' for name in _DRIVE_FIELDS),
    'ackermann_msgs/msg/AckermannDriveStamped': 'std_msgs/Header header\nAckermannDrive drive\n',
}


@cache
def standard() -> Typestore:
    """Return ROS 2's common types and ackermann_msgs."""
    store = new_store(Stores.ROS2_HUMBLE)
    for name, text in _ACKERMANN.items():
        store.register(get_types_from_msg(text, name))
    return store


def store_for(channel: Channel, folders: Sequence[Path]) -> Typestore:
    """Return types that decode a topic. `folders` hold PACKAGE/msg/NAME.msg files."""
    name, text = channel.type, channel.definition
    try:
        own: dict[str, Any] = {}
        if channel.encoding.endswith('idl'):
            # Each included file follows, after a line of = and a line with its name.
            for part in re.split(r'^={80}\s*IDL: .*', text, flags=re.MULTILINE):
                if body := re.sub(r'^\s*#.*', '', part, flags=re.MULTILINE).strip():
                    own |= get_types_from_idl(body)
        elif channel.encoding.endswith('msg') and text:
            own = get_types_from_msg(text, name)
        # ROS 1 messages are converted to CDR first, which drops their header's `seq`.
        own.pop(_HEADER, None)
        needed: dict[str, Any] = {}
        wanted = [name]
        while wanted:
            part = wanted.pop()
            needed[part] = own.get(part) or _look_up(part, channel.topic, folders)
            for _, (kind, detail) in needed[part][1]:
                if kind in (Nodetype.ARRAY, Nodetype.SEQUENCE):
                    kind, detail = detail[0]
                if kind == Nodetype.NAME and detail not in needed:
                    wanted.append(detail)
        store = new_store(Stores.EMPTY)
        store.register(needed)
    except TypesysError as error:
        reason = str(error).splitlines()[0]
        raise AckermannError(f'the definition of {name} is unusable: {reason}') from None
    return store


def _look_up(name: str, topic: str, folders: Sequence[Path]) -> Any:
    package, _, short = name.split('/') if name.count('/') == 2 else (name, '', name)
    for folder in folders:
        places = (f'{package}/msg/{short}.msg', f'msg/{short}.msg', f'{short}.msg')
        for path in (path for place in places for path in folder.rglob(place)):
            return get_types_from_msg(path.read_text('utf-8-sig'), name)[name]
    if name not in standard().fielddefs:
        raise AckermannError(
            f'cannot read {topic}: the bag has no message definition of {name}; '
            f'add --msg-path with a folder that holds {package}/msg/{short}.msg'
        )
    return standard().fielddefs[name]


def build(type_name: str, fields: Fields) -> Any:
    """Return a `rosbags` message of a standard type, with zeros for the fields left out."""
    values = {
        name: _value(kind, detail, fields.get(name))
        for name, (kind, detail) in standard().fielddefs[type_name][1]
    }
    return standard().types[type_name](**values)


def _value(kind: Nodetype, detail: Any, given: Any) -> Any:
    if kind == Nodetype.NAME:
        return build(detail, given or {})
    if kind == Nodetype.BASE:
        return given or ('' if detail[0] == 'string' else 0)
    (inner_kind, inner), length = detail
    items = [None] * length * (kind == Nodetype.ARRAY) if given is None else given
    values = [_value(inner_kind, inner, item) for item in items]
    numeric = inner_kind == Nodetype.BASE and inner[0] != 'string'
    return np.array(values, inner[0]) if numeric else values


def serialize(type_name: str, fields: Fields) -> bytes:
    """Return a standard message's bytes."""
    return bytes(standard().serialize_cdr(build(type_name, fields), type_name, little_endian=True))
