"""A complete, checked set of parameter values."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from ..errors import AckermannError
from ..vehicle.geometry import Geometry
from . import groups
from .groups import JOINTS, PARAMETERS
from .mounts import default_commands, mounts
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
        if values['yaw_rate_input.topic'] and 'use_imu' not in self.given:
            values['use_imu'] = True
        self.dimensions = groups.Dimensions.of(values)
        self.limits = groups.Limits.of(values)
        self.commands = groups.Commands.of(values)
        self.joints = groups.JointNames.of(values)
        self.wiring = groups.Wiring.of(values)
        self.sensing = groups.Sensing.of(values)
        self.speed_input = groups.SpeedInput.of(values)
        self.steering_input = groups.SteeringInput.of(values)
        self.distance_input = groups.DistanceInput.of(values)
        self.yaw_rate_input = groups.YawRateInput.of(values)
        self.gear_input = groups.GearInput.of(values)
        self.steering_output = groups.SteeringOutput.of(values)
        self.speed_output = groups.SpeedOutput.of(values)
        self.calibration = groups.Calibration.of(values)
        self.noise = groups.Noise.of(values)
        self.sim = groups.Simulation.of(values)
        self.geometry = Geometry(**{field.name: values[field.name] for field in fields(Geometry)})
        self.odom_frame = self.wiring.frame_prefix + self.wiring.odom_frame
        self.base_frame = self.wiring.frame_prefix + self.wiring.base_frame
        self.mounts = mounts(self.geometry, self.dimensions, self.joints, self.wiring)
        """Each joint that this layout has, by its key."""
        self._check_joints()
        self._check_topics()
        self._check_fields()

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
    def commanded_joints(self) -> tuple[str, ...]:
        """The keys of the joints that get a command."""
        return self.commands.commanded_joints or default_commands(self.mounts, self.wiring)

    @property
    def feedback_is_own_output(self) -> bool:
        """Whether the odometry takes both the speed and the steering from the command node."""
        ours = {'limited_cmd', self.speed_output.topic, self.steering_output.topic} - {''}
        return {self.speed_input.topic, self.steering_input.topic} <= ours

    def joint(self, key: str) -> str:
        """Return the name of the joint with a key such as `rear_left_wheel`."""
        return str(getattr(self.joints, key))

    def _check_joints(self) -> None:
        names = [mount.name for mount in self.mounts.values()]
        for key, mount in self.mounts.items():
            if not mount.name or names.count(mount.name) > 1:
                raise AckermannError(f'joints.{key} needs a name of its own, not {mount.name!r}')
        for key in self.commanded_joints:
            if key not in self.mounts:
                raise AckermannError(
                    f'commanded_joints has {key}, which this layout lacks; '
                    f'it has {", ".join(self.mounts)}'
                )
        if all(self.mounts[key].steers for key in self.commanded_joints):
            raise AckermannError(
                'commanded_joints has no wheel and no drive, so nothing could brake'
            )
        names = [self.joint(key) for key in JOINTS]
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

    def _check_fields(self) -> None:
        inputs = self.speed_input, self.distance_input, self.steering_input, self.yaw_rate_input
        outputs = self.steering_output, self.speed_output
        ends: list[groups.Field | groups.GearInput] = [*inputs, *outputs, self.gear_input]
        for end in ends:
            if bool(end.field) != bool(end.topic):
                has, lacks = ('field', 'topic') if end.field else ('topic', 'field')
                raise AckermannError(
                    f'{end.prefix}{has} is set, so {end.prefix}{lacks} is needed too'
                )
            if isinstance(end, groups.Field) and not end.scale:
                raise AckermannError(f'{end.prefix}scale must not be 0')
        (steering, speed), gear, limits = outputs, self.gear_input, self.limits
        fields = 'fields' in self.commands.outputs
        shared = steering.topic and steering.topic == speed.topic
        for wrong, cause in (
            (
                self.speed_input.topic and self.distance_input.topic,
                'give speed_input or distance_input, not both',
            ),
            (
                gear.topic and not gear.reverse,
                'gear_input.reverse must list the values that mean backwards',
            ),
            (
                fields and not (steering.topic or speed.topic),
                'the output fields needs speed_output.* or steering_output.*',
            ),
            (
                not fields and (steering.topic or speed.topic),
                'speed_output and steering_output need fields in outputs',
            ),
            (
                shared and steering.type != speed.type,
                'two outputs on one topic need the same type',
            ),
            (
                shared and steering.field == speed.field,
                'two outputs on one topic need different fields',
            ),
            (limits.min_speed > limits.max_speed, 'min_speed is above max_speed'),
        ):
            if wrong:
                raise AckermannError(cause)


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
