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
_SETTLING = 3
"""Reviews, after every latching publisher was heard, by which all they had kept has come."""


class StopInput:
    """`on_change` hears whether the car must stand."""

    def __init__(self, node: BaseNode, on_change: Callable[[bool], None]) -> None:
        self._on_change = on_change
        self._live = self._engaged = self._stood = self._settled = False
        self._kept = self._calm = 0
        self._released = -math.inf
        self._started = self._caught_up = time.monotonic()
        node.listen('stop', {_BOOL: self._hear}, raw=False)
        self._latched = node.listen('stop', {_BOOL: self._hear_kept}, raw=False, latched=True)

    @property
    def had_head_start(self) -> bool:
        """Whether there has been time to discover a publisher."""
        return time.monotonic() - self._started >= _HEAD_START

    def review(self) -> None:
        """Follow the graph, which can show a publisher only after its message has come."""
        if not self._young:
            return
        self._calm = 0 if len(self._latched.offers()) > self._kept else self._calm + 1
        if not self._engaged and self._contested():
            self._announce()
        if self._calm >= _SETTLING:
            self._stood = self._engaged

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

    @property
    def _young(self) -> bool:
        return time.monotonic() - self._started < _LONGEST_DELIVERY

    def _hear(self, message: Any) -> None:
        self._live = self._engaged = message.data
        self._released = -math.inf if message.data else time.monotonic()
        self._announce()

    def _hear_kept(self, message: Any) -> None:
        """A kept false may be old, so it releases neither a live stop nor another publisher's."""
        self._kept += 1
        if self._kept <= len(self._latched.offers()):
            self._calm = 0
        also_heard_live = time.monotonic() - self._released < 1
        if message.data or also_heard_live or len(self._latched.offers()) <= 1:
            self._engaged = message.data or self._live
        self._announce()

    def _announce(self) -> None:
        self._engaged = self._engaged or self._contested()
        self._stood = self._stood or self._engaged
        self._on_change(self._engaged)

    def _contested(self) -> bool:
        """Return whether a false may be another publisher's old one, however it was heard.

        Cyclone now and then gives a kept message to the volatile subscription too.
        """
        if not (self._stood and self._young):
            return False
        publishers = len(self._latched.offers())
        return publishers > 1 and (publishers > self._kept or self._calm < _SETTLING)
