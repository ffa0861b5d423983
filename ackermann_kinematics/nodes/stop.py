"""The `stop` input, which also hears what was latched before the node started."""

import math
import time
from collections.abc import Callable
from typing import Any

from .base import BaseNode

_BOOL = 'std_msgs/msg/Bool'
_HEAD_START = 0.45
_LONGEST_DELIVERY = 8.0
"""Seconds. After a node is killed, Fast DDS takes up to five to deliver to its successor."""


class StopInput:
    """`on_change` hears whether the car must stand."""

    def __init__(self, node: BaseNode, on_change: Callable[[bool], None]) -> None:
        self._on_change = on_change
        self._live = self._engaged = self._settled = False
        self._kept = 0
        self._released = -math.inf
        self._started = self._caught_up = time.monotonic()
        node.listen('stop', {_BOOL: self._hear}, raw=False)
        self._latched = node.listen('stop', {_BOOL: self._hear_kept}, raw=False, latched=True)

    @property
    def had_head_start(self) -> bool:
        """Whether there has been time to discover a publisher."""
        return time.monotonic() - self._started >= _HEAD_START

    def pending(self) -> bool:
        """Return whether, before the first command, a latching publisher is still to be heard."""
        if self._settled or len(self._latched.offers()) <= self._kept:
            self._caught_up = time.monotonic()
            return False
        return time.monotonic() - self._caught_up < _LONGEST_DELIVERY

    def admits(self) -> bool:
        """Return whether a command that has just come may be looked at."""
        self._settled = self._settled or not self.pending()
        return self._settled

    def _hear(self, message: Any) -> None:
        self._live = self._engaged = message.data
        self._released = -math.inf if message.data else time.monotonic()
        self._on_change(self._engaged)

    def _hear_kept(self, message: Any) -> None:
        """A kept false may be old, so it releases neither a live stop nor another publisher's."""
        self._kept += 1
        also_heard_live = time.monotonic() - self._released < 1
        if message.data or also_heard_live or len(self._latched.offers()) <= 1:
            self._engaged = message.data or self._live
        self._on_change(self._engaged)
