"""The `stop` input: it hears every kind of publisher, and tells the latch."""

import time
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from std_msgs.msg import Bool

from ..core.command.latch import Latch, Memory
from .polling import PolledBools, profile

NAME = 'stop'
_BOOL = 'std_msgs/msg/Bool'
_BACKLOG = 1000


class StopInput:
    """`poll` it on every beat and `review` it now and then. `on_change` hears the latch move."""

    def __init__(self, node: Node, memory: Memory, on_change: Callable[[bool], None]) -> None:
        self.latch = Latch(time.monotonic(), memory)
        self.topic: str = node.resolve_topic_name(NAME)
        self.fault = ''
        """Why a publisher cannot be heard."""
        self._node, self._on_change, self._told = node, on_change, False
        # Both last as long as the node, so that no word falls between two subscriptions.
        self._live = [self._subscribe(reliable, False) for reliable in (True, False)]
        self._polled = self._live
        self._latched: PolledBools | None = None
        self._latching: dict[bytes, bool] = {}

    @property
    def waiting(self) -> bool:
        """Whether commands wait for a latching publisher to be heard."""
        return self.latch.awaits(time.monotonic(), len(self._latching))

    def admits(self) -> bool:
        """Return whether a command that has just come may be obeyed."""
        if not self.latch.calling:
            return True
        self.review()
        return self.latch.admits(time.monotonic(), len(self._latching))

    def review(self) -> None:
        """Follow the latching publishers."""
        self._survey()
        self._take(self._live)
        self._tell()

    def poll(self) -> None:
        """Take the words that have come."""
        self._take(self._polled)

    def _take(self, sources: list[PolledBools]) -> None:
        latch = self.latch
        for source in sources:
            while taken := source.take():
                if latch.engaged and not taken[2]:
                    # Whether this releases the car depends on who latches at this moment.
                    self._survey()
                latch.hear(*taken)
                self._tell()
        while self._latched and (taken := self._latched.take()):
            latch.hear_latched(time.monotonic(), *taken)
        if self._latched:
            self._tell()

    def _tell(self) -> None:
        if self.latch.engaged != self._told:
            self._told = not self._told
            self._on_change(self._told)

    def _survey(self) -> None:
        found = self._node.count_publishers(self.topic) and (
            self._node.get_publishers_info_by_topic(NAME)
        )
        # The best-effort subscription hears every publisher, so it alone can watch for a first.
        self._polled = self._live if found or self.latch.engaged else self._live[1:]
        self.fault, latching = '', {}
        for publisher in found or ():
            if publisher.topic_type != _BOOL:
                self.fault = f'{self.topic} takes {_BOOL}, and cannot hear {publisher.topic_type}'
            elif publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                reliable = publisher.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT
                latching[bytes(publisher.endpoint_gid)] = reliable
        before, self._latching = self._latching, latching
        if latching == before:
            return
        engaged, reliable = self.latch.engaged, all(latching.values())
        if engaged:
            self.latch.call_roll(time.monotonic())
        if self._latched and (engaged or not latching or reliable != all(before.values())):
            self._latched.close()
            self._latched = None
        # A latched subscription makes every volatile publisher warn, so it waits for a need.
        if latching and not self._latched:
            self._latched = self._subscribe(reliable, True)

    def _subscribe(self, reliable: bool, latched: bool) -> PolledBools:
        return PolledBools(self._node, Bool, NAME, profile(_BACKLOG, reliable, latched))
