"""The true car's steady response, forwards for the odometry and backwards for commands.

With x and u the angle and speed that are sent or reported, and L the geometry's lever:

    δ  = steering_gain · curve(x) + steering_offset
    v  = speed_gain · u · (1 − turn_drag · sin²δ)
    κ₀ = tan δ / (L + understeer_gradient · v|v|)
    κ  = κ₀ / hypot(1, κ₀v² / grip_limit)
"""

import math
from typing import Any

from ..config.groups import STRAIGHT, Calibration
from ..config.settings import Settings
from ..vehicle.geometry import NEARLY_SQUARE, Geometry
from ..vehicle.pose import Number
from .filters import ONE_BY_ONE, along

_LEAST_WIDENING = 0.5
"""This floor keeps an oversteering car finite past its critical speed."""


class Response:
    """`angle`, `speed_gain` and `understeer` take arrays too, given `maths` for them."""

    def __init__(self, geometry: Geometry, terms: Calibration, maths: Any = ONE_BY_ONE) -> None:
        self.geometry, self.terms, self._maths = geometry, terms, maths
        self._curve = terms.steering_curve[::2], terms.steering_curve[1::2]
        self._curved = terms.steering_curve != STRAIGHT
        self.slips = bool(terms.understeer_gradient) or terms.grip_limit < math.inf
        """Whether the curvature depends on the speed."""
        self.speed_margin = self.turn_margin = 0.0
        """The shares by which to stay inside the true limits, since no fit is exact."""

    @classmethod
    def for_commands(cls, settings: Settings) -> 'Response':
        """Return the calibrated car with `correct_commands`, and otherwise the nominal one."""
        corrected = settings.calibration.correct_commands
        response = cls(
            settings.geometry, settings.calibration if corrected else Calibration.default()
        )
        if corrected and {'speed_gain', 'speed_gain_error'} <= settings.given.keys():
            noise = settings.noise
            response.speed_margin = min(2 * noise.speed_gain_error + 0.001, 0.005)
            response.turn_margin = min(2 * noise.steering_gain_error + 0.01, 0.02)
        return response

    def angle(self, sent: Number) -> Number:
        """Return the centre angle that the wheels take."""
        if self._curved:
            sent = self._maths.along(sent, *self._curve)
        return self.terms.steering_gain * sent + self.terms.steering_offset

    def sent(self, angle: float) -> float:
        """Undo `angle`."""
        bent = (angle - self.terms.steering_offset) / self.terms.steering_gain
        return along(bent, *reversed(self._curve)) if self._curved else bent

    def speed_gain(self, angle: Number) -> Number:
        """Return the true speed for each unit that is sent or reported, at the wheels' angle."""
        gain, drag = self.terms.speed_gain, self.terms.turn_drag
        return gain * (1 - drag * self._maths.sin(angle) ** 2) if drag else gain

    def understeer(self, curvature: Number, speed: Number) -> Number:
        """Return the curvature that the car drives, for the one that its wheels set."""
        curvature = curvature / self._widening(speed)
        return curvature / self._maths.hypot(
            1.0, curvature * speed * speed / self.terms.grip_limit
        )

    def curvature(self, sent: float, speed: float) -> float:
        """Return the curvature that the car drives with an angle held."""
        angle = min(max(self.angle(sent), -NEARLY_SQUARE), NEARLY_SQUARE)
        curvature = self.geometry.curvature(angle)
        return float(self.understeer(curvature, speed)) if self.slips else curvature

    def angle_for(self, curvature: float, speed: float) -> float:
        """Return the wheels' angle that gives a curvature. Past the grip, it is a right angle."""
        if not self.slips:
            return self.geometry.steering(curvature)
        used = min(abs(curvature) * speed * speed / self.terms.grip_limit, 1.0)
        lever = self.geometry.lever * self._widening(speed)
        return math.atan2(lever * curvature, math.sqrt(1 - used * used))

    def corner_speed(self, angle: float, lateral: float, direction: float) -> float:
        """Return the size of the speed at which the wheels' angle gives a lateral acceleration."""
        curvature, used = abs(self.geometry.curvature(angle)), lateral / self.terms.grip_limit
        if not curvature or not used < 1:
            return math.inf
        lateral /= math.sqrt(1 - used * used)
        gradient = math.copysign(1.0, direction) * self.terms.understeer_gradient
        left = min(
            curvature - lateral * gradient / self.geometry.lever, curvature / _LEAST_WIDENING
        )
        return math.sqrt(lateral / left) if left > 0 else math.inf

    @property
    def steepest(self) -> float:
        """The most that the wheels turn for each radian that is sent."""
        xs, ys = self._curve
        slopes = ((b - a) / (q - p) for p, q, a, b in zip(xs, xs[1:], ys, ys[1:]))
        return self.terms.steering_gain * max(slopes)

    @property
    def locks(self) -> tuple[float, float]:
        """The angles that may be sent: neither they nor the true ones pass the steering limits."""
        right, left = self.geometry.steering_range
        play = self.terms.steering_backlash / 2
        inside = 1 - self.turn_margin
        low = min(max(self.sent(right * inside) - play, right), left)
        return low, max(min(self.sent(left * inside) + play, left), low)

    def turning_radii(self, speed: float = 0.0, lateral: float = math.inf) -> tuple[float, float]:
        """Return the tightest left and right turns at a speed, or as fast as `lateral` allows."""
        radii, play = [], self.terms.steering_backlash / 2
        for lock, side in zip(reversed(self.locks), (1, -1)):
            sent = lock - side * play
            fastest = min(speed, self.corner_speed(self.angle(sent), lateral, 1.0))
            curvature = side * self.curvature(sent, fastest if fastest < math.inf else 0.0)
            radii.append(1 / curvature if curvature > 0 else math.inf)
        return radii[0], radii[1]

    def _widening(self, speed: Number) -> Number:
        gradient = self.terms.understeer_gradient / self.geometry.lever
        return self._maths.maximum(1 + gradient * speed * abs(speed), _LEAST_WIDENING)
