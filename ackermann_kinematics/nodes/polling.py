"""Subscriptions that no executor serves, and that their owner empties on its own beat."""

import ctypes
from collections.abc import Iterator
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation as rcl
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

_take = ctypes.PyDLL('librcl.so').rcl_take


class _Info(ctypes.Structure):
    """rmw_message_info_t, with room for whatever a distro has after the publisher's GID."""

    _fields_ = (
        ('published', ctypes.c_int64),
        ('_between', ctypes.c_int64 * 3),
        ('_implementation', ctypes.c_void_p),
        ('publisher', ctypes.c_ubyte * 16),
        ('_after', ctypes.c_ubyte * 128),
    )


def profile(depth: int, reliable: bool, latched: bool = False) -> Any:
    """Return a QoS profile."""
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class Polled:
    """A subscription to `topic`, as `node` remaps it."""

    def __init__(self, node: Node, message_type: Any, topic: str, qos: Any) -> None:
        self._type = message_type
        message_type.__class__.__import_type_support__()
        self._handle = rcl.Subscription(node.handle, message_type, topic, qos.get_c_qos_profile())

    def messages(self) -> Iterator[bytes]:
        """Yield the bytes of each message that has come."""
        while taken := self._handle.take_message(self._type, True):
            yield taken[0]

    def close(self) -> None:
        """Unsubscribe."""
        self._handle.destroy_when_not_in_use()


class PolledBools(Polled):
    """Takes each Bool through rcl itself, since rclpy does not say who published a message."""

    def __init__(self, node: Node, message_type: Any, topic: str, qos: Any) -> None:
        super().__init__(node, message_type, topic, qos)
        self._word, self._info = ctypes.c_bool(), _Info()
        pointer = ctypes.c_void_p(self._handle.pointer)
        self._arguments = pointer, ctypes.byref(self._word), ctypes.byref(self._info), None

    def take(self) -> tuple[bytes, int, bool] | None:
        """Return the next message's publisher, its time of publishing and its value."""
        if _take(*self._arguments):
            return None
        return bytes(self._info.publisher), self._info.published, self._word.value
