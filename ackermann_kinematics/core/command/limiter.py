"""Moves speed and steering towards a target without leaving the vehicle's limits."""

import math

from ..config.settings import Settings
from ..units import FASTEST
from ..vehicle.geometry import ANGLE_TOLERANCE


class Limiter:
    """The `speed` in m/s and `steering` in radians that the car may be given now.

    Where limits conflict, those on speed, angle and lateral acceleration outrank those on rates.
    """

    def __init__(self, settings: Settings) -> None:
        self.speed = 0.0
        self.steering = 0.0
        self.steered = False
        """Whether a steering angle has ever been asked for."""
        self._acceleration = 0.0
        self._ceiling = 0.0
        self._request: tuple[float, float, float, float, float] | None = None
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Take new limits, which also apply to the current target."""
        self._wheelbase = settings.dimensions.wheelbase
        self._right_lock, self._left_lock = settings.geometry.steering_range
        self._forward = min(settings.limits.max_speed, FASTEST)
        self._reverse = -min(settings.limits.max_reverse_speed, self._forward)
        self._lateral = settings.limits.max_lateral_acceleration
        limits = settings.limits
        self._limits: tuple[float, ...] = (
            limits.max_steering_rate,
            limits.max_acceleration,
            limits.max_deceleration,
            limits.max_jerk,
        )
        self.steering = min(max(self.steering, self._right_lock), self._left_lock)
        if self._request:
            self.aim(*self._request)
        else:
            self.brake()

    def aim(
        self,
        speed: float,
        steering: float | None,
        steering_rate: float = 0.0,
        acceleration: float = 0.0,
        jerk: float = 0.0,
    ) -> str:
        """Set a finite target, and return the name of the limit that cut it short, if any.

        No steering means where it is. The rates can only tighten the vehicle's own; 0 leaves them.
        """
        if steering is None:
            steering = self.steering
        else:
            self.steered = True
        self._request = speed, steering, steering_rate, acceleration, jerk
        limit = ''
        if not self._reverse <= speed <= self._forward:
            allowed = self._forward if speed > 0 else self._reverse
            if abs(speed - allowed) > 1e-6 * abs(speed):
                limit = 'max_speed' if abs(allowed) == self._forward else 'max_reverse_speed'
            speed = allowed
        if not self._right_lock <= steering <= self._left_lock:
            allowed = self._left_lock if steering > 0 else self._right_lock
            if abs(steering - allowed) > ANGLE_TOLERANCE:
                limit = 'the steering limit'
            steering = allowed
        if self._lateral < math.inf and abs(speed) > (allowed := self._corner_speed(steering)):
            speed, limit = math.copysign(allowed, speed), 'max_lateral_acceleration'

        self._target_speed, self._target_steering = speed, steering
        self._rates = self._limits
        if steering_rate or acceleration or jerk:
            asked = (steering_rate, acceleration, acceleration, jerk)
            self._rates = tuple(
                min(own, max(abs(rate), 1e-9)) if rate else own
                for own, rate in zip(self._limits, asked)
            )
        # Limited jerk lets a speed overshoot a lowered target, but never pass an earlier one.
        earlier = self._ceiling if self._acceleration * self.speed > 0 else abs(self.speed)
        self._ceiling = max(abs(speed), earlier)
        return limit

    def brake(self) -> None:
        """Hold the steering and slow at max_deceleration, whatever was asked before."""
        self._request = None
        self._target_speed, self._target_steering = 0.0, self.steering
        self._rates = (*self._limits[:3], math.inf)
        self._acceleration = 0.0

    def halt(self) -> None:
        """Stop with no ramp."""
        self.brake()
        self.speed = 0.0

    def step(self, duration: float) -> None:
        """Let `duration` seconds pass. With 0, whatever has no rate limit reaches its target."""
        speed, steering = self._target_speed, self._target_steering
        if speed == self.speed and steering == self.steering and not self._acceleration:
            return
        if self._rates[0] < math.inf:
            reach = self._rates[0] * duration
            steering = min(max(steering, self.steering - reach), self.steering + reach)
        ceiling = self._ceiling
        if self._lateral < math.inf:
            # Leaving a turn, the speed waits for the steering.
            corner_speed = self._corner_speed(steering)
            speed = math.copysign(min(abs(speed), corner_speed), speed)
            ceiling = min(ceiling, corner_speed)
        if speed * self.speed < 0:
            duration = self._ramp(0.0, duration, ceiling)
            if not self.speed:
                self._ceiling = abs(self._target_speed)
                ceiling = min(ceiling, self._ceiling)
        if speed * self.speed >= 0:
            self._ramp(speed, duration, ceiling)
        if self._lateral < math.inf:
            # Entering one, the steering waits for the speed.
            widest = math.atan2(self._lateral * self._wheelbase, self.speed * self.speed)
            steering = min(max(steering, -widest), widest)
        self.steering = steering

    def _corner_speed(self, steering: float) -> float:
        slope = abs(math.tan(steering))
        return math.sqrt(self._lateral * self._wheelbase / slope) if slope else math.inf

    def _ramp(self, goal: float, duration: float, ceiling: float) -> float:
        """Approach a speed on this side of zero as fast as allowed. Return the time left over."""
        _, speeding_up, slowing, jerk = self._rates
        start = self.speed
        if jerk == math.inf:
            most = speeding_up if abs(goal) > abs(start) else slowing
            needed = abs(goal - start) / most
            if needed <= duration:
                self.speed, self._acceleration = goal, 0.0
                return duration - needed
            self._acceleration = math.copysign(most, goal - start)
            self.speed += self._acceleration * duration
            return 0.0

        # Three phases of constant jerk: reach a peak acceleration, hold it, and ease off.
        side = math.copysign(1.0, start or goal)
        now = side * min(max(side * self._acceleration, -slowing), speeding_up)
        direction = math.copysign(1.0, goal - start - now * abs(now) / (2 * jerk))
        now, gap = direction * now, direction * (goal - start)
        most = speeding_up if direction == side else slowing
        peak = min(most, math.sqrt(max(jerk * gap + now * now / 2, 0.0)))
        peak = max(peak, now)
        hold = (gap - (peak * peak - now * now / 2) / jerk) / peak if peak else 0.0
        for change, length in ((jerk, (peak - now) / jerk), (0.0, hold), (-jerk, peak / jerk)):
            used = min(max(length, 0.0), duration)
            self.speed += direction * (now + change * used / 2) * used
            now += change * used
            duration -= used
            if used < length:
                self._acceleration = direction * now
                break
        else:
            self.speed, self._acceleration = goal, 0.0
        ceiling = min(ceiling, self._forward if side > 0 else -self._reverse)
        allowed = min(max(side * self.speed, 0.0), max(ceiling, abs(start)))
        if allowed != side * self.speed:
            self.speed, self._acceleration = side * allowed, 0.0
        return duration
