import math

import numpy as np
import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped, TwistStamped
from nav_msgs.msg import Odometry, Path
from pytest import approx
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState, Joy
from std_msgs.msg import Float64
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer
from visualization_msgs.msg import MarkerArray

from support import logs as real
from support.cars import ARC_END, NAMES, REFERENCE, REFERENCE_ROWS, ROOT, SECOND, D, columns
from support.ros import (
    BEST_EFFORT,
    LATCHED,
    RELIABLE,
    clock,
    joint_state,
    nanoseconds,
    pose_of,
    stamped,
    twist,
)


@pytest.fixture(autouse=True)
def simulation(ros):
    """With a publisher of /clock in sight, the small stamps here are not taken for a boot's."""
    return ros.publisher(Clock, 'clock', wait=False)


class Feed:
    """An odometry node, with everything connected before the test's own samples are sent."""

    def __init__(self, ros, qos=RELIABLE, **values):
        self.ros, self.node = ros, ros.start('odometry', **values)
        self.odom = ros.listen(Odometry, 'odom')
        self.joints = ros.publisher(JointState, 'joint_states', qos)
        ros.says('')

    def send(self, message):
        """A repeat is dropped by the node, and covers for a best-effort loss."""
        self.ros.until(
            lambda: self.odom and nanoseconds(self.odom[-1]) == nanoseconds(message),
            lambda: self.joints.publish(message),
        )
        return self.odom[-1]

    def turn(self, start=100, seconds=2, rate=10, **motion):
        for step in range(seconds * rate + 1):
            last = self.send(joint_state(start + step / rate, *columns(step / rate, **motion)))
        return last


@pytest.mark.parametrize('track', [1, 1.6])
def test_reference_values_and_a_looping_clock(ros, track):
    car = REFERENCE | {'track_width': track}
    feed = Feed(ros, car=car, use_sim_time=True)
    for row in (row for row in REFERENCE_ROWS if row[0] == track):
        last = feed.turn(steering=math.radians(row[1]), speed=row[2], car=car)
        assert (last.twist.twist.angular.z, *pose_of(last)) == approx((row[5], *row[8:]), abs=1e-5)


def test_odom_and_tf_from_best_effort_feedback(ros):
    transforms = ros.listen(TFMessage, 'tf')
    feed = Feed(ros, BEST_EFFORT, base_offset=0.5)
    last = feed.turn(rate=50)
    assert (last.header.frame_id, last.child_frame_id) == ('odom', 'base_link')
    assert (*pose_of(last), last.twist.twist.linear.y) == approx(
        (1.453093, 1.340131, 1, 0.25), abs=1e-5
    )
    for covariance in (last.pose.covariance.reshape(6, 6), last.twist.covariance.reshape(6, 6)):
        assert (covariance == covariance.T).all()
        assert np.linalg.eigvalsh(covariance).min() > 0
    ros.until(lambda: transforms and nanoseconds(transforms[-1].transforms[0]) == 102 * SECOND)
    buffer = Buffer()
    for message in transforms:
        buffer.set_transform(message.transforms[0], 'test')
    found = buffer.lookup_transform(
        'odom', 'base_link', Time.from_msg(last.header.stamp)
    ).transform
    assert (found.translation.x, found.translation.y, found.rotation.z) == approx(
        (*pose_of(last)[:2], last.pose.pose.orientation.z), abs=1e-12
    )


def test_it_says_why_it_is_silent_and_survives_bad_input(ros):
    node = ros.start('odometry')
    odom = ros.listen(Odometry, 'odom')
    ros.says('no publisher on')
    joints = ros.publisher(JointState, 'joint_states')
    ros.says(
        'unknown joints: wheel_a, wheel_b',
        lambda: joints.publish(joint_state(1, ['wheel_a', 'wheel_b'], [0, 0])),
    )
    ros.says('4 names, 1 positions', lambda: joints.publish(joint_state(1, NAMES, [0])))
    assert not odom
    for step in range(21):
        joints.publish(joint_state(100 + step / 10, *columns(step / 10)))
        joints.publish(joint_state(100.05 + step / 10, NAMES, [math.nan] * 4, [math.inf] * 4))
    ros.until(lambda: len(odom) == 21)
    assert pose_of(odom[-1]) == approx(ARC_END, abs=1e-5)
    assert node.poll() is None


