"""A complete, checked set of parameter values."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from ..errors import AckermannError
from ..vehicle.geometry import Geometry
from . import groups
from .groups import FRONT_WHEELS, JOINTS, PARAMETERS, REAR_WHEELS
from .names import is_foreign, nearest, refuse_misspelling
from .parameter import convert


class Settings(Mapping[str, Any]):
    """Every parameter's value. Raises AckermannError for a missing or wrong one.

    Code reads the typed groups, such as `limits.max_speed`. Files and ROS go by name, as in a
    dictionary. `foreign` lists the given names that resemble none of ours.
    """

    def __init__(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        given = {**(values or {}), **more}
        self.foreign = list(filter(is_foreign, given))
        for name in self.foreign:
            refuse_misspelling(name, given)
        self.given = {
            name: convert(PARAMETERS[name], value)
            for name, value in given.items()
            if name in PARAMETERS and value is not None
        }
        """The values that are not left to their defaults."""
        self._values = values = _with_defaults(self.given)
        self.dimensions = groups.Dimensions.of(values)
        self.limits = groups.Limits.of(values)
        self.commands = groups.Commands.of(values)
        self.joints = groups.JointNames.of(values)
        self.wiring = groups.Wiring.of(values)
        self.sensing = groups.Sensing.of(values)
        self.speed_input = groups.SpeedInput.of(values)
        self.steering_input = groups.SteeringInput.of(values)
        self.calibration = groups.Calibration.of(values)
        self.noise = groups.Noise.of(values)
        self.sim = groups.Simulation.of(values)
        self.geometry = Geometry(**{field.name: values[field.name] for field in fields(Geometry)})
        self.odom_frame = self.wiring.frame_prefix + self.wiring.odom_frame
        self.base_frame = self.wiring.frame_prefix + self.wiring.base_frame
        self._check_joints()
        self._check_topics()

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def changed(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> 'Settings':
        """Return a copy with some values replaced, checked as a whole."""
        return Settings({**self.given, **(values or {}), **more})

    @property
    def driven_wheels(self) -> tuple[str, ...]:
        """The keys of the wheels that get a speed: rear before front, and left before right."""
        choices = {'rear': REAR_WHEELS, 'front': FRONT_WHEELS, 'all': REAR_WHEELS + FRONT_WHEELS}
        return choices[self.commands.driven_wheels]

    def joint(self, key: str) -> str:
        """Return the name of the joint with a key such as `rear_left_wheel`."""
        return str(getattr(self.joints, key))

    def joint_scale(self, key: str) -> float:
        """Return what one radian of a joint is worth: metres forward, or radians to the left."""
        sign = -1.0 if self.joint(key) in self.wiring.reversed_joints else 1.0
        if key.endswith('steering'):
            return sign
        sizes = self.dimensions
        radius = sizes.front_wheel_radius if key.startswith('front') else sizes.wheel_radius
        return sign * radius / (self.wiring.drive_ratio if key == 'drive' else 1.0)

    def _check_joints(self) -> None:
        names = [self.joint(key) for key in JOINTS]
        for key, name in zip(JOINTS, names):
            if not name or names.count(name) > 1:
                raise AckermannError(f'joints.{key} needs a name of its own, not {name!r}')
        for name in self.wiring.reversed_joints:
            if name not in names:
                raise AckermannError(
                    f'reversed_joints names {name!r}, which is none of joints.*; '
                    f'did you mean {nearest(name, names)!r}?'
                )

    def _check_topics(self) -> None:
        outputs = self.commands.outputs
        if not outputs:
            raise AckermannError(f'outputs is empty; choose from {PARAMETERS["outputs"].allowed}')
        if {'twist', 'twist_stamped'} <= set(outputs):
            raise AckermannError('outputs has twist and twist_stamped, which share a topic')
        for name, frame in (('odom_frame', self.odom_frame), ('base_frame', self.base_frame)):
            if not self[name] or frame.startswith('/'):
                raise AckermannError(f'{name} is {frame!r}; TF needs a name with no leading slash')
        if self.odom_frame == self.base_frame:
            raise AckermannError('odom_frame and base_frame must differ')
        for source in (self.speed_input, self.steering_input):
            if bool(source.field) != bool(source.topic):
                has, lacks = ('field', 'topic') if source.field else ('topic', 'field')
                raise AckermannError(
                    f'{source.prefix}{has} is set, so {source.prefix}{lacks} is needed too'
                )
            if not source.scale:
                raise AckermannError(f'{source.prefix}scale must not be 0')


def _with_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, p in PARAMETERS.items():
        values[name] = given.get(name, values[p.follows] * p.share if p.follows else p.default)
        if values[name] is None:
            raise AckermannError(
                f'{name} is required ({p.description.lower()}, in {p.unit}): '
                f"set it under '/**: ros__parameters:' in the parameter file, "
                f'or with -p {name}:=VALUE'
            )
    return values
