"""Decides whether `stop` holds the car.

The car stands while any latching publisher's last word is true. Any other true holds until a new
false. A `Memory` carries both through a crash.
"""

from collections.abc import Hashable
from typing import NamedTuple

from ..units import SECOND

_HEAD_START = 0.45
"""Seconds for a starting node to discover the publishers."""

_LONGEST_DELIVERY = 8.0
"""After a node is killed, Fast DDS takes up to five seconds to deliver to its successor."""

_HISTORY = 0.1
"""Seconds within which all that a publisher has kept follows its first word."""

_OVERTAKEN = 10 * SECOND
"""A word up to this much older than its publisher's last is a late copy, not a reset clock."""

_MOST_PUBLISHERS = 1000


class Memory(NamedTuple):
    """Whether the car stood, whether a latching publisher held it, and the newest stamp heard."""

    stood: bool = False
    latched: bool = False
    newest: int = 0


class Latch:
    """`now` is seconds on a steady clock, and a `stamp` is when a word was published.

    The latching publishers' words come from a roll call: at the start, and whenever those
    publishers change during a stop, the caller subscribes afresh to hear what each has kept.
    """

    def __init__(self, now: float, memory: Memory) -> None:
        self._held, self._expected, self._newest = memory
        self._held_since = self._newest
        self._last_words: dict[Hashable, bool] = {}
        self._last_stamps: dict[Hashable, int] = {}
        self._earliest, self._latest = now + _HEAD_START, now + _LONGEST_DELIVERY

    @property
    def engaged(self) -> bool:
        """Whether the car must stand."""
        return self._held or any(self._last_words.values())

    @property
    def memory(self) -> Memory:
        """What a successor must know."""
        latched = self._expected or any(self._last_words.values())
        return Memory(self.engaged, latched, self._newest)

    @property
    def calling(self) -> bool:
        """Whether a roll call is open, so that a command needs `admits`."""
        return self._latest > 0

    def hear(self, publisher: Hashable, stamp: int, word: bool) -> None:
        """Take a word as it is published. It may come twice, by two subscriptions."""
        last = self._last_stamps.get(publisher)
        if last is not None and 0 <= last - stamp < _OVERTAKEN:
            return
        if len(self._last_stamps) > _MOST_PUBLISHERS:
            self._last_stamps.clear()
        self._last_stamps[publisher], self._newest = stamp, max(stamp, self._newest)
        if word:
            self._held, self._held_since = True, stamp
        # A first word can be an old one that was kept. A second is new, whatever its clock says.
        elif last is not None or stamp > self._held_since:
            self._held = False

    def hear_latched(self, now: float, publisher: Hashable, stamp: int, word: bool) -> None:
        """Take a latching publisher's word, which it may have kept for long."""
        if publisher not in self._last_words:
            self._earliest = max(self._earliest, now + _HISTORY)
        self._last_words[publisher], self._newest = word, max(stamp, self._newest)
        if word:
            self._expected = False
        elif stamp > self._held_since:
            self._held = False

    def call_roll(self, now: float) -> None:
        """Ask again during a stop. The true of a publisher that has left becomes a plain one."""
        self._held, self._held_since, self._last_words = True, self._newest, {}
        self._latest = now + _LONGEST_DELIVERY

    def awaits(self, now: float, latching: int) -> bool:
        """Return whether one of the `latching` publishers may still have a true to deliver."""
        unheard = self._expected or len(self._last_words) < latching
        return now < self._latest and (unheard or now < self._earliest)

    def admits(self, now: float, latching: int) -> bool:
        """Return whether a command may be obeyed. The first that may ends the roll call."""
        if self.engaged or self.awaits(now, latching):
            return False
        self._latest, self._expected = 0.0, False
        return True
