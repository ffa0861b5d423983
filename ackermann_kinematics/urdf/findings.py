"""Turns a robot's axles into parameter values."""

import math
from collections.abc import Mapping
from typing import Any

from ..core import LEFT, RIGHT, AckermannError, Geometry
from ..core.config.groups import JOINTS
from .chassis import Axle, axles
from .description import Description, Joint

_PLACEHOLDER = 1.5
"""No linkage turns two wheels this far, so such a limit was never measured."""

ABSENT = 'absent_'
_WORLD_FRAMES = ('world', 'map', 'odom')


class Findings:
    """`values` are by parameter name, and `notes` say what the description could not tell."""

    def __init__(self, description: Description, given: Mapping[str, Any]) -> None:
        self.values: dict[str, Any] = {}
        self.notes: list[str] = []
        self._description, self._given = description, given
        self._joints: dict[str, Joint] = {}
        base, (rear, front) = self._base()
        layout = 'both' if rear.steers and front.steers else 'rear' if rear.steers else 'front'
        self.values |= {'base_frame': base, 'steered_axle': layout}
        self._measure(rear, front)
        self._name_joints(rear, front)
        self._find_motors(rear, front)
        self._limit_steering(front if front.steers else rear)

    def _base(self) -> tuple[str, tuple[Axle, Axle]]:
        """TF gives a frame one parent, so the odometry must move the root if that will do."""
        description, root = self._description, self._description.root
        if root in _WORLD_FRAMES:
            root = description.child(root)
        base = self._given.get('base_frame', root)
        try:
            return base, axles(description.joints(base), base)
        except AckermannError:
            if (
                'base_frame' in self._given
                or base == 'base_link'
                or 'base_link' not in description.links
            ):
                raise
        self.notes.append(f'base_link has the parent {root}, so TF needs one of the two links cut')
        return 'base_link', axles(description.joints('base_link'), 'base_link')

    def _measure(self, rear: Axle, front: Axle) -> None:
        def width(axle: Axle, pivots: bool = False) -> float:
            left, right = (
                (w.steers.at if pivots and w.steers else w.centre).y
                for w in (axle.wheels[0], axle.wheels[-1])
            )
            return left - right

        steered = front if front.steers else rear
        sizes = {
            'wheelbase': front.x - rear.x,
            'track_width': width(rear),
            'front_track_width': width(front, pivots=True),
            'kingpin_offset': (width(steered) - width(steered, pivots=True)) / 2,
            'base_offset': -rear.x,
        }
        for axle, name in ((rear, 'track_width'), (front, 'front_track_width')):
            if len(axle.wheels) == 1 and not (
                axle is steered and name.startswith('front') == front.steers
            ):
                self._ask(name, f'{axle.wheels[0].joint.name} is the only wheel on its axle')
        for axle, name in ((rear, 'wheel_radius'), (front, 'front_wheel_radius')):
            if radii := [wheel.tyre.radius for wheel in axle.wheels if wheel.tyre]:
                sizes[name] = sum(radii) / len(radii)
            elif axle is rear:
                self._ask(
                    name, f'the wheel on {axle.wheels[0].joint.name} is no cylinder or sphere'
                )
            elif name not in self._given:
                self.notes.append(f'{name} is taken to be wheel_radius')
        self.values |= {name: round(size, 4) + 0.0 for name, size in sizes.items()}

    def _ask(self, name: str, why: str) -> None:
        if name not in self._given:
            raise AckermannError(f'{why}, so measure {name} in metres, and give -p {name}:=VALUE')

    def _name_joints(self, rear: Axle, front: Axle) -> None:
        found: dict[str, Joint | None] = {}
        for end, axle in (('front', front), ('rear', rear)):
            if len(axle.wheels) == 2:
                for side, wheel in zip(('left', 'right'), axle.wheels):
                    found |= {
                        f'{end}_{side}_steering': wheel.steers,
                        f'{end}_{side}_wheel': wheel.rolls,
                    }
            else:
                rolls, steers = axle.wheels[0]
                found |= {'steering': steers} if steers else {}
                found['front_wheel' if axle is front and steers else 'drive'] = rolls
        found['steering'] = found.get('steering') or front.steering or rear.steering
        found['drive'] = found.get('drive') or rear.drive or front.drive
        self._joints = {key: joint for key, joint in found.items() if joint}
        self.values |= {f'joints.{key}': joint.name for key, joint in self._joints.items()}
        # A joint that this robot lacks must not keep a default name that another one has.
        taken = {joint.name for joint in self._joints.values()}
        for key in (key for key in JOINTS if key not in self._joints and f'{key}_joint' in taken):
            self.values[f'joints.{key}'] = f'{ABSENT}{key}'
        backwards = {
            key: (j.axis.z if 'steering' in key else j.axis.y) < 0
            for key, j in self._joints.items()
        }
        for key in (key for key in self._joints if key.endswith('wheel')):
            followed, multiplier = self._joints[key].mimics or ('', 0.0)
            if multiplier and followed == self.values.get('joints.drive'):
                # A motor's shaft may point any way. What counts is how its wheels follow it.
                backwards['drive'] = backwards[key] != (multiplier < 0)
                self.values['drive_ratio'] = 1 / abs(multiplier)
        if names := [self._joints[key].name for key, back in backwards.items() if back]:
            self.values['reversed_joints'] = names

    def _find_motors(self, rear: Axle, front: Axle) -> None:
        """Command what ros2_control can, and never a joint that only mimics another."""
        description, joints = self._description, self._joints
        commands = {key: description.commands.get(j.name, []) for key, j in joints.items()}
        free = [key for key, joint in joints.items() if not joint.mimics]
        steering = [key for key in free if 'steering' in key]
        rolling = [key for key in free if key not in steering]
        controlled = [
            key for key in free if ('position' if key in steering else 'velocity') in commands[key]
        ]
        motors = [key for key in rolling if key in controlled]
        motors = motors or [key for key in rolling if joints[key].name in description.transmitted]
        ends = {key.partition('_')[0] for key in motors}
        if 'drive' in ends:
            ends = ends - {'drive'} | {
                'front' if joints['drive'] in (front.drive, *front.wheels[0]) else 'rear'
            }
        if not ends:
            usual = {'both': 'all', 'rear': 'front', 'front': 'rear'}[self.values['steered_axle']]
            lone = [
                end
                for end, a in (('rear', rear), ('front', front))
                if len(a.wheels) == 1 and a.wheels[0].rolls
            ]
            ends = {lone[0] if lone else usual}
            self.notes.append(
                f'nothing says which wheels have motors, so driven_wheels is {next(iter(ends))}'
            )
        driven = self.values['driven_wheels'] = self._given.get(
            'driven_wheels', ends.pop() if len(ends) == 1 else 'all'
        )

        def preferred(keys: list[str], central: str) -> list[str]:
            keys = [key for key in keys if key in controlled] or keys
            return [key for key in keys if key != central] or keys

        rolling = [
            key for key in rolling if key == 'drive' or driven in ('all', key.partition('_')[0])
        ]
        rolling.sort(key=lambda key: not key.startswith('rear'))
        commanded = preferred(steering, 'steering') + preferred(rolling, 'drive')
        self.values['commanded_joints'] = commanded
        if set(commanded) <= set(controlled):
            self.values['outputs'] = ['ros2_control']
        if any(joint.mimics for key, joint in joints.items() if 'steering' in key):
            self.values['ackermann_factor'] = 0.0

    def _limit_steering(self, axle: Axle) -> None:
        """The tightest of the limits counts. They may be wider for the inner wheel."""
        pivots = [wheel.steers for wheel in axle.wheels if wheel.steers]
        if 'max_wheel_angle' in self._given:
            return
        ranges = [
            sorted(math.copysign(1.0, pivot.axis.z) * limit for limit in pivot.limits)
            for pivot in pivots
            if pivot.limits and pivot.limits[0] < 0 < pivot.limits[1]
        ]
        widest = max((abs(limit) for pair in ranges for limit in pair), default=math.inf)
        if len(ranges) < len(pivots) or (len(pivots) == 2 and widest >= _PLACEHOLDER):
            self.notes.append(
                f'{pivots[0].name} has no real limit: measure max_wheel_angle, or it is 50°'
            )
            return
        self.values['max_wheel_angle'] = min(widest, 1.5708)
        values = self.values | dict(self._given)
        geometry = Geometry(
            **{name: values[name] for name in Geometry.__dataclass_fields__ if name in values}
        )
        for name, way, lock in (
            ('left', 1, geometry.steering_range[1]),
            ('right', -1, geometry.steering_range[0]),
        ):
            turn = way * math.copysign(1.0, geometry.steered.x)
            limits = [pair[turn > 0] for pair in ranges]
            tighter = [
                abs(geometry.steering_from_wheel(limit, side))
                for limit, side in zip(limits, (LEFT, RIGHT))
                if abs(geometry.wheel_angle(lock, side, geometry.steered)) > abs(limit) + 1e-3
            ]
            if tighter:
                self.values[f'max_steering_{name}'] = round(min(tighter), 4)
