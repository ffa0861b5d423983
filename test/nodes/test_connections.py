"""Real chassis, with nothing between them and the nodes but a parameter file."""

import math
import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import Imu, JointState, Joy
from std_msgs.msg import Bool, Float64, Float64MultiArray, String, UInt16MultiArray

from ackermann_kinematics.parameter_file import read_settings
from support.cars import CAR, LAYOUTS, REAR, ROOT, STEERING, D, columns
from support.ros import joint_state, pose_of, stamped, twist


def hunter(ros):
    """hunter_msgs is not released, so a stamped message with two numbers stands in."""
    heard, status = (
        ros.listen(Twist, 'limited_cmd_vel'),
        ros.publisher(TwistStamped, 'hunter_status', wait=False),
    )

    def step(now):
        speed, yaw_rate = heard[-1].linear.x, heard[-1].angular.z
        steering = math.atan(0.65 * yaw_rate / speed) if speed else 0.0
        status.publish(stamped(twist(speed, steering, TwistStamped), now))
        return speed, yaw_rate

    return (
        heard,
        step,
        {'speed_input.field': 'twist.linear.x', 'steering_input.field': 'twist.angular.z'},
    )


def limo(ros):
    heard = ros.listen(Twist, 'limited_cmd_vel')
    odom, imu = (
        ros.publisher(Odometry, 'limo/odom', wait=False),
        ros.publisher(Imu, 'imu', wait=False),
    )

    def step(now):
        state, rates = Odometry(), Imu()
        state.twist.twist, rates.angular_velocity = heard[-1], heard[-1].angular
        imu.publish(stamped(rates, now))
        odom.publish(stamped(state, now))
        return heard[-1].linear.x, heard[-1].angular.z

    return heard, step, {}


def carlikebot(ros):
    servo, motor = (
        ros.listen(Float64MultiArray, f'{x}_controller/commands') for x in ('steering', 'wheel')
    )
    joints = ros.publisher(JointState, 'joint_states', wait=False)

    def step(now):
        (angle,), (rate,) = servo[-1].data, motor[-1].data if motor else [0.0]
        names = 'virtual_front_wheel_joint', 'virtual_rear_wheel_joint'
        joints.publish(joint_state(now, names, (angle, math.nan), (math.nan, rate)))
        return 0.05 * rate, 0.05 * rate * math.tan(angle) / 0.325

    return servo, step, {}


@pytest.mark.parametrize('driver', [hunter, limo, carlikebot])
def test_a_ready_file_drives_its_car_round_a_circle(ros, driver):
    file, (heard, step, values) = ROOT / f'config/{driver.__name__}.yaml', driver(ros)
    remaps = [f'/{topic}:={topic}' for topic in ('hunter_status', 'limo/odom', 'imu')]
    for name in ('command', 'odometry'):
        ros.start(name, file=file, remaps=remaps, **values)
    odom, commands, moves = ros.listen(Odometry, 'odom'), ros.publisher(Twist, 'cmd_vel'), []

    def tick():
        commands.publish(twist(0.8, 0.4))
        # The driver's time runs fast, so that a lap takes moments.
        if heard:
            moves.append(step(2e9 + len(moves) / 10))

    ros.until(lambda: odom and odom[-1].twist.twist.angular.z == approx(0.4), tick, 0.005)
    start, count = pose_of(ros.after(odom, 3, tick)[-1]), len(odom)
    ros.until(lambda: len(odom) > count + 157, tick, 0.005)
    offset = read_settings(file)['base_offset']
    centre = complex(*start[:2]) + (2j - offset) * complex(math.cos(start[2]), math.sin(start[2]))
    radii = [abs(complex(*pose_of(message)[:2]) - centre) for message in odom[count:]]
    assert moves[-1] == approx((0.8, 0.4))
    assert radii == approx([math.hypot(2, offset)] * len(radii), abs=0.05)


def test_pulse_widths_share_a_message_and_obey_the_limits_and_stop(ros):
    ros.start('command', file=ROOT / 'config/servo_esc.yaml')
    heard, commands = ros.listen(UInt16MultiArray, 'pulse_widths'), ros.publisher(Twist, 'cmd_vel')
    assert list(ros.after(heard)[0].data) == [1500, 1500]
    ros.until(lambda: list(heard[-1].data) == [1150, 1600], lambda: commands.publish(twist(9, 90)))
    ros.until(
        lambda: list(heard[-1].data) == [1500, 1530], lambda: commands.publish(twist(0.1, 0))
    )
    ros.publisher(Bool, 'stop').publish(Bool(data=True))
    ros.until(lambda: list(heard[-1].data) == [1500, 1500], lambda: commands.publish(twist(1, 0)))


