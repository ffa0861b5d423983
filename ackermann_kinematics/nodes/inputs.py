"""A subscription that follows its publishers' type and QoS."""

import struct
from collections.abc import Callable, Mapping
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosidl_runtime_py.utilities import get_message

from ..core import AckermannError
from ..core.errors import Report

ANY_TYPE = '*'
_BACKLOG = 1000
"""Messages kept. On Humble's Fast DDS, a reliable input that misses more than it keeps jams."""
_PATIENCE = 4
"""Reviews without a message after which a topic counts as silent."""


class Input:
    """Gives each message to the taker for its type, the usual type first. `review` it often.

    A `latched` input hears only what transient-local publishers have kept. One that is not
    `reliable` stays best effort whatever they offer.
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
        self._quiet = self._tried = self._reviews = self._count = 0
        self._offers: list[tuple[str, bool]] = []
        self._heard = False
        self._subscription: Any = None
        self._choice = next(iter(takers)), reliable
        self._subscribe()

    @property
    def silent(self) -> bool:
        """Whether nothing has come for about a second."""
        return not self._heard or self._quiet >= _PATIENCE

    @property
    def state(self) -> str:
        """What is arriving, or why nothing is."""
        if self.fault:
            return self.fault
        if not self._offers:
            return f'no publisher on {self.topic}'
        if self.silent:
            return f'{self.topic} has a publisher, but no messages'
        return f'receiving {self._choice[0]}, {"reliable" if self._choice[1] else "best effort"}'

    def offers(self) -> list[tuple[str, bool]]:
        """Return each publisher's type, and whether it is reliable."""
        return [
            (found.topic_type, found.qos_profile.reliability != ReliabilityPolicy.BEST_EFFORT)
            for found in self._node.get_publishers_info_by_topic(self.topic)
            if not self._latched
            or found.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
        ]

    def review(self) -> None:
        """Look at the graph, and subscribe afresh if the publishers need it."""
        self._quiet += 1
        self._tried += 1
        self._reviews += 1
        offers: dict[str, bool] = {}
        # Counting costs far less than listing, which is left to once a second if nothing changed.
        count = self._node.count_publishers(self.topic)
        if count != self._count or (count and self._reviews % _PATIENCE == 0):
            self._count, self._offers = count, self.offers()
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
            # One process can hear one type at a time. A killed publisher lingers in the graph.
            if len(usable) > 1 and min(self._quiet, self._tried) >= _PATIENCE:
                kind = usable[usable.index(kind) - 1]
            if len(usable) > 1:
                clash = f'{self.topic} carries {" and ".join(usable)}; one is heard at a time'
                self._report(f'types on {self.name}', clash)
            choice = kind, offers[kind]
        # A volatile publisher would warn its user about a latched subscription.
        wanted = self.enabled and (bool(usable) or not self._latched or self._reviews <= _PATIENCE)
        changed, self._choice = choice != self._choice, choice
        if self._subscription and (changed or not wanted):
            # The EventsExecutor must let go of the old one before a new one is made.
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        elif wanted and not self._subscription:
            self._subscribe()

    def _subscribe(self) -> None:
        kind, reliable = self._choice
        if kind == ANY_TYPE or not self.enabled:
            return
        try:
            message_type = get_message(kind)
        except (AttributeError, ImportError, ValueError):
            self._fail(f'{self.topic} carries {kind}, which is not installed here; source it')
            return
        take = self.takers.get(kind) or self.takers[ANY_TYPE]

        def hear(message: Any) -> None:
            self._quiet, self._heard = 0, True
            try:
                take(message)
            except (struct.error, IndexError):
                self._report('bad message', f'ignored a malformed message on {self.topic}')
            except AckermannError as error:
                self._fail(str(error))
            else:
                self.fault = ''

        qos = QoSProfile(depth=self._depth)
        if not reliable:
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        if self._latched:
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        self._tried = 0
        self._subscription = self._node.create_subscription(
            message_type, self.name, hear, qos, raw=self._raw
        )

    def _fail(self, fault: str) -> None:
        self.fault = fault
        self._report(f'input {self.name}', fault)
