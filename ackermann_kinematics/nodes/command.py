"""command_node: drive commands in, wheel angles and speeds out."""

import json
import math
import os
import signal
import time
from collections.abc import Callable

from rclpy.duration import Duration

from ..core import AckermannError, Commander, Settings
from ..core.command.latch import Memory
from ..core.config.groups import COMMAND, LIMITS, PARAMETERS
from ..core.config.parameter import NONE
from ..core.model.response import Response
from ..core.units import SECOND
from ..wire import cdr, messages
from ..wire.commands import CommandWriter
from .any_message import numbers_writer
from .base import ERROR, OK, QUICK_REVIEW, WARN, BaseNode, Health
from .clock import SimClock
from .heartbeat import PATIENCE, PERIOD, Beat, Heartbeat
from .outputs import Output
from .serializing import serialize
from .stop import StopInput

_LONGEST_BRAKE = 3 * SECOND
_PULSE = 0.022
_FRESH, _MOST_KEPT = 0.06, 3
"""Seconds and messages of output that are kept, and so may be resent to a driver."""

_DRAINING = 0.2
"""Seconds after a stall in which the commands that queued during it are still coming in."""


class CommandNode(BaseNode):
    """See docs/parameters.md for its topics."""

    def __init__(self) -> None:
        super().__init__(COMMAND)
        self._commander = Commander(self.settings, self.report)
        self._outputs: list[Output] = []
        self._write = CommandWriter(self.settings, serialize, numbers_writer, self._connect).write
        self._heartbeat = Heartbeat(self.get_fully_qualified_name())
        before = self._heartbeat.read()
        self._stop = StopInput(self, before.stop if before else Memory(), self._hear_stop)
        self._awake = time.monotonic()
        self._beat_due = self._deaf_until = self._pulse_due = self._survey_due = 0.0
        drives = {
            messages.DRIVE: self._drive_taker(stamped=True),
            'ackermann_msgs/msg/AckermannDrive': self._drive_taker(stamped=False),
        }
        twists = {
            messages.TWIST: self._twist_taker(stamped=False),
            messages.TWIST_STAMPED: self._twist_taker(stamped=True),
        }
        # Reliable delivery would hold new commands back behind a lost one, then send old ones.
        self._sources = [
            self.listen(topic, takers, depth=10, reliable=False)
            for topic, takers in (('ackermann_cmd', drives), ('cmd_vel', twists))
        ]
        period = 1 / self.settings.commands.rate
        self._postpone_tick = self.time.every(period, self._tick)
        if isinstance(self.time, SimClock):
            self.time.on_break = self._end_command
        if isinstance(self.time, SimClock) or period > PERIOD:
            self.timer(min(period, PERIOD), lambda: self._pulse(self._wake()))
        self.configure(self.settings)
        self._stop.review()

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        self._commander.advance(self.time.elapsed())
        self._commander.configure(settings)
        topics = {output.name: output.topic for output in self._outputs}
        self._setup = json.dumps([settings.given, topics]).encode()
        self._news = True
        self._longest_stall = max(settings.limits.command_timeout, 3 * PERIOD)
        self._log_limits()

    def check_topics(self) -> None:
        super().check_topics()
        if self._stop.topic in [i.topic for i in self.inputs] + [o.topic for o in self._outputs]:
            raise AckermannError(
                f'stop is {self._stop.topic}, which is taken; give it its own name'
            )

    def review(self, seconds: float) -> bool:
        if self._stop.fault:
            self.report('stop', self._stop.fault)
        return self._commander.status in ('driving', 'saturated')

    def health(self) -> Health:
        status, limiter = self._commander.status, self._commander.limiter
        values: dict[str, object] = {
            'status': status,
            'speed': limiter.speed,
            'steering': limiter.steering,
        }
        if self.time.stalled:
            return ERROR, 'stale clock: use_sim_time is true, but /clock does not advance', values
        if self._stop.waiting and status != 'stopped':
            return WARN, 'waiting: stop has a latching publisher that is yet to be heard', values
        unheard = f'; nobody hears {", ".join(self.unheard)}' if self.unheard else ''
        if status in ('waiting', 'timeout'):
            reasons = ', and '.join(source.state for source in self._sources)
            level = ERROR if any(source.fault for source in self._sources) else OK
            return max(level, WARN if unheard else OK), f'{status}: {reasons}{unheard}', values
        if len(self.unheard) == len(self._outputs) and status != 'stopped':
            return ERROR, f'commands reach no motor{unheard}', values
        return OK if status == 'driving' and not unheard else WARN, status + unheard, values

    def finish(self) -> None:
        """Brake on the steady clock, and see that a speed of zero is delivered."""
        commander, period = self._commander, min(1 / self.settings.commands.rate, PERIOD)
        began, now = time.monotonic_ns(), self.time.elapsed()
        try:
            self._wake()
            commander.end(now, 'exiting')
            while commander.limiter.speed:
                self._publish()
                if time.monotonic_ns() - began + period * SECOND >= _LONGEST_BRAKE:
                    break
                time.sleep(period)
                self._wake()
                commander.advance(now + time.monotonic_ns() - began)
        finally:
            commander.limiter.halt()
            # A best-effort subscriber acknowledges nothing, so it gets more than one chance.
            for _ in range(_MOST_KEPT + 1):
                self._publish()
                time.sleep(0.02)
            # Only Ctrl-C shows that someone means to start afresh.
            if set(self.signals) == {signal.SIGINT} or not any(self._stop.latch.memory[:2]):
                self._heartbeat.remove()
            deadline = time.monotonic() + 1
            for output in self._outputs:
                left = Duration(seconds=max(deadline - time.monotonic(), 0))
                output.publisher.wait_for_all_acked(left)

    def _connect(self, type_name: str, topic: str) -> Callable[[bytes], None]:
        # Keeping one has every message acknowledged, which costs CPU. But on Humble a driver can
        # stay behind by all that is kept.
        most = 1 if os.environ.get('ROS_DISTRO') == 'humble' else _MOST_KEPT
        depth = min(max(int(_FRESH * self.settings.commands.rate), 1), most)
        self._outputs.append(self.output(type_name, topic, depth, own=True))
        return self._outputs[-1].send

    def _drive_taker(self, stamped: bool) -> Callable[[bytes], None]:
        read, drive = cdr.numbers_reader('5f', stamped), self._commander.drive

        def take(data: bytes) -> None:
            angle, rate, speed, most, jerk = read(data)
            if self._heeds() and drive(self.time.elapsed(), angle, speed, rate, most, jerk):
                self._answer()

        return take

    def _twist_taker(self, stamped: bool) -> Callable[[bytes], None]:
        read = cdr.numbers_reader('6d', stamped)

        def take(data: bytes) -> None:
            twist = read(data)
            # A fault in any field spoils the command, used or not.
            speed = twist[0] if math.isfinite(sum(twist)) else math.nan
            if self._heeds() and self._commander.twist(self.time.elapsed(), speed, twist[5]):
                self._answer()

        return take

    def _heeds(self) -> bool:
        return self._wake() >= self._deaf_until and self._stop.admits() and not self.time.stalled

    def _answer(self) -> None:
        self._publish()
        self._postpone_tick()
        # Quick commands keep the tick from ever coming.
        if self._awake >= self._pulse_due:
            self._pulse(self._awake)

    def _hear_stop(self, engaged: bool) -> None:
        self._commander.stop(self.time.elapsed(), engaged)
        self._publish()
        self._news = True
        self._beat(self._wake())

    def _wake(self) -> float:
        """Return the time, having dealt with any stall since the last call, and beaten if due."""
        now, before = time.monotonic(), self._awake
        self._awake = now
        if now - before > self._longest_stall:
            # DDS's own threads may have stalled too, so nothing tells how old a queued command is.
            self._deaf_until = now + _DRAINING
            self.report('stall', f'stalled for {now - before:.1f} s; dropped the queued commands')
        if now >= self._beat_due:
            if now - self._beat_due > PATIENCE - PERIOD and self._heartbeat.taken_over():
                self._commander.end(self.time.elapsed(), 'timeout')
                self._commander.limiter.halt()
                self._deaf_until = now + _DRAINING
            self._beat(now)
        return now

    def _beat(self, now: float) -> None:
        limiter, self._beat_due = self._commander.limiter, now + 0.9 * PERIOD
        steering = limiter.steering if limiter.steered else math.nan
        stamp = self.time.stamp()
        if self._news or not self._heartbeat.renew(now, stamp, steering):
            memory = self._stop.latch.memory
            self._heartbeat.write(Beat(now, stamp, steering, memory, self._setup))
            # While the car is stopped, what holds it can change at any time.
            self._news = memory.stood

    def _pulse(self, now: float) -> None:
        """Do what must go on whatever the output rate and the simulated clock do."""
        self._pulse_due = now + _PULSE
        if now >= self._survey_due:
            self._survey_due = now + QUICK_REVIEW
            self._stop.review()
        else:
            self._stop.poll()
        for source in self._sources:
            if source.second:
                source.poll()
        if isinstance(self.time, SimClock):
            self.time.check(self.settings.limits.command_timeout)

    def _end_command(self, reason: str) -> None:
        if self._commander.status != 'waiting':
            self._commander.end(self.time.elapsed(), reason)
            self._publish()

    def _tick(self) -> None:
        if not isinstance(self.time, SimClock):
            self._pulse(self._wake())
        self._commander.advance(self.time.elapsed())
        self._publish()

    def _publish(self) -> None:
        limiter = self._commander.limiter
        self._write(
            self.time.stamp(), limiter.speed, limiter.steering if limiter.steered else None
        )
        if self.signals:
            self.end()

    def _log_limits(self) -> None:
        settings = self.settings
        limits = [
            f'{n} {settings[n]:g} {PARAMETERS[n].unit}' for n in LIMITS if settings[n] != NONE
        ]
        left, right = Response.for_commands(settings).turning_radii()
        self.get_logger().info(
            f'limits: {", ".join(limits)}; tightest turn: {left:.3f} m left, {right:.3f} m right'
        )
