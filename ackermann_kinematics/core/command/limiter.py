"""Moves speed and steering towards a target without leaving the vehicle's limits."""

import math

from ..config.settings import Settings
from ..model.response import Response
from ..units import FASTEST
from ..vehicle.geometry import ANGLE_TOLERANCE
from .ramp import Ramp

_USUAL_STEERING_RATE = 2.0
"""In rad/s, for `wait_for_steering` on a car that states none."""

_NEAR, _FAR = 0.05, 0.35
"""Radians from its target at which a wait for the steering slows the car, and stops it."""

_NO_RATES = (math.inf,) * 4
_FADE = 2.0
_LEAST_COSINE = 0.05
_REVERSAL = 0.25
"""The share of the backlash by which a target must move back before the slack is taken up."""


_Request = tuple[float, float | None, float | None, tuple[float, ...]]
"""Of the true car: a speed, an angle or else a curvature to hold at any speed, and any rates."""


class Limiter:
    """The `speed` in m/s and `steering` in radians that may be sent to the car now.

    Targets and limits are the true car's, which differs from what is sent if `correct_commands`
    is on. Where limits conflict, those on speed, angle and lateral acceleration outrank those on
    rates. On a tricycle that `spins`, the limits on speed are those of its driven wheel.
    """

    def __init__(self, settings: Settings) -> None:
        self.steering = 0.0
        self.steered = False
        """Whether a steering angle has ever been asked for."""
        self._ramp = Ramp()
        self._ceiling = self._play = self._lean = self._leaned_at = 0.0
        self._request: _Request | None = None
        self._fade = 0.0, 0.0, 0.0
        """How much is left of a change of terms, and what it made of the speed and the angle."""
        self._curvature: float | None = None
        self._response = Response.for_commands(settings)
        self.configure(settings)

    @property
    def speed(self) -> float:
        """At the middle of the pivot line."""
        speed = self._ramp.speed / self._speed_gain()
        return speed * math.cos(self.steering) if self.spins else speed

    def configure(self, settings: Settings) -> None:
        """Take new limits and corrections, which also apply to the current target."""
        gain, angle = (
            self._speed_gain(),
            self._response.angle(self.steering - self._lean * self._play),
        )
        before, self._response = (
            self._response.terms,
            (response := Response.for_commands(settings)),
        )
        self._limits = limits = settings.limits
        geometry, driven = settings.geometry, settings.wiring.driven_wheels
        square = min(geometry.steering_range[1], -geometry.steering_range[0]) == math.pi / 2
        self.spins = square and driven in (geometry.steered_axle, 'all')
        """Whether it can turn on the spot."""
        self._play = response.terms.steering_backlash / 2
        if response.terms != before and self._ramp.speed:
            # What is sent stays as it is at first, and then fades to what the new terms ask.
            ratio = self._speed_gain() / gain
            self._ramp.speed *= ratio
            shift = self.steering - self._lean * self._play - response.sent(angle)
            self._fade = (
                1.0,
                (1 + self._fade[0] * self._fade[1]) * ratio - 1,
                shift + self._fade[0] * self._fade[2],
            )
        self._right_lock, self._left_lock = response.locks
        if geometry.tricycle and driven not in (geometry.steered_axle, 'all'):
            # Other wheels drive it, and must not be asked to roll against each other.
            widest = math.atan2(2 * geometry.lever, geometry.track_width + geometry.front_track)
            self._right_lock, self._left_lock = (
                max(self._right_lock, -widest),
                min(self._left_lock, widest),
            )
        inside = 1 - response.speed_margin
        forward = min(limits.max_speed * inside, FASTEST)
        self._ramp.range = -min(limits.max_reverse_speed * inside, forward), forward
        self._lateral = limits.max_lateral_acceleration * inside**2 * (1 - response.turn_margin)
        self._steepest = max(response.steepest, 1.0)
        steering_rate = limits.max_steering_rate
        if limits.wait_for_steering and steering_rate == math.inf:
            steering_rate = _USUAL_STEERING_RATE
        self._own_rates = (
            steering_rate,
            limits.max_acceleration,
            limits.max_deceleration,
            limits.max_jerk,
        )
        self.steering = min(max(self.steering, self._right_lock), self._left_lock)
        if self._request:
            self._aim(self._request)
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
        if self.spins:
            angle = self._response.angle(self.steering) if steering is None else steering
            speed /= max(math.cos(min(abs(angle), math.pi / 2)), _LEAST_COSINE)
        if steering_rate or acceleration or jerk:
            rates = steering_rate, acceleration, acceleration, jerk
            return self._aim((speed, steering, None, rates))
        return self._aim((speed, steering, None, ()))

    def follow(self, speed: float, yaw_rate: float) -> str:
        """Aim at a curve, as `aim` does. The speed may be 0 only if the car `spins`."""
        if not self.spins:
            return self._aim((speed, None, yaw_rate / speed, ()))
        across = yaw_rate * self._response.geometry.lever
        way = math.copysign(1.0, speed) if speed else 1.0
        if not speed and abs(self.steering) > 1 and self._ramp.range[0]:
            # Rolling backwards is quicker than swinging the wheel half round.
            way = math.copysign(1.0, self.steering * across)
        angle = math.atan2(way * across, abs(speed))
        return self._aim((way * math.hypot(speed, across), angle, None, ()))

    def brake(self) -> None:
        """Hold the steering and slow at max_deceleration, whatever was asked before."""
        self._request = self._curvature = None
        self._waits = self._unhindered = False
        self._target_speed, self._target_steering = 0.0, self.steering
        self._steering_rate = self._own_rates[0] / self._steepest
        self._ramp.rates = *self._own_rates[1:3], math.inf
        self._ramp.acceleration = 0.0

    def halt(self) -> None:
        """Stop with no ramp."""
        self.brake()
        self._ramp.speed = 0.0

    def step(self, duration: float) -> None:
        """Let `duration` seconds pass. With 0, whatever has no rate limit reaches its target."""
        if self._fade[0]:
            self._fade = max(self._fade[0] - duration / _FADE, 0.0), self._fade[1], self._fade[2]
            if self._request:
                self._aim(self._request)
        ramp, speed, steering = self._ramp, self._target_speed, self._target_steering
        if speed == ramp.speed and steering == self.steering and not ramp.acceleration:
            return
        if self._unhindered:
            ramp.speed, ramp.acceleration, self.steering = speed, 0.0, steering
            return
        if self._curvature is not None and ramp.rates[0] < math.inf:
            # Understeer asks for another angle at each speed on the way.
            steering = self._within_locks(
                self._sent(self._response.angle_for(self._curvature, ramp.speed))
            )
        wanted = steering
        if self._steering_rate < math.inf:
            reach = self._steering_rate * duration
            steering = min(max(steering, self.steering - reach), self.steering + reach)
        if self._waits:
            near, far = (_NEAR, _FAR) if abs(wanted) < 1.5 else (0.0, 1e-9)
            speed *= min(max((far - abs(wanted - steering)) / (far - near), 0.0), 1.0)
        ceiling = self._ceiling
        if self._lateral < math.inf:
            # Leaving a turn, the speed waits for the steering.
            corner_speed = self._corner_speed(steering, speed or ramp.speed)
            speed = math.copysign(min(abs(speed), corner_speed), speed)
            ceiling = min(ceiling, corner_speed)
        if speed * ramp.speed < 0:
            duration = ramp.approach(0.0, duration, ceiling)
            if not ramp.speed:
                self._ceiling = abs(self._target_speed)
                ceiling = min(ceiling, self._ceiling)
        if speed * ramp.speed >= 0:
            ramp.approach(speed, duration, ceiling)
        if self._lateral < math.inf and not self.spins and ramp.speed * ramp.speed:
            # Entering one, the steering waits for the speed.
            response, play = self._response, self._play
            widest = response.angle_for(
                min(self._lateral / (ramp.speed * ramp.speed), 1e12), ramp.speed
            )
            low, high = response.sent(-widest) - play, response.sent(widest) + play
            steering = self._within_locks(min(max(steering, low), high))
        self.steering = steering

    def _aim(self, request: _Request) -> str:
        self._request, limit = request, ''
        speed, angle, curvature, rates = request
        speed *= 1 + self._fade[0] * self._fade[1]
        ramp, least = self._ramp, self._limits.min_speed
        if abs(speed) < least:
            speed = math.copysign(least, speed) if abs(speed) >= least / 10 else 0.0
        reverse, forward = ramp.range
        if not reverse <= speed <= forward:
            allowed = forward if speed > 0 else reverse
            if abs(speed - allowed) > 1e-6 * abs(speed):
                limit = 'max_speed' if abs(allowed) == forward else 'max_reverse_speed'
            speed = allowed
        self._curvature = None
        if curvature is not None:
            # The angle for a curve depends on the speed at which it may be taken.
            fastest = math.sqrt(self._lateral / abs(curvature)) if curvature else math.inf
            angle = self._response.angle_for(
                curvature, math.copysign(min(abs(speed), fastest), speed)
            )
            self._curvature = curvature if self._response.slips else None
        steering = self.steering
        if angle is not None:
            self.steered, steering = True, self._sent(angle)
            if not self._right_lock <= steering <= self._left_lock:
                if abs(steering - (allowed := self._within_locks(steering))) > ANGLE_TOLERANCE:
                    limit = 'the steering limit'
                steering = allowed
        if self._lateral < math.inf and abs(speed) > (
            allowed := self._corner_speed(steering, speed)
        ):
            speed, limit = math.copysign(allowed, speed), 'max_lateral_acceleration'

        self._target_speed, self._target_steering = speed, steering
        self._waits = self._limits.wait_for_steering or (self.spins and abs(steering) >= 1.5)
        own: tuple[float, ...] = self._own_rates
        if rates:
            own = tuple(min(x, max(abs(rate), 1e-9)) if rate else x for x, rate in zip(own, rates))
        self._unhindered = own == _NO_RATES and self._lateral == math.inf
        self._steering_rate, ramp.rates = own[0] / self._steepest, (own[1], own[2], own[3])
        # Limited jerk lets a speed overshoot a lowered target, but never pass an earlier one.
        earlier = self._ceiling if ramp.acceleration * ramp.speed > 0 else abs(ramp.speed)
        self._ceiling = max(abs(speed), earlier)
        return limit

    def _sent(self, angle: float) -> float:
        """Return what to send for a true angle, on the side of the backlash that pushes."""
        sent = self._response.sent(angle) + self._fade[0] * self._fade[2]
        if self._play:
            moved = sent - self._leaned_at
            if moved * self._lean > 0 or abs(moved) > 2 * _REVERSAL * self._play:
                self._lean, self._leaned_at = math.copysign(1.0, moved), sent
            sent += self._lean * self._play
        return sent

    def _speed_gain(self) -> float:
        response = self._response
        if not response.terms.turn_drag:
            return response.terms.speed_gain
        return float(response.speed_gain(response.angle(self.steering - self._lean * self._play)))

    def _within_locks(self, steering: float) -> float:
        return min(max(steering, self._right_lock), self._left_lock)

    def _corner_speed(self, steering: float, direction: float) -> float:
        angle = self._response.angle(steering - self._lean * self._play)
        speed = self._response.corner_speed(angle, self._lateral, direction)
        return speed / max(math.cos(angle), 1e-17) if self.spins else speed
