"""Reads what the command node sent, from whichever of its outputs a bag holds."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from ..calibration.following import follows
from ..core import Settings
from ..core.units import SECOND
from ..tracks.track import Array, Samples
from ..wire import messages
from ..wire.fields import field_reader
from .bag import Bag, Taker

_ENOUGH = 20_000


class Commands:
    """Give `takers` to `bag.play`, then ask whether the feedback `followed` the commands."""

    def __init__(self, bag: Bag, settings: Settings) -> None:
        self._bag, self._settings, self._geometry = bag, settings, settings.geometry
        self._steering, self._speed, self._last_angle = Samples(), Samples(), 0.0
        self._moving = 0
        mounts = [settings.mounts[key] for key in settings.commanded_joints]
        self._steerer = next(
            (mount for mount in mounts if mount.steers), settings.mounts['steering']
        )
        self._roller = next(mount for mount in mounts if not mount.steers)
        each = (
            self._takers(output) for output in (*settings.commands.outputs, 'joint_state', 'drive')
        )
        self.takers: list[tuple[str, Taker]] = next(filter(None, map(list, each)), [])

    def followed(self, arrivals: Array, speed: Array, steering: Array) -> bool | None:
        """Return whether both readings follow what was sent, or None if the bag does not show."""
        verdicts = []
        for sent, readings, slack in (
            (self._steering, steering, 0.01),
            (self._speed, speed, 0.02 * abs(speed).max()),
        ):
            if len(sent) < 2:
                return None
            _, times, (values,) = sent.longest_run()
            verdicts.append(
                follows(
                    (arrivals - times[0]) / SECOND,
                    readings,
                    (times - times[0]) / SECOND,
                    values,
                    slack,
                )
            )
        # A speed that is held all the way shows nothing, but need not.
        return None if verdicts[0] is None else False not in verdicts

    def _takers(self, output: str) -> Iterator[tuple[str, Taker]]:
        settings, steerer, roller = self._settings, self._steerer, self._roller

        def joint_angle(position: float) -> None:
            self._steer(math.atan(steerer.slope_reader(self._geometry)(position)))

        def joint_rate(rate: float) -> None:
            self._roll(
                rate / (roller.rate(self._geometry.curvature(self._last_angle), 1.0) or math.nan)
            )

        def joints(message: Any) -> None:
            joint_angle(dict(zip(message.name, message.position)).get(steerer.name, math.nan))
            joint_rate(dict(zip(message.name, message.velocity)).get(roller.name, math.nan))

        def drive(message: Any) -> None:
            self._steer(message.drive.steering_angle)
            self._roll(message.drive.speed)

        def twist(message: Any) -> None:
            body = getattr(message, 'twist', message)
            if body.linear.x:
                self._steer(self._geometry.steering(body.angular.z / body.linear.x))
            self._roll(body.linear.x)

        def number(
            path: str, take: Callable[[float], None], zero: float = 0.0, scale: float = 1.0
        ) -> Callable[[Any], None]:
            read = field_reader('a command', path)
            return lambda message: take((read(message) - zero) * scale)

        # The F1TENTH file renames limited_cmd to drive, and Isaac Sim's drops a letter.
        routes: dict[str, list[tuple[str, str, Callable[[Any], None]]]] = {
            'joint_state': [
                (name, messages.JOINT_STATE, joints)
                for name in ('joint_commands', 'joint_command')
            ],
            'drive': [(name, messages.DRIVE, drive) for name in ('limited_cmd', 'drive')],
            'twist': [('limited_cmd_vel', messages.TWIST, twist)],
            'twist_stamped': [('limited_cmd_vel', messages.TWIST_STAMPED, twist)],
            'ros2_control': [
                ('steering_controller/commands', messages.FLOATS, number('data[0]', joint_angle)),
                ('wheel_controller/commands', messages.FLOATS, number('data[0]', joint_rate)),
            ],
            'gazebo': [
                (
                    messages.command_topic(steerer.name),
                    messages.FLOAT,
                    number('data', joint_angle),
                ),
                (messages.command_topic(roller.name), messages.FLOAT, number('data', joint_rate)),
            ],
            'fields': [
                (end.topic, end.type, number(end.field, take, end.zero, end.scale))
                for end, take in (
                    (settings.steering_output, self._steer),
                    (settings.speed_output, self._roll),
                )
                if end.topic
            ],
        }
        heard = []
        for name, kind, take in routes[output]:
            found = [t for t in self._bag.topics_of([kind]) if t.endswith(f'/{name.lstrip("/")}')]
            if len(found) == 1 and take not in heard:
                heard.append(take)
                yield found[0], self._until_enough(self._bag.decoded(found[0], take))

    def _until_enough(self, take: Taker) -> Taker:
        """Decoding is slow, and a few minutes of driving settle the question."""
        return lambda data: take(data) if self._moving < _ENOUGH else None

    def _steer(self, angle: float) -> None:
        if math.isfinite(angle):
            self._last_angle = angle
            self._steering.add(self._bag.arrival, self._bag.arrival, angle)

    def _roll(self, speed: float) -> None:
        if math.isfinite(speed):
            self._moving += speed != 0
            self._speed.add(self._bag.arrival, self._bag.arrival, speed)
