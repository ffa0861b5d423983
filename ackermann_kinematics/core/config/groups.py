"""Every parameter, declared once, as a typed attribute of its group.

The ROS descriptors, the checks and the reference page all come from these declarations.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any, ClassVar, TypeVar

from ..units import FASTEST
from ..vehicle.geometry import DEFAULT_MAX_WHEEL_ANGLE, LAYOUTS
from .parameter import NONE, Parameter, setting

COMMAND, ODOMETRY, SIMULATOR = 'ackermann_command', 'ackermann_odometry', 'ackermann_simulator'
NODES = (COMMAND, ODOMETRY, SIMULATOR)

STEERING_JOINTS = ('front_left_steering', 'front_right_steering')
REAR_WHEELS = ('rear_left_wheel', 'rear_right_wheel')
FRONT_WHEELS = ('front_left_wheel', 'front_right_wheel')
REAR_STEERING = ('rear_left_steering', 'rear_right_steering')
JOINTS = (
    *STEERING_JOINTS, *REAR_STEERING, 'steering', *REAR_WHEELS, *FRONT_WHEELS, 'front_wheel',
    'drive',
)  # fmt: skip

FAULTS = (
    'encoder_reboots', 'encoder_overflows', 'corrupt_position', 'encoder_dies',
    'positions_freeze', 'velocity_freezes', 'encoder_miscounts', 'speed_drops_out',
    'steering_sticks', 'steering_slips', 'steering_wraps', 'gyro_freezes', 'gyro_dies',
    'gyro_in_degrees', 'gyro_reversed', 'creeps_unseen', 'stray_stamp', 'clock_steps',
    'stamps_repeat', 'stamps_bunch', 'link_drops', 'link_hangs', 'values_repeat',
)  # fmt: skip

STRAIGHT = (0.0, 0.0, 1.0, 1.0)
"""The steering curve that changes nothing."""

G = TypeVar('G', bound='Group')


@dataclass(frozen=True)
class Group:
    """Parameters that belong together: which `nodes` read them, and whether they are `live`."""

    title: ClassVar[str]
    nodes: ClassVar[tuple[str, ...]] = NODES
    live: ClassVar[bool] = False
    prefix: ClassVar[str] = ''

    @classmethod
    @cache
    def parameters(cls) -> dict[str, Parameter]:
        """Return each attribute's declaration."""
        declared = {field.name: field.metadata['parameter'] for field in fields(cls)}
        return {key: replace(p, name=p.name or cls.prefix + key) for key, p in declared.items()}

    @classmethod
    def default(cls: type[G]) -> G:
        """Return the group with every default."""
        return cls(**{key: p.default for key, p in cls.parameters().items()})

    @classmethod
    def of(cls: type[G], values: Mapping[str, Any]) -> G:
        """Return the group's share of some values, which are by parameter name."""
        return cls(**{key: values[p.name] for key, p in cls.parameters().items()})


# fmt: off
@dataclass(frozen=True)
class Dimensions(Group):
    title = 'Dimensions'
    wheelbase: float = setting(None, 'From the rear axle to the front axle', 'm', 0.01, 20)
    track_width: float = setting(None, 'Between the centres of the rear tyres', 'm', 0, 10)
    wheel_radius: float = setting(None, 'Rolling radius of the rear wheels', 'm', 0.002, 2.5)
    front_track_width: float = setting(
        None, 'Between the front steering pivots, or the tyres if they do not steer; 0 is a '
        'tricycle', 'm', 0, 10, follows='track_width')
    front_wheel_radius: float = setting(
        None, 'Rolling radius of the front wheels', 'm', 0.002, 2.5, follows='wheel_radius')
    ackermann_factor: float = setting(
        1.0, '1 is ideal Ackermann, 0 parallel steering, below 0 anti-Ackermann', '', -1, 1.5)
    steered_axle: str = setting('front', 'Which wheels steer', choices=LAYOUTS)
    pivot_offset: float = setting(
        None, 'If both axles steer: how far the turning centre is ahead of the rear one', 'm',
        0, 20, follows='wheelbase', share=0.5)
    kingpin_offset: float = setting(
        0.0, "How far a steered wheel's centre is outboard of its pivot", 'm', -1, 1)
    base_offset: float = setting(0.0, 'How far base_frame is ahead of the rear axle', 'm', -20, 20)