def test_set_pose_reset_run_time_terms_and_a_real_clock_going_back(ros):
    feed = Feed(ros, publish_tf=False)
    feed.turn(steering=0)
    assert pose_of(feed.turn(start=50, steering=0)) == approx((4, 0, 0))
    assert ros.node.count_publishers('tf') == 0

    poses = ros.publisher(PoseWithCovarianceStamped, 'ackermann_odometry/set_pose')
    message = PoseWithCovarianceStamped()
    message.pose.pose.position.x = math.nan
    ros.says('not finite', lambda: poses.publish(message))
    message.pose.pose.position.x, message.header.frame_id = 7.0, 'map'
    ros.says("frame 'map'", lambda: poses.publish(message))
    message.header.frame_id = 'odom'
    poses.publish(message)
    times = iter(range(5201, 10**6))

    def stand():
        return pose_of(feed.send(joint_state(next(times) / 100, NAMES, (0, 0, 20, 20), [0] * 4)))

    ros.until(lambda: stand() == (7, 0, 0))
    assert ros.call(Trigger, 'ackermann_odometry/reset', Trigger.Request()).success
    assert ros.set('ackermann_odometry', speed_gain=2).successful
    assert stand() == (0, 0, 0)
    assert pose_of(feed.turn(start=10, steering=0)) == approx((4, 0, 0))


def test_no_sample_is_lost_with_feedback_and_clock_at_1_khz(ros):
    feed = Feed(ros, use_sim_time=True)
    ticks = ros.publisher(Clock, 'clock')
    for step in range(10_001):
        # A lost sample would change the distance, as only speeds are sent and they alternate.
        message = joint_state(1 + step / 1000, ['drive_joint'], (), [20 * (step % 2)])
        ticks.publish(clock(1 + step / 1000))
        feed.joints.publish(message)
        if step % 500 == 0:
            ros.until(
                lambda m=message: feed.odom and nanoseconds(feed.odom[-1]) > nanoseconds(m) - 10**7
            )
    last = feed.send(joint_state(11.1, ['drive_joint'], (), [0]))
    assert pose_of(last) == approx((10, 0, 0), abs=1e-9)


def test_unstamped_feedback_takes_the_simulated_time_of_arrival(ros):
    ros.start('odometry', use_sim_time=True, feedback_timeout=5)
    odom, joints = ros.listen(Odometry, 'odom'), ros.publisher(JointState, 'joint_states')
    ros.says('stale clock')
    ticks = ros.publisher(Clock, 'clock')
    for second in (10, 11, 12):
        ros.until(
            lambda s=second: odom and nanoseconds(odom[-1]) == s * SECOND,
            lambda s=second: (
                ticks.publish(clock(s)),
                joints.publish(joint_state(0, ['drive_joint'], (), [10])),
            ),
        )
    assert pose_of(odom[-1]) == approx((2, 0, 0))


def test_a_vesc_from_parameters_alone(ros):
    # No vesc_msgs is released. This has the same shape: a stamped number in a nested field.
    ros.start(
        'odometry',
        file=ROOT / 'config/f1tenth_vesc.yaml',
        **{'speed_input.field': 'twist.linear.x'},
    )
    odom = ros.listen(Odometry, 'odom')
    core, servo = (
        ros.publisher(TwistStamped, 'sensors/core'),
        ros.publisher(Float64, 'sensors/servo_position_command'),
    )
    times = iter(range(100, 10**6))

    def stand():
        servo.publish(Float64(data=0.5304 - 1.2135 * math.atan(0.33 / 2)))
        core.publish(stamped(twist(0, 0, TwistStamped), next(times) / 50))

    ros.says('tracking', stand)
    for step in range(101):
        core.publish(stamped(twist(4614, 0, TwistStamped), 10**5 + step / 50))
    ros.until(lambda: nanoseconds(odom[-1]) == (10**5 + 2) * SECOND)
    assert pose_of(odom[-1]) == approx(ARC_END, abs=1e-5)


