"""What every kind of storage file offers."""

from collections.abc import Collection, Iterator
from typing import NamedTuple, Protocol

Message = tuple[int, str, bytes]
"""The time of recording, the topic and the CDR bytes."""


class Channel(NamedTuple):
    """A topic, its type and about how many messages it has. The `definition` may be empty."""

    topic: str
    type: str
    encoding: str
    """Of the definition, as rosbag2 names it: ros2msg, ros2idl, or anything else for none."""
    definition: str
    messages: int


class Storage(Protocol):
    """One open file of a bag. It is `damaged` if only part of it could be read."""

    channels: list[Channel]
    damaged: bool

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Yield the messages on some topics, in order of time."""

    def close(self) -> None:
        """Let go of the file."""


def absolute(topic: str) -> str:
    """Return a topic's name with one leading slash."""
    return '/' + topic.lstrip('/')
