"""The one table of parameters. Descriptors, validation and the reference page come from it."""

import math
from dataclasses import dataclass
from typing import Any

from .geometry import DEFAULT_MAX_WHEEL_ANGLE
from .units import FASTEST

NONE = math.inf
"""The value of a limit that is not set."""

COMMAND, ODOMETRY, SIMULATOR = 'ackermann_command', 'ackermann_odometry', 'ackermann_simulator'
NODES = (COMMAND, ODOMETRY, SIMULATOR)

STEERING_JOINTS = ('front_left_steering', 'front_right_steering')
REAR_WHEELS = ('rear_left_wheel', 'rear_right_wheel')
FRONT_WHEELS = ('front_left_wheel', 'front_right_wheel')
JOINTS = (*STEERING_JOINTS, 'steering', *REAR_WHEELS, *FRONT_WHEELS, 'drive')


@dataclass(frozen=True)
class Parameter:
    """One setting. With no default it is required, unless it `follows` another."""

    name: str
    default: Any
    description: str
    unit: str = ''
    low: float = -math.inf
    high: float = math.inf
    choices: tuple[str, ...] = ()
    follows: str = ''

    @property
    def kind(self) -> type:
        """float, int, bool, str, or tuple for a list of names."""
        return float if self.default is None else type(self.default)

    @property
    def allowed(self) -> str:
        """The range or the choices, in words."""
        if self.choices:
            return ', '.join(choice or "''" for choice in self.choices)
        return f'{self.low:g} to {self.high:g}' if math.isfinite(self.low) else ''


@dataclass(frozen=True)
class Group:
    """Parameters that belong together: which nodes read them, and whether they can change."""

    title: str
    nodes: tuple[str, ...]
    live: bool
    parameters: tuple[Parameter, ...]


def _input(name: str, result: str) -> tuple[Parameter, ...]:
    return (
        P(f'{name}_input.topic', '', f'Take the {name} from this topic, not from the joints'),
        P(f'{name}_input.field', '', 'The number in that message, such as state.speed or data[0]'),
        P(f'{name}_input.scale', 1.0, f'{result} = (value - zero) × scale'),
        P(f'{name}_input.zero', 0.0, f'The value that means a {name} of 0'),
    )


