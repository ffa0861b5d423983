"""Decides which command drives the car, and brakes when none may."""

import math

from ..config.settings import Settings
from ..errors import Report, ignore
from ..units import SECOND
from .limiter import Limiter

STANDSTILL = 1e-3
"""Below this speed in m/s, a Twist holds no usable curvature."""

_NEVER = -(2**80)


class Commander:
    """The watchdog and the choice of source, in front of a `limiter`.

    `now` is nanoseconds on any clock that never goes back. `status` is one of waiting, driving,
    saturated, infeasible, timeout, overridden, stopped, or the reason given to `end`.
    """

    def __init__(self, settings: Settings, report: Report = ignore) -> None:
        self.limiter = Limiter(settings)
        self.status = 'waiting'
        self.stopped = False
        self._report = report
        self._now: int | None = None
        self._commanded: int | None = None
        self._last_drive = self._last_twist = _NEVER
        self._twist_moves = self._twist_blocked = False
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Take new limits and corrections."""
        self.limiter.configure(settings)
        self._timeout = round(settings.limits.command_timeout * SECOND)

    def drive(
        self,
        now: int,
        steering: float,
        speed: float,
        steering_rate: float = 0.0,
        acceleration: float = 0.0,
        jerk: float = 0.0,
    ) -> bool:
        """Take an AckermannDrive's values, and return whether the car follows them."""
        if not math.isfinite(steering + speed + steering_rate + acceleration + jerk):
            return self._drop()
        self._last_drive = now
        self._twist_blocked = self._twist_moves
        if not self._accept(now):
            return False
        limit = self.limiter.aim(speed, steering, steering_rate, acceleration, jerk)
        return self._begin(limit, speed, steering, 'rad')

    def twist(self, now: int, speed: float, yaw_rate: float) -> bool:
        """Take a Twist's linear.x and angular.z, and return whether the car follows them."""
        if not (math.isfinite(speed) and math.isfinite(yaw_rate)):
            return self._drop()
        was_silent = now - self._last_twist >= self._timeout
        self._last_twist = now
        if abs(speed) < STANDSTILL:
            speed = 0.0
        turns = abs(yaw_rate) >= STANDSTILL
        self._twist_moves = moves = bool(speed) or (turns and self.limiter.spins)
        if now - self._last_drive < self._timeout:
            self._twist_blocked = moves
            return False
        if self._twist_blocked and moves and not was_silent:
            self.advance(now)
            self.status = 'stopped' if self.stopped else 'overridden'
            return False
        self._twist_blocked = False
        if not self._accept(now):
            return False
        if moves:
            return self._begin(self.limiter.follow(speed, yaw_rate), speed, yaw_rate, 'rad/s')
        self._begin(self.limiter.aim(0.0, None), 0.0, 0.0, 'rad')
        if turns:
            self.status = 'infeasible'
            self._report(
                'infeasible',
                f'infeasible command: a car cannot spin on the spot ({yaw_rate:g} rad/s asked)',
            )
        return True

    def stop(self, now: int, engaged: bool) -> None:
        """Brake and ignore commands, or accept new ones again."""
        if engaged != self.stopped:
            self.stopped = engaged
            self.end(now, 'waiting')

    def end(self, now: int, reason: str) -> None:
        """End the current command and brake."""
        self.advance(now)
        self._brake(reason)
        self.limiter.step(0.0)

    def advance(self, now: int) -> None:
        """Bring the limiter up to `now`, braking from the moment that the command expired."""
        since = now if self._now is None else self._now
        self._now = now
        if self._commanded is not None and now - self._commanded >= self._timeout:
            expiry = max(self._commanded + self._timeout, since)
            self.limiter.step((expiry - since) / SECOND)
            if self.limiter.speed:
                seconds = self._timeout / SECOND
                self._report('timeout', f'braked: no command came for {seconds:g} s')
            self._brake('timeout')
            since = expiry
        self.limiter.step((now - since) / SECOND if now > since else 0.0)

    def _accept(self, now: int) -> bool:
        if not self.stopped:
            self.advance(now)
            self._commanded = now
        return not self.stopped

    def _begin(self, limit: str, speed: float, turn: float, unit: str) -> bool:
        self.limiter.step(0.0)
        self.status = 'saturated' if limit else 'driving'
        if limit:
            asked = f'{speed:g} m/s and {turn:g} {unit}'
            self._report('saturated', f'command saturated at {limit}: {asked} asked')
        return True

    def _brake(self, reason: str) -> None:
        self._commanded = None
        self.status = 'stopped' if self.stopped else reason
        self.limiter.brake()

    def _drop(self) -> bool:
        self._report('non-finite', 'dropped a command with a non-finite value (NaN or infinity)')
        return False
