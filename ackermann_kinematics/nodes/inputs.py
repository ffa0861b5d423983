"""A subscription that follows its publishers' type and QoS."""

import math
import struct
from collections.abc import Callable, Mapping
from typing import Any

import rclpy
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from rosidl_runtime_py.utilities import get_message

from ..core import AckermannError
from ..core.errors import Report
from .polling import Polled, profile

ANY_TYPE = '*'
_BACKLOG = 1000
"""Messages kept. On Humble's Fast DDS, a reliable input that misses more than it keeps jams."""
_PATIENCE = 1.0
"""Seconds without a message after which a topic counts as silent."""


class Input:
    """Gives each message to the taker for its type, the usual type first. `review` it often.

    A `latched` input hears only what transient-local publishers have kept. One that is not
    `reliable` stays best effort whatever they offer. While a topic carries two of the types, the
    second is heard only when the owner calls `poll`.
    """

    def __init__(
        self,
        node: Node,
        report: Report,
        topic: str,
        takers: Mapping[str, Callable[[Any], None]],
        *,
        depth: int = _BACKLOG,
        reliable: bool = True,
        raw: bool = True,
        latched: bool = False,
        enabled: bool = True,
    ) -> None:
        try:
            self.topic: str = node.resolve_topic_name(topic)
        except (InvalidTopicNameException, RuntimeError, ValueError):
            raise AckermannError(f'{topic!r} is not a valid topic name') from None
        self.name, self.takers, self.enabled = topic, takers, enabled
        self.fault = ''
        """Why messages are being published but cannot be used."""
        self._node, self._report = node, report
        self._depth, self._reliable, self._raw, self._latched = depth, reliable, raw, latched
        self._quiet, self._unlisted, self._count = math.inf, 0.0, 0
        self._offers: list[tuple[str, bool]] = []
        self._heard = False
        self._subscription: Any = None
        self._annex: Any = None
        self.second: tuple[str, Polled, Callable[[Any], None]] | None = None
        self._choice = next(iter(takers)), reliable

    @property
    def silent(self) -> bool:
        """Whether nothing has come for about a second."""
        return not self._heard and self._quiet >= _PATIENCE

    @property
    def state(self) -> str:
        """What is arriving, or why nothing is."""
        if self.fault:
            return self.fault
        if not self._offers:
            return f'no publisher on {self.topic}'
        if self.silent:
            return f'{self.topic} has a publisher, but no messages'
        delivery = 'reliable' if self._choice[1] else 'best effort'
        return f'{self.topic} brings {self._choice[0]}, {delivery}'

    def offers(self) -> list[tuple[str, bool]]:
        """Return each publisher's type, and whether it is reliable."""
        # rclpy remaps the name that it is given, so the resolved one would be remapped twice.
        return [
            (found.topic_type, found.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT)
            for found in self._node.get_publishers_info_by_topic(self.name)
            if not self._latched
            or found.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        ]

    def review(self, seconds: float) -> bool:
        """Follow the graph, `seconds` after the last review. Return whether it is as it was."""
        self._quiet, self._heard = 0.0 if self._heard else self._quiet + seconds, False
        self._unlisted += seconds
        before, count = self._offers, self._node.count_publishers(self.topic)
        # Counting costs far less than listing, but misses one publisher replacing another.
        doubtful = self._unlisted >= _PATIENCE and count > (not self._quiet)
        if count != self._count or doubtful:
            self._count, self._offers, self._unlisted = count, self.offers(), 0.0
        steady = self._offers == before and self.enabled == bool(self._subscription)
        if not steady or self.fault:
            self._adapt()
        return steady

    def _adapt(self) -> None:
        """Subscribe afresh if the publishers need it."""
        offers: dict[str, bool] = {}
        for kind, reliable in self._offers:
            offers[kind] = offers.get(kind, self._reliable) and reliable
        usable = sorted(kind for kind in offers if kind in self.takers or ANY_TYPE in self.takers)
        if ANY_TYPE not in self.takers or not offers:
            self.fault = ''
        if offers and not usable:
            self._fail(
                f'wrong type on {self.topic}: {", ".join(offers)} is published, '
                f'but it takes {" or ".join(self.takers)}'
            )

        choice = self._choice
        if usable:
            kind = choice[0] if choice[0] in usable else usable[0]
            choice = kind, offers[kind]
        others = [kind for kind in usable if kind != choice[0] and kind in self.takers]
        self._hear_second(others[0] if others and self.enabled else '')
        wanted = self.enabled
        changed, self._choice = choice != self._choice, choice
        if self._subscription and (changed or not wanted):
            # The EventsExecutor must let go of the old one before a new one is made.
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        elif wanted and not self._subscription:
            self.subscribe()

    def poll(self) -> None:
        """Take the messages of a second type."""
        if self.second:
            for data in self.second[1].messages():
                self.second[2](data)

    def _hear_second(self, kind: str) -> None:
        """One ROS context can hold one type for a topic, so the second needs another."""
        if self.second and self.second[0] != kind:
            self.second[1].close()
            self.second = None
        if kind and not self.second:
            if not self._annex:
                context = rclpy.Context()
                context.init([], initialize_logging=False)
                self._annex = Node(
                    f'{self._node.get_name()}_{self.name}',
                    namespace=self._node.get_namespace(),
                    context=context,
                    enable_rosout=False,
                    start_parameter_services=False,
                )
            qos = profile(self._depth, reliable=False)
            source = Polled(self._annex, get_message(kind), self.topic, qos)
            self.second = kind, source, self._hearer(kind)

    def subscribe(self) -> None:
        """Start listening, in the way that suits the publishers seen so far."""
        kind, reliable = self._choice
        if kind == ANY_TYPE or not self.enabled:
            return
        try:
            message_type = get_message(kind)
        except (AttributeError, ImportError, ValueError):
            self._fail(f'{self.topic} carries {kind}, which is not installed here; source it')
            return
        qos = profile(self._depth, reliable, self._latched)
        self._subscription = self._node.create_subscription(
            message_type, self.name, self._hearer(kind), qos, raw=self._raw
        )

    def _hearer(self, kind: str) -> Callable[[Any], None]:
        take = self.takers.get(kind) or self.takers[ANY_TYPE]

        def hear(message: Any) -> None:
            self._heard = True
            try:
                take(message)
            except (struct.error, IndexError):
                self._report('bad message', f'ignored a malformed message on {self.topic}')
            except AckermannError as error:
                self._fail(str(error))
            else:
                self.fault = ''

        return hear

    def _fail(self, fault: str) -> None:
        self.fault = fault
        self._report(f'input {self.name}', fault)
