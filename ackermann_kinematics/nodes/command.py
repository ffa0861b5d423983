"""command_node: drive commands in, wheel angles and speeds out."""

import math
import time
from functools import partial
from typing import Any

from rclpy.duration import Duration

from ..core import Commander, Settings
from ..core.parameters import COMMAND, GROUPS, NONE
from ..core.units import SECOND
from ..wire import cdr, messages
from .base import ERROR, OK, WARN, BaseNode, Health
from .clock import SimClock
from .outputs import Outputs

_BOOL = 'std_msgs/msg/Bool'
_LONGEST_BRAKE = 3 * SECOND
_HEAD_START = 0.45 * SECOND
"""How long `stop` is listened to before any command, so that a latched true comes first."""


class CommandNode(BaseNode):
    """See docs/parameters.md for its topics."""

    def __init__(self) -> None:
        super().__init__(COMMAND)
        self._commander = Commander(self.settings, self.report)
        self._outputs = Outputs(self)
        self._stop_live = False
        self._started = time.monotonic_ns()
        self.listen('stop', {_BOOL: self._hear_stop}, raw=False)
        self.listen('stop', {_BOOL: self._hear_latched_stop}, raw=False, latched=True)
        drives = {
            messages.DRIVE: partial(self._hear_drive, cdr.numbers_reader('5f', stamped=True)),
            'ackermann_msgs/msg/AckermannDrive': partial(
                self._hear_drive, cdr.numbers_reader('5f', stamped=False)
            ),
        }
        twists = {
            f'geometry_msgs/msg/{name}': partial(
                self._hear_twist, cdr.numbers_reader('6d', stamped=name == 'TwistStamped')
            )
            for name in ('Twist', 'TwistStamped')
        }
        self._sources = [
            self.listen('ackermann_cmd', drives, enabled=False),
            self.listen('cmd_vel', twists, enabled=False),
        ]
        period = 1 / self.settings['rate']
        self._restart_tick = self.time.every(period, self._tick)
        if isinstance(clock := self.time, SimClock):
            clock.on_break = self._end
            self.timer(period, lambda: clock.check(self.settings['command_timeout']))
        self._log_limits()

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        self._commander.advance(self.time.elapsed())
        self._commander.configure(settings)
        self._log_limits()

    def review(self) -> None:
        for source in self._sources:
            source.enabled = time.monotonic_ns() - self._started >= _HEAD_START
        super().review()

    def health(self) -> Health:
        status, limiter = self._commander.status, self._commander.limiter
        values: dict[str, object] = {
            'status': status,
            'speed': limiter.speed,
            'steering': limiter.steering,
        }
        if self.time.stalled:
            return ERROR, 'stale clock: use_sim_time is true, but /clock does not advance', values
        if status in ('waiting', 'timeout'):
            reasons = ', and '.join(source.state for source in self._sources)
            level = ERROR if any(source.fault for source in self._sources) else OK
            return level, f'{status}: {reasons}', values
        return OK if status == 'driving' else WARN, status, values

    def finish(self) -> None:
        """Brake on the steady clock, and see that a speed of zero is delivered."""
        commander, period = self._commander, 1 / self.settings['rate']
        began, now = time.monotonic_ns(), self.time.elapsed()
        try:
            commander.end(now, 'exiting')
            while commander.limiter.speed:
                self._publish()
                if time.monotonic_ns() - began + period * SECOND >= _LONGEST_BRAKE:
                    break
                time.sleep(period)
                commander.advance(now + time.monotonic_ns() - began)
        finally:
            commander.limiter.halt()
            # A best-effort subscriber acknowledges nothing, so it gets more than one chance.
            for _ in range(3):
                self._publish()
                time.sleep(0.02)
            deadline = time.monotonic() + 1
            for publisher in self._outputs.publishers:
                publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0)))

    def _hear_drive(self, read: cdr.Reader, data: bytes) -> None:
        steering, steering_rate, speed, acceleration, jerk = read(data)
        if not self.time.stalled and self._commander.drive(
            self.time.elapsed(), steering, speed, steering_rate, acceleration, jerk
        ):
            self._publish()
            self._restart_tick()

    def _hear_twist(self, read: cdr.Reader, data: bytes) -> None:
        twist = read(data)
        # A fault in any field spoils the command, used or not.
        speed = twist[0] if math.isfinite(sum(twist)) else math.nan
        if not self.time.stalled and self._commander.twist(self.time.elapsed(), speed, twist[5]):
            self._publish()
            self._restart_tick()

    def _hear_stop(self, message: Any) -> None:
        self._stop_live = message.data
        self._hear_latched_stop(message)

    def _hear_latched_stop(self, message: Any) -> None:
        """A kept message may be old, so a false among them does not release a live stop."""
        self._commander.stop(self.time.elapsed(), message.data or self._stop_live)
        self._publish()

    def _end(self, reason: str) -> None:
        if self._commander.status != 'waiting':
            self._commander.end(self.time.elapsed(), reason)
            self._publish()

    def _tick(self) -> None:
        self._commander.advance(self.time.elapsed())
        self._publish()

    def _publish(self) -> None:
        self._outputs.publish(self.time.stamp(), self._commander.limiter)

    def _log_limits(self) -> None:
        settings = self.settings
        limits = [
            f'{p.name} {settings[p.name]:g} {p.unit}'
            for group in GROUPS
            if group.title.endswith('limits')
            for p in group.parameters
            if p.unit and settings[p.name] != NONE
        ]
        left, right = settings.geometry.turning_radii
        self.get_logger().info(
            f'limits: {", ".join(limits)}; tightest turn: {left:.3f} m left, {right:.3f} m right'
        )