@dataclass(frozen=True)
class Locks(Group):
    title, live = 'Steering limits', True
    max_wheel_angle: float = setting(
        DEFAULT_MAX_WHEEL_ANGLE, 'For every steered wheel; the default is 50°', 'rad', 0.01,
        1.5708)
    max_steering_left: float = setting(
        NONE, 'A tighter limit on the centre angle', 'rad', 0.01, 1.57)
    max_steering_right: float = setting(
        NONE, 'The same to the right, as a positive angle', 'rad', 0.01, 1.57)


@dataclass(frozen=True)
class Limits(Group):
    title, nodes, live = 'Motion limits', (COMMAND,), True
    max_speed: float = setting(NONE, 'In either direction', 'm/s', 0.001, FASTEST)
    max_reverse_speed: float = setting(
        NONE, 'A tighter limit backwards; 0 forbids reversing', 'm/s', 0, FASTEST)
    max_acceleration: float = setting(NONE, 'While speeding up', 'm/s²', 0.001, 1e4)
    max_deceleration: float = setting(NONE, 'While slowing down or braking', 'm/s²', 0.001, 1e4)
    max_jerk: float = setting(
        NONE, 'Rate of change of acceleration; braking ignores it', 'm/s³', 0.001, 1e6)
    max_steering_rate: float = setting(NONE, 'Of the centre angle', 'rad/s', 0.001, 1e4)
    max_lateral_acceleration: float = setting(
        NONE, 'Speed² × curvature; the car slows for a tight turn', 'm/s²', 0.001, 1e4)
    command_timeout: float = setting(
        0.5, 'Brake this long after the last command arrived', 's', 0.01, 60)
    min_speed: float = setting(
        0.0, 'For a motor that stalls: a slower request is raised to this, and one under a tenth '
        'of it stops the car', 'm/s', 0, FASTEST)
    wait_for_steering: bool = setting(
        False, 'Slow down while the steering is far from its target')


@dataclass(frozen=True)
class Commands(Group):
    title, nodes = 'Outputs', (COMMAND,)
    outputs: tuple[str, ...] = setting(
        ('joint_state',), 'Which command topics to publish',
        choices=('joint_state', 'drive', 'twist', 'twist_stamped', 'ros2_control', 'gazebo',
                 'fields'))
    commanded_joints: tuple[str, ...] = setting(
        (), 'Keys of joints.* that get a command; by default each steered and driven wheel',
        choices=JOINTS)
    rate: float = setting(50.0, 'Of the outputs between commands', 'Hz', 1, 1000)


def _joint(key: str, description: str) -> Any:
    return setting(f'{key}_joint', description)


@dataclass(frozen=True)
class JointNames(Group):
    title, prefix = 'Joint names', 'joints.'
    front_left_steering: str = _joint('front_left_steering', 'Steers the front left wheel')
    front_right_steering: str = _joint('front_right_steering', 'Steers the front right wheel')
    rear_left_steering: str = _joint('rear_left_steering', 'Steers the rear left wheel')
    rear_right_steering: str = _joint('rear_right_steering', 'Steers the rear right wheel')
    steering: str = _joint('steering', 'Holds the centre angle, as one servo does')
    rear_left_wheel: str = _joint('rear_left_wheel', 'Rolls the rear left wheel')
    rear_right_wheel: str = _joint('rear_right_wheel', 'Rolls the rear right wheel')
    front_left_wheel: str = _joint('front_left_wheel', 'Rolls the front left wheel')
    front_right_wheel: str = _joint('front_right_wheel', 'Rolls the front right wheel')
    front_wheel: str = _joint('front_wheel', "Rolls a tricycle's one front wheel")
    drive: str = _joint('drive', 'One motor for the driven wheels')


@dataclass(frozen=True)
class Wiring(Group):
    title = 'Drive train and frames'
    reversed_joints: tuple[str, ...] = setting(
        (), 'Names of joints whose axis points the other way')
    driven_wheels: str = setting(
        'rear', 'Which wheels get a speed', choices=('rear', 'front', 'all'))
    drive_ratio: float = setting(
        1.0, 'Turns of the drive joint for one turn of the driven wheels', '', 0.001, 1e4)
    odom_frame: str = setting('odom', 'The fixed frame of odom')
    base_frame: str = setting('base_link', "The car's frame")
    frame_prefix: str = setting('', 'Put before both frames, such as car1/')


@dataclass(frozen=True)
class Sensing(Group):
    title, nodes = 'Odometry', (ODOMETRY,)
    publish_tf: bool = setting(True, 'Broadcast odom_frame to base_frame')
    max_publish_rate: float = setting(
        200.0, 'Of odom; every sample is still integrated', 'Hz', 0.1, 1e5)
    feedback_timeout: float = setting(1.0, 'Feedback older than this is stale', 's', 0.01, 3600)
    use_front_wheels: bool = setting(False, 'Measure travel with the front wheels')
    publish_joint_states: bool = setting(
        False, 'Publish the joints that have no sensor, for robot_state_publisher')
    imu_up_axis: str = setting(
        '', "The IMU's axis that points up; empty reads it from static TF",
        choices=('', '+x', '+y', '+z', '-x', '-y', '-z'))


