"""Our direct reading and writing of bytes must agree with a full CDR library."""

import math
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ackermann_kinematics.core import AckermannError, Estimate, Settings
from ackermann_kinematics.wire import cdr, messages
from ackermann_kinematics.wire.feedback import Feedback
from ackermann_kinematics.wire.fields import field_reader
from support.cars import CAR, SECOND, Rig

pytest.importorskip('rosbags')
from ackermann_kinematics.bags.definitions import build, serialize, standard

numbers = st.lists(st.floats(allow_nan=False), max_size=4)
texts = st.text(st.characters(min_codepoint=1, max_codepoint=0x2FFF), max_size=9)


@given(st.lists(st.tuples(texts, st.lists(texts, max_size=4), numbers, numbers, st.booleans())))
def test_joint_states_of_any_shape_and_byte_order(shapes):
    read = cdr.joint_state_reader()
    for frame, names, positions, velocities, little in shapes * 2:
        fields = {'header': messages.header(7, 9, frame), 'name': names, 'position': positions}
        message = build(messages.JOINT_STATE, fields | {'velocity': velocities})
        data = bytes(standard().serialize_cdr(message, messages.JOINT_STATE, little_endian=little))
        assert read(data) == (7 * SECOND + 9, tuple(names), tuple(positions), tuple(velocities))


@given(texts)
def test_numbers_after_a_header_of_any_length(frame):
    top = {'header': messages.header(1, 2, frame)}
    imu = serialize(messages.IMU, top | {'angular_velocity': {'x': 1.0, 'z': 3.0}})
    assert cdr.read_angular_velocity(imu) == (1, 0, 3, 0)
    drive = serialize(messages.DRIVE, top | {'drive': {'steering_angle': 0.5, 'speed': 2.0}})
    assert cdr.numbers_reader('5f', stamped=True)(drive) == (0.5, 0, 2, 0, 0)


@given(st.integers(0, 200), st.binary(max_size=12))
def test_malformed_bytes_never_raise(cut, junk):
    rig = Rig(use_imu=True)
    feedback = Feedback(Settings(CAR), rig.sensors, lambda: SECOND, lambda *_: None)
    whole = messages.joint_state_writer(serialize, ['drive_joint'])(1, 0, 0.0, 0.0)
    for take in (feedback.joint_state, feedback.imu):
        take(whole[:cut] + junk)
        take(whole[:cut] + junk + whole[cut + len(junk) :])
    assert rig.pose.y == 0


def test_odometry_is_written_in_full():
    estimate = Estimate(
        5 * SECOND + 6, 1, 2, 0.5, 3, 4, 5, 0, (11, 12, 13, 14, 15, 16), (21, 22, 23)
    )
    data = messages.odometry_writer(serialize, Settings(CAR, frame_prefix='é/'))(estimate)
    odom = standard().deserialize_cdr(data, messages.ODOMETRY)
    assert (odom.header.frame_id, odom.child_frame_id) == ('é/odom', 'é/base_link')
    assert (odom.header.stamp.sec, odom.header.stamp.nanosec) == (5, 6)
    pose, twist = odom.pose.pose, odom.twist.twist
    assert (pose.position.x, pose.position.y, pose.orientation.z) == approx((1, 2, math.sin(0.25)))
    assert (twist.linear.x, twist.linear.y, twist.angular.z) == (3, 4, 5)
    planar = [0, 1, 5, 6, 7, 11, 30, 31, 35]
    assert list(odom.pose.covariance[planar]) == [11, 12, 13, 12, 14, 15, 13, 15, 16]
    assert list(odom.twist.covariance[planar]) == [21, 0, 0, 0, 22, 0, 0, 0, 23]


def test_fields():
    message = SimpleNamespace(state=SimpleNamespace(speed=3, name='x'), data=[1.5, 2.5])
    assert field_reader('p', 'state.speed')(message) == 3
    assert field_reader('p', 'data[1]')(message) == 2.5
    for wrong in ('state.sped', 'state', 'state.name', 'data[2]'):
        with pytest.raises(AckermannError, match=r'state.speed, data\[0\], data\[1\]'):
            field_reader('p', wrong)(message)


def test_any_joint_name_gives_a_legal_topic():
    assert messages.command_topic('rear_left_wheel_joint') == 'commands/rear_left_wheel_joint'
    assert messages.command_topic('0/Wheel--left') == 'commands/joint_0_Wheel_left'
