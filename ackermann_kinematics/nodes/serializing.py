"""Messages as objects and as bytes, by rclpy."""

from collections.abc import Callable
from typing import Any

from rclpy.serialization import serialize_message
from rosidl_runtime_py.set_message import set_message_fields
from rosidl_runtime_py.utilities import get_message

from ..wire.template import Fields


def build(type_name: str, fields: Fields) -> Any:
    """Return a message object."""
    message = get_message(type_name)()
    set_message_fields(message, fields)
    return message


def serialize(type_name: str, fields: Fields) -> bytes:
    """Return a message's bytes."""
    return bytes(serialize_message(build(type_name, fields)))


def sender(publisher: Any) -> Callable[[bytes], None]:
    """Return what publishes a message's bytes, without rclpy's checks and locks for threads."""
    send: Callable[[bytes], None] = publisher.handle.publish_raw
    return send
