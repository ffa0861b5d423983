"""A speed that approaches a goal within limits on acceleration and jerk."""

import math


class Ramp:
    """`rates` are the most acceleration, deceleration and jerk. `speed` stays within `range`."""

    def __init__(self) -> None:
        self.speed = self.acceleration = 0.0
        self.rates = math.inf, math.inf, math.inf
        self.range = -math.inf, math.inf

    def approach(self, goal: float, duration: float, ceiling: float) -> float:
        """Approach a speed on this side of zero as fast as allowed. Return the time left over."""
        speeding_up, slowing, jerk = self.rates
        start = self.speed
        if jerk == math.inf:
            most = speeding_up if abs(goal) > abs(start) else slowing
            needed = abs(goal - start) / most
            if needed <= duration:
                self.speed, self.acceleration = goal, 0.0
                return duration - needed
            self.acceleration = math.copysign(most, goal - start)
            self.speed += self.acceleration * duration
            return 0.0

        # Three phases of constant jerk: reach a peak acceleration, hold it, and ease off.
        side = math.copysign(1.0, start or goal)
        now = side * min(max(side * self.acceleration, -slowing), speeding_up)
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
                self.acceleration = direction * now
                break
        else:
            self.speed, self.acceleration = goal, 0.0
        ceiling = min(ceiling, abs(self.range[side > 0]))
        allowed = min(max(side * self.speed, 0.0), max(ceiling, abs(start)))
        if allowed != side * self.speed:
            self.speed, self.acceleration = side * allowed, 0.0
        return duration
