"""A simulated car under Nav2's own servers, with the map, laser and localiser that they need."""

import array
import cmath
import math
import re
import time
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
import yaml
from ackermann_msgs.msg import AckermannDriveStamped
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from ament_index_python import get_package_prefix
from geometry_msgs.msg import TransformStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav2_msgs.action import NavigateToPose
from nav2_msgs.srv import ClearEntireCostmap
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as Plan
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from ackermann_kinematics.parameter_file import read_settings
from support.ros import LATCHED, executable, nanoseconds, pose_of

from .courses import CELL, outline

SERVERS = {
    'controller_server': 'nav2_controller',
    'planner_server': 'nav2_planner',
    'behavior_server': 'nav2_behaviors',
    'velocity_smoother': 'nav2_velocity_smoother',
    'bt_navigator': 'nav2_bt_navigator',
}
_BEAMS = np.linspace(-math.pi, math.pi, 360, endpoint=False)
_ACTION = 'navigate_to_pose/_action/'


class Trip(NamedTuple):
    """What the true car did on the way to one goal. `backwards` and `at_lock` are shares."""

    reached: bool
    seconds: float
    recoveries: int
    clearance: float
    fastest: float
    arrival: float
    miss: float
    at_lock: float
    backwards: float
    path_error: float


def _orient(rotation, yaw):
    rotation.z, rotation.w = math.sin(yaw / 2), math.cos(yaw / 2)