@dataclass(frozen=True)
class Field(Group):
    """One number in a message of any type."""

    nodes: ClassVar[tuple[str, ...]] = (ODOMETRY,)
    topic: str = setting('', 'The topic')
    field: str = setting('', 'The number in its message, such as state.speed or data[0]')
    scale: float = setting(1.0, 'The quantity in SI units is (value - zero) × scale')
    zero: float = setting(0.0, 'The value that means 0')


class SpeedInput(Field):
    title, prefix = 'Speed from any message, in place of the joints', 'speed_input.'


class SteeringInput(Field):
    title, prefix = 'The centre angle from any message, in place of the joints', 'steering_input.'


class DistanceInput(Field):
    title, prefix = 'Travel from a counter in any message, in place of a speed', 'distance_input.'


class YawRateInput(Field):
    title, prefix = 'A gyro in any message, in place of imu', 'yaw_rate_input.'


@dataclass(frozen=True)
class GearInput(Group):
    title, nodes, prefix = 'The direction of an unsigned speed', (ODOMETRY,), 'gear_input.'
    topic: str = setting('', 'The topic')
    field: str = setting('', 'The gear in its message: a number, a flag or text')
    reverse: tuple[str, ...] = setting((), 'The values that mean backwards', loose=True)


@dataclass(frozen=True)
class FieldOutput(Field):
    nodes = (COMMAND,)
    type: str = setting('std_msgs/msg/Float64', 'The type of its message')


class SteeringOutput(FieldOutput):
    title, prefix = 'The centre angle, for the output `fields`', 'steering_output.'


class SpeedOutput(FieldOutput):
    title, prefix = 'The speed, for the output `fields`', 'speed_output.'


@dataclass(frozen=True)
class Calibration(Group):
    title, nodes, live = 'Calibration', (COMMAND, ODOMETRY), True
    steering_gain: float = setting(
        1.0, 'True angle = gain × the reported angle, after steering_curve, + offset', '', 0.1, 10)
    steering_offset: float = setting(0.0, 'The true angle when 0 is reported', 'rad', -0.5, 0.5)
    steering_curve: tuple[float, ...] = setting(
        STRAIGHT, 'Pairs of a reported angle and what it becomes, both rising. It goes straight '
        'on past its ends', 'rad')
    steering_backlash: float = setting(
        0.0, 'How far the reported angle moves back before the wheels follow', 'rad', 0, 0.5)
    speed_gain: float = setting(1.0, 'True speed ÷ reported speed', '', 0.1, 10)
    turn_drag: float = setting(
        0.0, 'The true speed falls by this × sin² of the steering angle, as with one motor '
        'for both axles', '', -0.9, 0.9)
    speed_delay: float = setting(
        0.0, 'How late the reported speed is; wheelspin makes it negative', 's', -0.3, 0.3)
    steering_delay: float = setting(
        0.0, 'How long the car takes to follow the reported angle', 's', 0, 1)
    understeer_gradient: float = setting(
        0.0, 'Extra steering needed for lateral acceleration', 'rad/(m/s²)', -0.05, 1)
    grip_limit: float = setting(
        NONE, 'The lateral acceleration that more steering tends to', 'm/s²', 0.5, 1000)
    rear_slip_gradient: float = setting(
        0.0, 'Rear slip angle for lateral acceleration', 'rad/(m/s²)', 0, 1)
    rear_slip_progression: float = setting(
        0.0, 'Rear slip angle for its square', 'rad/(m/s²)²', 0, 1)
    rear_slip_delay: float = setting(0.0, 'How long the rear slip angle takes to build', 's', 0, 2)
    use_imu: bool = setting(False, 'Take the yaw rate from the gyro on imu')
    gyro_gain: float = setting(1.0, "True yaw rate ÷ the gyro's", '', 0.5, 2)
    gyro_bias: float = setting(0.0, 'Assumed until the car has stood still', 'rad/s', -0.5, 0.5)
    gyro_weight: float = setting(
        1.0, "The gyro's share of the yaw rate; steering gives the rest", '', 0, 1)
    correct_commands: bool = setting(
        False, 'Undo the calibration in commands, for a car whose feedback follows them')