P = Parameter
# fmt: off
GROUPS = (
    Group('Dimensions', NODES, False, (
        P('wheelbase', None, 'From the rear axle to the front axle', 'm', 0.01, 20),
        P('track_width', None, 'Between the centres of the rear tyres', 'm', 0.01, 10),
        P('wheel_radius', None, 'Rolling radius of the rear wheels', 'm', 0.002, 2.5),
        P('front_track_width', None, 'Between the steering pivots', 'm', 0.01, 10,
          follows='track_width'),
        P('front_wheel_radius', None, 'Rolling radius of the front wheels', 'm', 0.002, 2.5,
          follows='wheel_radius'),
        P('ackermann_factor', 1.0, '1 is ideal Ackermann, 0 parallel steering, below 0 '
          'anti-Ackermann', '', -1, 1.5),
        P('base_offset', 0.0, 'How far base_frame is ahead of the rear axle', 'm', -20, 20),
    )),
    Group('Steering limits', NODES, True, (
        P('max_wheel_angle', DEFAULT_MAX_WHEEL_ANGLE, 'For either front wheel; the default is 50°',
          'rad', 0.01, 1.57),
        P('max_steering_left', NONE, 'A tighter limit on the centre angle', 'rad', 0.01, 1.57),
        P('max_steering_right', NONE, 'The same to the right, as a positive angle', 'rad',
          0.01, 1.57),
    )),
    Group('Motion limits', (COMMAND,), True, (
        P('max_speed', NONE, 'In either direction', 'm/s', 0.001, FASTEST),
        P('max_reverse_speed', NONE, 'A tighter limit backwards; 0 forbids reversing', 'm/s',
          0, FASTEST),
        P('max_acceleration', NONE, 'While speeding up', 'm/s²', 0.001, 1e4),
        P('max_deceleration', NONE, 'While slowing down or braking', 'm/s²', 0.001, 1e4),
        P('max_jerk', NONE, 'Rate of change of acceleration; braking ignores it', 'm/s³',
          0.001, 1e6),
        P('max_steering_rate', NONE, 'Of the centre angle', 'rad/s', 0.001, 1e4),
        P('max_lateral_acceleration', NONE, 'Speed² × curvature; the car slows for a tight turn',
          'm/s²', 0.001, 1e4),
        P('command_timeout', 0.5, 'Brake this long after the last command arrived', 's', 0.01, 60),
        P('correct_commands', False, 'Undo steering_gain and steering_offset in commands, for a '
          'car whose steering feedback is its own command'),
    )),
    Group('Outputs', (COMMAND,), False, (
        P('outputs', ('joint_state',), 'Which command topics to publish',
          choices=('joint_state', 'drive', 'ros2_control', 'gazebo')),
        P('driven_wheels', 'rear', 'Which wheels get a speed', choices=('rear', 'front', 'all')),
        P('rate', 50.0, 'Of the outputs between commands', 'Hz', 1, 1000),
    )),
    Group('Joints and frames', NODES, False, (
        *(P(f'joints.{key}', f'{key}_joint', "The joint's name in JointState") for key in JOINTS),
        P('reversed_joints', (), 'Names of joints whose axis points the other way'),
        P('drive_ratio', 1.0, 'Turns of the drive joint for one turn of the rear wheels', '',
          0.001, 1e4),
        P('odom_frame', 'odom', 'The fixed frame of odom'),
        P('base_frame', 'base_link', "The car's frame"),
        P('frame_prefix', '', 'Put before both frames, such as car1/'),
    )),
    Group('Odometry', (ODOMETRY,), False, (
        P('publish_tf', True, 'Broadcast odom_frame to base_frame'),
        P('max_publish_rate', 200.0, 'Of odom; every sample is still integrated', 'Hz', 0.1, 1e5),
        P('feedback_timeout', 1.0, 'Feedback older than this is stale', 's', 0.01, 3600),
        P('use_front_wheels', False, 'Measure travel with the front wheels'),
        P('use_imu', False, "Take the yaw rate from the gyro on imu"),
        P('imu_up_axis', '', "The IMU's axis that points up; empty reads it from static TF",
          choices=('', '+x', '+y', '+z', '-x', '-y', '-z')),
        *_input('speed', 'm/s'),
        *_input('steering', 'rad'),
    )),
    Group('Steering calibration', (COMMAND, ODOMETRY), True, (
        P('steering_gain', 1.0, 'True angle = gain × reported angle + offset', '', 0.1, 10),
        P('steering_offset', 0.0, 'The true angle when 0 is reported', 'rad', -0.5, 0.5),
    )),
    Group('Motion calibration', (ODOMETRY,), True, (
        P('speed_gain', 1.0, 'True speed ÷ reported speed', '', 0.1, 10),
        P('speed_delay', 0.0, 'How late the reported speed is; wheelspin makes it negative', 's',
          -0.3, 0.3),
        P('steering_delay', 0.0, 'How long the car takes to follow the reported angle', 's', 0, 1),
        P('understeer_gradient', 0.0, 'Extra steering needed for lateral acceleration',
          'rad/(m/s²)', -0.05, 1),
        P('grip_limit', NONE, 'The lateral acceleration that more steering tends to', 'm/s²',
          0.5, 1000),
        P('rear_slip_gradient', 0.0, 'Rear slip angle for lateral acceleration', 'rad/(m/s²)',
          0, 1),
        P('rear_slip_progression', 0.0, 'Rear slip angle for its square', 'rad/(m/s²)²', 0, 1),
        P('rear_slip_delay', 0.0, 'How long the rear slip angle takes to build', 's', 0, 2),
        P('gyro_gain', 1.0, "True yaw rate ÷ the gyro's", '', 0.5, 2),
        P('gyro_bias', 0.0, 'Assumed until the car has stood still', 'rad/s', -0.5, 0.5),
        P('gyro_weight', 1.0, "The gyro's share of the yaw rate; steering gives the rest", '',
          0, 1),
    )),
    Group('Uncertainty, as standard deviations', (ODOMETRY,), True, (
        P('position_noise', 0.01, 'Random position error over one metre', 'm/√m', 0, 10),
        P('heading_noise', 0.003, 'Random heading error over one metre', 'rad/√m', 0, 10),
        P('slip_noise', 0.001, 'More of it for lateral acceleration', 'rad/√m/(m/s²)', 0, 10),
        P('speed_gain_error', 0.02, 'Lasting error of distance, as a fraction', '', 0, 1),
        P('steering_gain_error', 0.05, 'Lasting error of turning by steering, as a fraction', '',
          0, 1),
        P('steering_offset_error', 0.01, 'Lasting error of the steering angle', 'rad', 0, 1),
        P('gyro_gain_error', 0.01, 'Lasting error of turning by gyro, as a fraction', '', 0, 1),
        P('gyro_bias_error', 0.002, "Lasting error of the gyro's rate", 'rad/s', 0, 1),
    )),
    Group('Simulator', (SIMULATOR,), False, (
        P('tyre_model', 'kinematic', 'How the tyres slip',
          choices=('kinematic', 'grip', 'pacejka')),
        P('sim.rate', 100.0, 'Of the simulated sensors', 'Hz', 1, 1000),
        P('sim.top_speed', 25.0, 'grip: where steering authority is lowest', 'm/s', 0.1, FASTEST),
        P('sim.friction', 1.0, 'pacejka: the friction coefficient', '', 0.05, 2),
        P('sim.front_load', 0.5, "pacejka: the front axle's share of the weight", '', 0.2, 0.8),
        P('sim.front_peak_slip', math.radians(9.5), 'pacejka: slip angle of most grip', 'rad',
          0.08, 0.5),
        P('sim.rear_peak_slip', math.radians(6.5), 'The same at the rear; the larger of the two '
          'slides first', 'rad', 0.08, 0.5),
        P('sim.slide_threshold', 0.3, 'The slide meter counts slip beyond this', 'rad', 0, 1.57),
        P('sim.seed', 0, 'Of the sensor noise', '', 0, 2**31),
        P('sim.speed_gain', 1.0, 'Fault: true speed ÷ reported speed', '', 0.1, 10),
        P('sim.steering_gain', 1.0, 'Fault: true angle = gain × reported + offset', '', 0.5, 2),
        P('sim.steering_offset', 0.0, 'Fault: that offset', 'rad', -0.2, 0.2),
        P('sim.steering_delay', 0.0, 'Fault: the wheels follow the reported angle this late', 's',
          0, 1),
        P('sim.understeer_gradient', 0.0, 'Fault: understeer, on top of what the tyres give',
          'rad/(m/s²)', 0, 1),
        P('sim.encoder_ticks', 0, 'Fault: ticks in one turn of a wheel; 0 is exact', '', 0, 2**31),
        P('sim.speed_noise', 0.0, 'Fault: noise on each speed sample', 'm/s', 0, 10),
        P('sim.steering_noise', 0.0, 'Fault: noise on each steering sample', 'rad', 0, 0.2),
        P('sim.gyro_noise', 0.0, 'Fault: noise on each gyro sample', 'rad/s', 0, 1),
        P('sim.gyro_bias', 0.0, "Fault: the gyro's reading at rest", 'rad/s', -0.5, 0.5),
    )),
)
# fmt: on

PARAMETERS = {parameter.name: parameter for group in GROUPS for parameter in group.parameters}
