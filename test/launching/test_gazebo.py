import math

import pytest
from pytest import approx
from sensor_msgs.msg import JointState

from support import gazebo


@pytest.mark.skipif(bool(gazebo.missing()), reason=gazebo.missing())
def test_a_figure_eight_in_real_gazebo(ros):
    joints = ros.listen(JointState, 'joint_states')
    drift, heading, radii = gazebo.ours(ros)
    assert drift < 0.002
    assert heading < math.radians(0.5)
    assert radii == approx([1, 1], rel=0.005)
    held = dict(zip(joints[-1].name, joints[-1].position))
    assert held['front_right_steering_joint'] == approx(-math.atan(0.33 / 0.875), abs=1e-3)