class World:
    """With `amcl`, that node localises. Otherwise map to odom is corrected from the truth."""

    def __init__(self, ros, car, controller, faults=None, amcl=False, **launch):
        self._ros, self._amcl, folder = ros, amcl, ros.folder
        file = folder / 'car.yaml'
        values = car | {'outputs': ['joint_state', 'drive']}
        file.write_text(yaml.safe_dump({'/**': {'ros__parameters': values}}))
        self.settings = read_settings(file)
        words = 'nav2', '--params', file, '--controller', controller, '-o', folder / 'nav2'
        assert not ros.run(executable('ackermann'), *words).wait(), ros.processes[-1].output
        made = yaml.safe_load((folder / 'nav2/nav2_params.yaml').read_text())
        costmap = made['local_costmap']['local_costmap']['ros__parameters']
        self.body = outline(yaml.safe_load(costmap['footprint']))
        self._file = folder / 'namespaced.yaml'
        self._file.write_text(yaml.safe_dump({ros.namespace: made}))

        ros.launch('bringup', params_file=file, namespace=ros.namespace, **launch)
        sim = {f'sim.{name}': value for name, value in ({'rate': 50} | (faults or {})).items()}
        ros.start('simulator', file=file, **sim)
        # These are polled, which costs far less than an executor that wakes for each message.
        self._quiet = ros.extra_node('world')
        self._inputs = {
            topic: self._quiet.create_subscription(kind, topic, lambda _: None, depth)
            for kind, topic, depth in (
                (Odometry, 'ground_truth', 3),
                (Odometry, 'odom', 1),
                (AckermannDriveStamped, 'limited_cmd', 1),
                (Plan, 'plan', 1),
            )
        }
        self._map = ros.publisher(OccupancyGrid, 'map', LATCHED, wait=False)
        self._scan = ros.publisher(LaserScan, 'scan', 5, wait=False)
        self._tf = ros.publisher(TFMessage, 'tf', 5, wait=False)
        self._start, self._true, self._course, self._servers = (0.0, 0.0, 0.0), None, None, {}
        self._truths, self._steering, self._plan, self._ticks = {}, 0.0, None, 0
        ros.node.create_timer(0.05, self._tick)
        ros.until(lambda: self._true)

    def enter(self, course):
        """Put the car at the start of a course, and start Nav2 if it is not running."""
        ros = self._ros
        ros.until(lambda: not self._true.twist.twist.linear.x)
        self._start, self._course = pose_of(self._true), course
        corner, cells = course.grid()
        grid = OccupancyGrid(data=array.array('b', cells.tobytes()))
        grid.header.frame_id, grid.info.resolution = 'map', CELL
        grid.info.height, grid.info.width = cells.shape
        grid.info.origin.position.x, grid.info.origin.position.y = corner
        self._map.publish(grid)
        if not self._servers:
            self._start_servers()
        # Until the last correction expires, scans are still put where the car was.
        self._wait(1.5)
        for name in ('local_costmap', 'global_costmap'):
            service = f'{name}/clear_entirely_{name}'
            ros.call(ClearEntireCostmap, service, ClearEntireCostmap.Request())
        self._wait(1.5)

    def drive(self, goal, patience=90):
        """Send a goal, and return the Trip."""
        ros, impl = self._ros, NavigateToPose.Impl
        request = impl.SendGoalService.Request()
        request.goal_id.uuid = np.frombuffer(uuid4().bytes, np.uint8)
        target = request.goal.pose
        target.header.frame_id = 'map'
        target.pose.position.x, target.pose.position.y = map(float, goal[:2])
        _orient(target.pose.orientation, goal[2])
        self.trail, self._plan = [], None
        before, began = self._recoveries(), time.monotonic()
        assert ros.call(impl.SendGoalService, _ACTION + 'send_goal', request).accepted
        result = self._results.call_async(impl.GetResultService.Request(goal_id=request.goal_id))
        ros.until(
            lambda: result.done() or time.monotonic() > began + patience,
            self._note,
            period=0.05,
            patience=2 * patience,
        )
        self._note()
        reached = result.done() and result.result().status == GoalStatus.STATUS_SUCCEEDED
        if not result.done():
            ros.call(CancelGoal, _ACTION + 'cancel_goal', CancelGoal.Request())
        places, yaws, speeds, steering, errors = map(np.array, zip(*self.trail))
        right, left = self.settings.geometry.steering_range
        at_lock = (speeds != 0) & ((steering > left - 1e-4) | (steering < right + 1e-4))
        return Trip(
            reached,
            time.monotonic() - began,
            self._recoveries() - before,
            min(
                self._course.clearance(place + self.body * cmath.rect(1, yaw))
                for place, yaw in zip(places, yaws)
            ),
            speeds.max(),
            abs(speeds[-1]),
            abs(places[-1] - complex(*goal[:2])),
            at_lock.mean(),
            abs(speeds.clip(max=0).sum()) / (abs(speeds).sum() or 1),
            math.sqrt((abs(speeds) * errors**2).sum() / (abs(speeds).sum() or 1)),
        )

    def _start_servers(self):
        ros = self._ros
        servers = ({'amcl': 'nav2_amcl'} if self._amcl else {}) | SERVERS
        for name, package in servers.items():
            remaps = ['/scan:=' + ros.namespace + '/scan', '/odom:=odom']
            remaps += [f'/{x}:={ros.namespace}/{x}' for x in ('tf', 'tf_static', 'map')]
            remaps += ['cmd_vel:=cmd_vel_nav', 'cmd_vel_smoothed:=cmd_vel']
            values = {'set_initial_pose': True} if name == 'amcl' else {}
            arguments = ros.arguments(values | {'bond_heartbeat_period': 0.0}, remaps)
            program = Path(get_package_prefix(package), 'lib', package, name)
            self._servers[name] = ros.run(program, *arguments, '--params-file', self._file)
        for step in (Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE):
            for name, server in self._servers.items():
                client = ros.node.create_client(ChangeState, f'{name}/change_state')
                ros.until(client.service_is_ready)
                self._wait(0.3)
                answer = client.call_async(ChangeState.Request(transition=Transition(id=step)))
                ros.until(answer.done, patience=300)
                assert answer.result().success, server.output
        kind = NavigateToPose.Impl.GetResultService
        self._results = ros.node.create_client(kind, _ACTION + 'get_result')

    def _recoveries(self):
        logs = self._servers['controller_server'].output + self._servers['behavior_server'].output
        return len(re.findall('clear entirely the local|Running (?:backup|wait)', logs))

    def _wait(self, seconds):
        end = time.monotonic() + seconds
        self._ros.until(lambda: time.monotonic() > end)

    def _take(self, topic):
        own = self._inputs[topic]
        while taken := own.handle.take_message(own.msg_type, False):
            yield taken[0]

    def _on_map(self, truth):
        (x, y, yaw), start = pose_of(truth), self._start
        return complex(x - start[0], y - start[1]) * cmath.rect(1, -start[2]), yaw - start[2]

    def _tick(self):
        self._ticks += 1
        odoms = list(self._take('odom')) if self._ticks % 2 else []
        for truth in self._take('ground_truth'):
            self._true = self._truths[nanoseconds(truth)] = truth
        for odom in odoms:
            truth, self._truths = self._truths.get(nanoseconds(odom)), {}
            if truth and self._course:
                self._sense(odom, *self._on_map(truth))

    def _sense(self, odom, place, yaw):
        ranges = self._course.ranges(place, _BEAMS + yaw) + np.random.normal(0, 0.005, len(_BEAMS))
        scan = LaserScan(ranges=array.array('f', ranges), range_max=100.0)
        scan.header.frame_id, scan.header.stamp = 'base_link', odom.header.stamp
        scan.angle_min, scan.angle_max = _BEAMS[0], _BEAMS[-1]
        scan.angle_increment = _BEAMS[1] - _BEAMS[0]
        self._scan.publish(scan)
        if not self._amcl:
            x, y, heading = pose_of(odom)
            shift = place - complex(x, y) * cmath.rect(1, yaw - heading)
            link = TransformStamped(child_frame_id='odom')
            # A localiser dates its correction ahead, so that it holds until the next.
            link.header.frame_id, link.header.stamp.sec = 'map', odom.header.stamp.sec + 1
            link.header.stamp.nanosec = odom.header.stamp.nanosec
            link.transform.translation.x, link.transform.translation.y = shift.real, shift.imag
            _orient(link.transform.rotation, yaw - heading)
            self._tf.publish(TFMessage(transforms=[link]))

    def _note(self):
        for command in self._take('limited_cmd'):
            self._steering = command.drive.steering_angle
        for plan in self._take('plan'):
            points = np.array([complex(p.pose.position.x, p.pose.position.y) for p in plan.poses])
            self._plan = np.r_[points, np.linspace(points[:-1], points[1:], 8).ravel()]
        place, yaw = self._on_map(self._true)
        error = 0.0 if self._plan is None else abs(self._plan - place).min()
        self.trail.append((place, yaw, self._true.twist.twist.linear.x, self._steering, error))