def test_a_wrong_field_lists_the_right_ones(ros):
    ros.start('odometry', **{'speed_input.topic': 'status', 'speed_input.field': 'speed'})
    status = ros.publisher(Joy, 'status')
    message = ros.says(
        'numeric fields', lambda: status.publish(Joy(axes=[1.0], buttons=[0]))
    ).message
    assert 'axes[0], buttons[0]' in message


def test_an_upside_down_gyro_with_slip(ros):
    mount = TransformStamped(child_frame_id='imu_link')
    mount.header.frame_id = 'base_link'
    mount.transform.rotation.x, mount.transform.rotation.w = 1.0, 0.0
    ros.publisher(TFMessage, 'tf_static', LATCHED, wait=False).publish(
        TFMessage(transforms=[mount])
    )
    feed, slip = Feed(ros, use_imu=True, rear_slip_gradient=0.1), ros.listen(Float64, 'slip_angle')
    gyro, imu, steps = ros.publisher(Imu, 'imu'), Imu(), iter(range(10**6))
    imu.header.frame_id, imu.angular_velocity.z = 'imu_link', -0.2

    def step():
        time = next(steps) / 50
        gyro.publish(stamped(imu, 100 + time))
        feed.joints.publish(joint_state(100 + time, *columns(time)))

    ros.says('slip: gyro and steering disagree', step)
    ros.until(lambda: slip and slip[-1].data == approx(0.02), step)
    assert feed.odom[-1].twist.twist.linear.y == approx(-math.tan(0.02), abs=1e-3)
    assert feed.odom[-1].twist.twist.angular.z == approx(0.2, abs=1e-2)


def test_markers_and_a_path_for_rviz(ros):
    feed, steps = Feed(ros), iter(range(10**6))
    markers, paths = (
        ros.listen(MarkerArray, 'ackermann_odometry/markers'),
        ros.listen(Path, 'ackermann_odometry/path'),
    )

    def step():
        time = next(steps) / 50
        feed.joints.publish(joint_state(100 + time, *columns(time, steering=D)))

    ros.until(lambda: markers and paths and len(paths[-1].poses) > 3, step)
    drawn = markers[-1].markers
    assert [m.ns for m in drawn] == ['wheels'] * 4 + ['frame', 'normals', 'arc', 'centre']
    for point in (drawn[-1].pose.position, *drawn[5].points[1::2]):
        assert (point.x, point.y) == approx((0, 2), abs=1e-6)
    for point in (*drawn[6].points, *(pose.pose.position for pose in paths[-1].poses)):
        assert math.hypot(point.x, point.y - 2) == approx(2)


def test_a_real_drive_live_at_two_rates_and_replayed(ros, logs):
    pytest.importorskip('rosbags')
    from ackermann_kinematics.bags.bag import Bag
    from ackermann_kinematics.bags.replay import replay
    from ackermann_kinematics.parameter_file import read_settings

    folder, replayed, tracks = logs / 'race_car_circuit', [], []
    with Bag(folder / 'drive') as bag:
        recorded = [data for _, _, data in bag.messages(['/joint_states'])]
        replay(bag, read_settings(folder / 'vehicle.yaml'), [replayed.append])
    for batch in (10, 90):
        remaps = [f'joint_states:=in{batch}', f'odom:=out{batch}', f'__node:=odometry{batch}']
        ros.start('odometry', file=folder / 'vehicle.yaml', remaps=remaps)
        odom, joints = ros.listen(Odometry, f'out{batch}'), ros.publisher(JointState, f'in{batch}')
        ros.says(f'in{batch} has a publisher')
        for count, data in enumerate(recorded, 1):
            joints.publish(data)
            if count % batch == 0 or count == len(recorded):
                stamp = replayed[count - 1].stamp
                ros.until(lambda s=stamp, odom=odom: odom and nanoseconds(odom[-1]) == s)
        tracks.append([(nanoseconds(message), *pose_of(message)) for message in odom])
    # Of a burst that overflows a socket, only the last ten poses are sure to be resent.
    assert set(tracks[1]) <= set(tracks[0])
    assert [row[0] for row in tracks[0]] == [estimate.stamp for estimate in replayed]
    assert abs(np.array(tracks[0])[:, 1:] - [estimate[1:4] for estimate in replayed]).max() < 1e-9
    assert real.score(real.load('race_car_circuit'), *zip(*tracks[0])) <= 8.2