@dataclass(frozen=True)
class Noise(Group):
    title, nodes, live = 'Uncertainty, as standard deviations', (ODOMETRY,), True
    position_noise: float = setting(0.01, 'Random position error over one metre', 'm/√m', 0, 10)
    heading_noise: float = setting(0.003, 'Random heading error over one metre', 'rad/√m', 0, 10)
    slip_noise: float = setting(
        0.001, 'More of it for lateral acceleration', 'rad/√m/(m/s²)', 0, 10)
    speed_gain_error: float = setting(0.02, 'Lasting error of distance, as a fraction', '', 0, 1)
    steering_gain_error: float = setting(
        0.05, 'Lasting error of turning by steering, as a fraction', '', 0, 1)
    steering_offset_error: float = setting(
        0.01, 'Lasting error of the steering angle', 'rad', 0, 1)
    gyro_gain_error: float = setting(
        0.01, 'Lasting error of turning by gyro, as a fraction', '', 0, 1)
    gyro_bias_error: float = setting(0.002, "Lasting error of the gyro's rate", 'rad/s', 0, 1)


@dataclass(frozen=True)
class Simulation(Group):
    title, nodes, prefix = 'Simulator', (SIMULATOR,), 'sim.'
    tyre_model: str = setting(
        'kinematic', 'How the tyres slip', choices=('kinematic', 'grip', 'pacejka'),
        name='tyre_model')
    rate: float = setting(100.0, 'Of the simulated sensors', 'Hz', 1, 1000)
    top_speed: float = setting(
        25.0, 'grip: where steering authority is lowest', 'm/s', 0.1, FASTEST)
    friction: float = setting(1.0, 'pacejka: the friction coefficient', '', 0.05, 2)
    front_load: float = setting(0.5, "pacejka: the front axle's share of the weight", '', 0.2, 0.8)
    front_peak_slip: float = setting(
        math.radians(9.5), 'pacejka: slip angle of most grip', 'rad', 0.08, 0.5)
    rear_peak_slip: float = setting(
        math.radians(6.5), 'The same at the rear; the larger of the two slides first', 'rad',
        0.08, 0.5)
    slide_threshold: float = setting(
        0.3, 'The slide meter counts slip beyond this', 'rad', 0, 1.57)
    seed: int = setting(0, 'Of the sensor noise', '', 0, 2**31)
    speed_gain: float = setting(1.0, 'Fault: true speed ÷ reported speed', '', 0.1, 10)
    steering_gain: float = setting(1.0, 'Fault: true angle = gain × reported + offset', '', 0.5, 2)
    steering_offset: float = setting(0.0, 'Fault: that offset', 'rad', -0.2, 0.2)
    steering_delay: float = setting(
        0.0, 'Fault: the wheels follow the reported angle this late', 's', 0, 1)
    understeer_gradient: float = setting(
        0.0, 'Fault: understeer, on top of what the tyres give', 'rad/(m/s²)', 0, 1)
    encoder_ticks: int = setting(
        0, 'Fault: ticks in one turn of a wheel; 0 is exact', '', 0, 2**31)
    speed_noise: float = setting(0.0, 'Fault: noise on each speed sample', 'm/s', 0, 10)
    steering_noise: float = setting(0.0, 'Fault: noise on each steering sample', 'rad', 0, 0.2)
    gyro_noise: float = setting(0.0, 'Fault: noise on each gyro sample', 'rad/s', 0, 1)
    gyro_bias: float = setting(0.0, "Fault: the gyro's reading at rest", 'rad/s', -0.5, 0.5)
    fault: str = setting('', 'One fault that sets in during the drive', choices=('', *FAULTS))
    fault_time: float = setting(5.0, 'When it does', 's', 0, 1e6)
# fmt: on


GROUPS: tuple[type[Group], ...] = (
    Dimensions, Locks, Limits, Commands, SteeringOutput, SpeedOutput, JointNames, Wiring, Sensing,
    SpeedInput, DistanceInput, GearInput, SteeringInput, YawRateInput, Calibration, Noise,
    Simulation,
)  # fmt: skip
PARAMETERS = {p.name: p for group in GROUPS for p in group.parameters().values()}
READERS = {p.name: group.nodes for group in GROUPS for p in group.parameters().values()}
"""The nodes that read each parameter."""

FIXED = tuple(p.name for group in GROUPS if not group.live for p in group.parameters().values())
"""The parameters that cannot change while a node runs."""

LIMITS = tuple(
    p.name
    for group in (Locks, Limits)
    for p in group.parameters().values()
    if p.name.startswith(('max_', 'command_'))
)
"""The parameters that keep the car in check, which must never be dropped in silence."""
