import os

import pytest
from ament_index_python import get_packages_with_prefixes
from geometry_msgs.msg import TransformStamped
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from tf2_msgs.msg import TFMessage

from support.cars import REFERENCE_FILE
from support.ros import LATCHED, executable

INSTALLED = 'nav2_bringup' in get_packages_with_prefixes()


@pytest.mark.skipif(not INSTALLED, reason='Nav2 is not installed')
@pytest.mark.parametrize('controller', ['mppi', 'rpp'])
def test_nav2_becomes_active_with_our_files(ros, ackermann, controller):
    words = '--distro', os.environ['ROS_DISTRO'], '--controller', controller
    ackermann('nav2', '--params', REFERENCE_FILE, *words, '-o', 'nav2')
    ros.launch('bringup', params_file=REFERENCE_FILE)
    ros.run(executable('simulator_node'), '--ros-args', '--params-file', REFERENCE_FILE)
    link = TransformStamped(child_frame_id='odom')
    link.header.frame_id = 'map'
    ros.publisher(TFMessage, '/tf_static', LATCHED, wait=False).publish(
        TFMessage(transforms=[link])
    )
    file = f'params_file:={ros.folder / "nav2/nav2_params.yaml"}'
    ros.run('ros2', 'launch', 'nav2_bringup', 'navigation_launch.py', file, 'use_sim_time:=false')

    def active(server):
        state = ros.call(GetState, f'/{server}/get_state', GetState.Request()).current_state
        return state.id == State.PRIMARY_STATE_ACTIVE

    servers = 'controller_server', 'planner_server', 'behavior_server', 'bt_navigator'
    assert ros.until(lambda: all(map(active, servers)), period=1.0, patience=180)
