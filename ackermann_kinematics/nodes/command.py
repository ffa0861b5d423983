"""command_node: drive commands in, wheel angles and speeds out."""

import math
import time
from collections.abc import Callable
from functools import partial

from rclpy.duration import Duration

from ..core import Commander, Settings
from ..core.config.groups import COMMAND, GROUPS
from ..core.config.parameter import NONE
from ..core.units import SECOND
from ..wire import cdr, messages
from .base import ERROR, OK, WARN, BaseNode, Health
from .clock import SimClock
from .outputs import Outputs
from .stop import StopInput

_LONGEST_BRAKE = 3 * SECOND


class CommandNode(BaseNode):
    """See docs/parameters.md for its topics."""

    def __init__(self) -> None:
        super().__init__(COMMAND)
        self._commander = Commander(self.settings, self.report)
        self._outputs = Outputs(self)
        self._stop = StopInput(self, self._hear_stop)
        self._held = False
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
        # Reliable delivery would hold new commands back behind a lost one, then send old ones.
        self._sources = [
            self.listen(topic, takers, depth=10, reliable=False, enabled=False)
            for topic, takers in (('ackermann_cmd', drives), ('cmd_vel', twists))
        ]
        period = 1 / self.settings.commands.rate
        self._restart_tick = self.time.every(period, self._tick)
        if isinstance(clock := self.time, SimClock):
            clock.on_break = self._end_command
            self.timer(period, lambda: clock.check(self.settings.limits.command_timeout))
        self._log_limits()

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        self._commander.advance(self.time.elapsed())
        self._commander.configure(settings)
        self._log_limits()

    def review(self) -> None:
        self._stop.review()
        self._held = self._stop.pending()
        for source in self._sources:
            source.enabled = self._stop.had_head_start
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
        if self._held:
            return WARN, 'waiting: stop has a latching publisher that is yet to be heard', values
        if status in ('waiting', 'timeout'):
            reasons = ', and '.join(source.state for source in self._sources)
            level = ERROR if any(source.fault for source in self._sources) else OK
            return level, f'{status}: {reasons}', values
        return OK if status == 'driving' else WARN, status, values

    def finish(self) -> None:
        """Brake on the steady clock, and see that a speed of zero is delivered."""
        commander, period = self._commander, 1 / self.settings.commands.rate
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
        self._obey(self._commander.drive, steering, speed, steering_rate, acceleration, jerk)

    def _hear_twist(self, read: cdr.Reader, data: bytes) -> None:
        twist = read(data)
        # A fault in any field spoils the command, used or not.
        speed = twist[0] if math.isfinite(sum(twist)) else math.nan
        self._obey(self._commander.twist, speed, twist[5])

    def _obey(self, command: Callable[..., bool], *values: float) -> None:
        if self._stop.admits() and not self.time.stalled and command(self.time.elapsed(), *values):
            self._publish()
            self._restart_tick()

    def _hear_stop(self, engaged: bool) -> None:
        self._commander.stop(self.time.elapsed(), engaged)
        self._publish()

    def _end_command(self, reason: str) -> None:
        if self._commander.status != 'waiting':
            self._commander.end(self.time.elapsed(), reason)
            self._publish()

    def _tick(self) -> None:
        self._commander.advance(self.time.elapsed())
        self._publish()

    def _publish(self) -> None:
        self._outputs.publish(self.time.stamp(), self._commander.limiter)
        if self.signals:
            self.end()

    def _log_limits(self) -> None:
        settings = self.settings
        limits = [
            f'{p.name} {settings[p.name]:g} {p.unit}'
            for group in GROUPS
            if group.title.endswith('limits')
            for p in group.parameters().values()
            if p.unit and settings[p.name] != NONE
        ]
        left, right = settings.geometry.turning_radii
        self.get_logger().info(
            f'limits: {", ".join(limits)}; tightest turn: {left:.3f} m left, {right:.3f} m right'
        )
