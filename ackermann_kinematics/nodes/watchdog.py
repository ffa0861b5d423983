"""watchdog_node: sends zero speed on the command node's outputs when that node dies or freezes.

It has no parameters, subscriptions or executor. All that it needs is in the heartbeat.
"""

import json
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions
from rosidl_runtime_py.utilities import get_message

from ..core import Settings
from ..core.config.groups import COMMAND
from ..core.units import SECOND
from ..wire.commands import CommandWriter
from .any_message import numbers_writer
from .heartbeat import PATIENCE, PERIOD, Beat, Heartbeat
from .serializing import sender, serialize

NAME = 'ackermann_watchdog'
_LONGEST_GOODBYE = 4.5
"""Seconds. The command node brakes for three, and launch waits five before it insists."""
_LAST_ZEROS = 20
"""A second of them, since DDS drops what a slow subscriber has not read when a publisher goes."""


class Watchdog:
    """Guards the command node in its own namespace."""

    def __init__(self) -> None:
        self._node = rclpy.create_node(NAME, start_parameter_services=False)
        self._heartbeat = Heartbeat(f'{self._node.get_namespace().rstrip("/")}/{COMMAND}')
        self._started = time.monotonic()
        self._publishers: dict[tuple[str, str], Any] = {}
        self._setup = b''
        self._write: CommandWriter | None = None
        self.zeros = 0
        """How many have been sent since the last beat."""

    def check(self) -> bool:
        """Send a zero if the beat has stopped. Return whether there is a node to guard."""
        beat, now = self._heartbeat.read(), time.monotonic()
        # What a node left before this launch may be another car's set-up.
        if beat is None or beat.time < self._started:
            return False
        # The publishers are made while all is well, so that the motors already know them.
        write = self._writer(beat).write
        if now - beat.time < PATIENCE:
            self.zeros = 0
            return True
        self._heartbeat.take_over()
        steering = None if math.isnan(beat.steering) else beat.steering
        write(beat.stamp + round((now - beat.time) * SECOND), 0.0, steering)
        self.zeros += 1
        if self.zeros == 1:
            self._node.get_logger().error('command_node is silent: sending zero speed')
        return True

    def _writer(self, beat: Beat) -> CommandWriter:
        if not self._write or beat.setup != self._setup:
            values, topics = json.loads(beat.setup)

            def connect(type_name: str, name: str) -> Callable[[bytes], None]:
                key = type_name, topics[name]
                if key not in self._publishers:
                    kind = get_message(type_name)
                    self._publishers[key] = self._node.create_publisher(kind, topics[name], 1)
                return sender(self._publishers[key])

            self._write = CommandWriter(Settings(values), serialize, numbers_writer, connect)
            self._setup = beat.setup
        return self._write


def run(signals: Sequence[int]) -> None:
    """Guard until a signal has come and the car is known to stand."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        watchdog = Watchdog()
        while not signals:
            watchdog.check()
            time.sleep(PERIOD)
        deadline = time.monotonic() + _LONGEST_GOODBYE
        while watchdog.check() and watchdog.zeros < _LAST_ZEROS and time.monotonic() < deadline:
            time.sleep(PERIOD)
    finally:
        rclpy.try_shutdown()