def test_the_vescs_own_topics(ros):
    ros.start('command', file=ROOT / 'config/f1tenth_vesc_direct.yaml')
    motor, servo = (
        ros.listen(Float64, f'commands/{x}') for x in ('motor/speed', 'servo/position')
    )
    commands = ros.publisher(Twist, 'cmd_vel')
    ros.until(
        lambda: servo and motor and motor[-1].data if motor else approx(4614, abs=0.1) == [0.0],
        lambda: commands.publish(twist(1, -9)),
    )
    assert servo[-1].data == approx(0.85, abs=1e-3)
    ros.until(lambda: motor[-1].data if motor else [0.0] == 0)


@pytest.mark.parametrize(
    ('output', 'cause'),
    [
        ({'field': 'speed'}, 'numeric fields are: data'),
        ({'type': 'vendor/msg/X'}, 'not installed'),
        ({'type': 'std_msgs/msg/UInt8', 'zero': 1500}, 'no uint8 can hold'),
    ],
)
def test_an_output_that_cannot_be_written_is_refused(ros, output, cause):
    values = {
        f'speed_output.{key}': x for key, x in ({'topic': 'a', 'field': 'data'} | output).items()
    }
    node = ros.start('command', outputs=['fields'], **values)
    assert node.wait(60) == 1
    assert cause in node.output


def test_ticks_a_gear_and_a_yaw_rate_from_any_messages(ros):
    values = {
        'distance_input.topic': 'status', 'distance_input.field': 'buttons[0]',
        'distance_input.scale': 0.001, 'yaw_rate_input.topic': 'status',
        'yaw_rate_input.field': 'axes[0]', 'gear_input.topic': 'gear', 'gear_input.field': 'data',
        'gear_input.reverse': ['R'],
    }  # fmt: skip
    ros.start('odometry', **values)
    odom, status, gear = (
        ros.listen(Odometry, 'odom'),
        ros.publisher(Joy, 'status'),
        ros.publisher(String, 'gear'),
    )
    steps = iter(range(10**6))

    def step():
        count = next(steps)
        gear.publish(String(data='R'))
        status.publish(stamped(Joy(axes=[0.25], buttons=[20 * count % 4096]), 2e9 + count / 50))

    ros.says('tracking', step)
    ros.until(lambda: odom and odom[-1].twist.twist.linear.x == approx(-1), step)
    assert odom[-1].twist.twist.angular.z == approx(0.25)


@pytest.mark.parametrize('name', ['rear', 'both', 'tricycle'])
def test_each_layout_through_both_nodes_and_the_simulator(ros, name):
    car = CAR | LAYOUTS[name] | {'max_wheel_angle': 1.5708 if name == 'tricycle' else 0.8}
    for node in ('command', 'odometry', 'simulator'):
        ros.start(node, car)
    odom, truth = ros.listen(Odometry, 'odom'), ros.listen(Odometry, 'ground_truth')
    commands, asked = ros.publisher(Twist, 'cmd_vel'), (0 if name == 'tricycle' else 1, 0.5)

    def there(heard):
        return heard and (
            heard[-1].twist.twist.linear.x,
            heard[-1].twist.twist.angular.z,
        ) == approx(asked, abs=0.01)

    ros.until(lambda: there(truth) and there(odom), lambda: commands.publish(twist(*asked)))
    assert odom[-1].twist.twist.linear.y == approx(truth[-1].twist.twist.linear.y, abs=0.01)


def test_joints_with_no_sensor_are_published_and_never_believed(ros):
    ros.start('odometry', publish_joint_states=True)
    heard, odom = ros.listen(JointState, 'joint_states'), ros.listen(Odometry, 'odom')
    joints, steps = ros.publisher(JointState, 'joint_states'), iter(range(10**6))

    def step():
        now = next(steps) / 50
        joints.publish(
            joint_state(2e9 + now, *columns(now, ('steering_joint', 'drive_joint'), steering=D))
        )

    ours = ros.until(lambda: [m for m in heard if STEERING[0] in m.name][20:], step)[-1]
    assert (*ours.position[:2], *ours.velocity[2:4]) == approx(
        (0.531724, 0.410127, 8.5, 11.5), abs=1e-3
    )
    assert tuple(ours.name[:4]) == STEERING + REAR
    values = {x.key: x.value for x in ros.says('tracking', step).values}
    assert (values['steering from'], values['travel from']) == (
        'steering_joint',
        'the position of drive_joint',
    )
    assert odom[-1].twist.twist.angular.z == approx(0.5, abs=1e-3)


def test_stamps_from_a_boot_come_out_on_the_wall_clock_and_a_dead_encoder_is_named(ros):
    ros.start('odometry')
    odom, joints, steps = (
        ros.listen(Odometry, 'odom'),
        ros.publisher(JointState, 'joint_states'),
        iter(range(10**6)),
    )

    def step():
        now = next(steps) / 20
        joints.publish(joint_state(57 + now, REAR, (10 * min(now, 1), 10 * now)))

    ros.says(f'left out the position of {REAR[0]}', step)
    assert odom[-1].header.stamp.sec == approx(time.time(), abs=30)
