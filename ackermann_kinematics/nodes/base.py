"""What every node has: parameters, a clock, adaptive inputs, a throttled log and diagnostics."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.task import Future

from ..core import AckermannError, Settings
from ..core.units import SECOND
from . import parameters
from .clock import SimClock, WallClock
from .inputs import ANY_TYPE, Input
from .outputs import Output

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
Health = tuple[bytes, str, dict[str, object]]
"""A diagnostic level, its message, and values to show."""

QUICK_REVIEW, _SLOW_REVIEW, _SETTLING = 0.25, 1.0, 2.0
"""Seconds between reviews, which slow down once work and graph have been steady for a while."""

_LOG_PERIOD = 5.0
_RECENT = 2.0


class BaseNode(Node):  # type: ignore[misc]
    """A node with the table's parameters for `name`, and any `own_parameters` besides."""

    def __init__(self, name: str, own_parameters: Mapping[str, Any] | None = None) -> None:
        super().__init__(
            name, parameter_overrides=parameters.overrides(), allow_undeclared_parameters=True
        )
        self.declare_parameters('', list((own_parameters or {}).items()))
        self.ended = Future()
        self.signals: Sequence[int] = ()
        self.inputs: list[Input] = []
        self.unheard: list[str] = []
        """The topics of the `own` outputs that nobody listens to."""
        self.shared_topics: set[str] = set()
        """Topics that the node both writes and reads, knowing its own messages."""
        self._own_outputs: list[Output] = []
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._logged: dict[str, float] = {}
        self._problems: dict[str, tuple[float, str]] = {}
        self._period, self._steady_for, self._unreported = QUICK_REVIEW, 0.0, 0.0
        self.settings = parameters.declare(self, name, self.configure)
        simulated = self.get_parameter('use_sim_time').value is True
        if simulated:
            # rclpy's own subscription to /clock would cost more than the node's work.
            for subscription in list(self.subscriptions):
                self.destroy_subscription(subscription)
        self.time = SimClock(self.timer, self.listen) if simulated else WallClock(self.timer)
        self._diagnostics = self.create_publisher(DiagnosticArray, '/diagnostics', 10)
        self._review_timer = self.timer(QUICK_REVIEW, self._review)

    def configure(self, settings: Settings) -> None:
        """Take parameters that changed at run time."""
        self.settings = settings

    def review(self, seconds: float) -> bool:
        """Do the node's own chores for the `seconds` that have passed.

        Return whether it is at steady work, and so needs reviewing only once a second.
        """
        return False

    def health(self) -> Health:
        """Return what goes on /diagnostics."""
        return OK, 'running', {}

    def end(self) -> None:
        """Stop spinning. A signal handler may not call this, as it takes a lock."""
        if not self.ended.done():
            self.ended.set_result(None)

    def finish(self) -> None:
        """Do what must be done before the process ends."""

    def listen(self, topic: str, takers: Mapping[str, Callable[[Any], None]], **how: Any) -> Input:
        """Add an Input."""
        source = Input(self, self.report, topic, takers, **how)
        for other in self.inputs:
            if other.topic == source.topic and ANY_TYPE not in (*takers, *other.takers):
                raise AckermannError(
                    f'{other.name} and {source.name} both resolve to {source.topic}, '
                    'but carry different types; give each its own name'
                )
        self.inputs.append(source)
        source.subscribe()
        return source

    def output(self, type_name: str, topic: str, depth: int = 10, *, own: bool = False) -> Output:
        """Add an Output. On a topic that is this node's `own`, another publisher is a fault."""
        output = Output(self, type_name, topic, depth)
        if own:
            self._own_outputs.append(output)
        return output

    def count_publishers(self, topic_name: str) -> int:
        """Take a topic's whole name. rclpy's own would expand and check it on every review."""
        return int(self.handle.get_count_publishers(topic_name))

    def timer(self, period: float, callback: Callable[[], None]) -> Any:
        """Return a timer on the steady clock.

        When any timer is reset, the EventsExecutor may fire a due one several times over, and
        then leaves it silent for as many periods. So a repeat starts its period afresh.
        """
        last = -math.inf

        def fire() -> None:
            nonlocal last
            last, before = time.monotonic(), last
            if last - before > period / 10:
                callback()
            else:
                timer.reset()

        timer = self.create_timer(period, fire, clock=self._steady)
        return timer

    def report(self, kind: str, text: str) -> None:
        """Show a problem in the diagnostics, and log each kind at most every few seconds."""
        now = time.monotonic()
        self._problems[kind] = now, text
        if now >= self._logged.get(kind, now):
            self._logged[kind] = now + _LOG_PERIOD
            self.get_logger().warning(text)

    def check_topics(self) -> None:
        """Refuse remappings that feed the node its own output."""
        outputs = {publisher.topic_name for publisher in self.publishers} - self.shared_topics
        for source in self.inputs:
            if source.topic in outputs:
                raise AckermannError(
                    f'{source.topic} is both an output and the input {source.name}; '
                    f'give the input another name, with -r {source.name}:=NAME'
                )

    def _review(self) -> None:
        """Adapt the inputs, and report once a second."""
        if self.signals:
            self.end()
        seconds = self._period
        steady = self.review(seconds)
        for source in self.inputs:
            steady &= source.review(seconds)
        self._steady_for = self._steady_for + seconds if steady else 0.0
        self._period = _SLOW_REVIEW if self._steady_for >= _SETTLING else QUICK_REVIEW
        if self._period != seconds:
            self._review_timer.timer_period_ns = round(self._period * SECOND)
            self._review_timer.reset()
        self._unreported += seconds
        if self._unreported >= _SLOW_REVIEW:
            self._unreported = 0.0
            self._review_outputs()
            if self._diagnostics.get_subscription_count():
                self._diagnose()

    def _review_outputs(self) -> None:
        self.unheard = []
        for output in self._own_outputs:
            heard, rivals = output.review()
            if not heard:
                self.unheard.append(output.topic)
            if rivals:
                self.report(
                    f'rivals on {output.name}',
                    f'{output.topic} is also published by {", ".join(rivals)}; stop or remap that',
                )

    def _diagnose(self) -> None:
        level, message, values = self.health()
        since = time.monotonic() - _RECENT
        recent = [text for when, text in self._problems.values() if when > since]
        parts = [message, *(text for text in recent if text not in message)]
        # The first input on a name is the main one, so it goes in last.
        values = {source.name: source.state for source in reversed(self.inputs)} | values
        status = DiagnosticStatus(
            level=max(level, WARN if recent else OK),
            name=self.get_fully_qualified_name().lstrip('/'),
            hardware_id=self.get_namespace().strip('/') or 'car',
            message='; '.join(parts),
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp.sec, array.header.stamp.nanosec = divmod(self.time.stamp(), SECOND)
        self._diagnostics.publish(array)
