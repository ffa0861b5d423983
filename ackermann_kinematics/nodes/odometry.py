"""odometry_node: wheel feedback in, odom and TF out."""

import math
from typing import Any

from std_srvs.srv import Trigger
from tf2_ros.transform_broadcaster import TransformBroadcaster

from ..core import Estimate, Odometry, Pose, Settings
from ..core.config.groups import ODOMETRY
from ..core.sensing.timeline import BootClock
from ..core.vehicle.pose import yaw_of
from ..wire import messages
from ..wire.feedback import Feedback
from .base import ERROR, OK, WARN, BaseNode, Health
from .clock import SimClock
from .display import Display
from .feedback_inputs import listen_to_feedback, listen_to_imu
from .serializing import sender, serialize
from .spare_joints import SpareJoints


class OdometryNode(BaseNode):
    """See docs/parameters.md for its topics."""

    def __init__(self) -> None:
        super().__init__(ODOMETRY)
        settings = self.settings
        simulated = isinstance(self.time, SimClock)
        self._odometry = Odometry(
            settings, self._publish, self.report, restart_with_clock=simulated
        )
        self._send_odom = self.output(messages.ODOMETRY, 'odom', own=True).send
        self._slip_angle = self.output(messages.FLOAT, 'slip_angle').publisher
        self._send_tf = (
            sender(TransformBroadcaster(self).pub_tf) if settings.sensing.publish_tf else None
        )
        self._write_odom = messages.odometry_writer(serialize, settings)
        self._write_tf = messages.transform_writer(serialize, settings)
        self._write_float = messages.float_writer(serialize)
        self._display = Display(self, self._odometry)
        self._needs_clock = self._slip_wanted = False
        self._reviewed: int | None = None
        self._idle = 0.0

        self._boot_clock: BootClock | None = None if simulated else BootClock()
        self._clock_topic = self.resolve_topic_name('/clock')
        self._spare_joints = (
            SpareJoints(self, self._odometry) if settings.sensing.publish_joint_states else None
        )

        self._feedback = feedback = Feedback(
            settings, self._odometry.sensors, self._arrival, self.report
        )
        self._sources = listen_to_feedback(self, feedback)
        self.configure(settings)
        pose_type = 'geometry_msgs/msg/PoseWithCovarianceStamped'
        self.listen('~/set_pose', {pose_type: self._set_pose}, raw=False)
        self.create_service(Trigger, '~/reset', self._reset)

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        self._odometry.configure(settings)
        if settings.calibration.use_imu and 'yaw rate' not in self._sources:
            self._sources['yaw rate'] = listen_to_imu(self, self._feedback)

    def review(self, seconds: float) -> bool:
        stamp = self._odometry.sensors.stamp
        self._idle = self._idle + seconds if stamp == self._reviewed else 0.0
        self._reviewed = stamp
        if isinstance(self.time, SimClock):
            # Stamped feedback tells the time, and a fast /clock costs as much as the odometry.
            if stamp is None or self._needs_clock or self._idle > 1:
                self.time.listen(patience=1.0)
            else:
                self.time.rest(stamp)
        elif self.count_publishers(self._clock_topic):
            # Small stamps are then a simulation's, which the rest of its TF tree shares.
            self._boot_clock = None
        self._slip_wanted = self._slip_angle.get_subscription_count() > 0
        drawing = self._display.review()
        return stamp is not None and not (self._idle or drawing)

    def health(self) -> Health:
        odometry, sources = self._odometry, self._sources
        sensors, choice, check = odometry.sensors, odometry.sensors.choice, odometry.sensors.check
        values: dict[str, object] = {
            'slip': check.slip.cause or 'none',
            'travel from': ', '.join(wheel.label for wheel in choice.wheels),
            'steering from': '' if choice.blind else ', '.join(a.label for a in choice.angles),
            'left out': ', '.join(tracker.label for tracker in check.left_out) or 'none',
        }
        if sensors.gyro.bias.value is not None:
            values['gyro bias'] = f'{sensors.gyro.bias.value:.5f}'

        if sensors.stamp is None or self._idle > self.settings.sensing.feedback_timeout:
            reason = self._why_none('speed')
            if self.time.stalled:
                reason += '; stale clock: use_sim_time is true, but /clock does not advance'
            return ERROR, f'no odometry: {reason}', values
        problems = list(check.problems.values())
        gyro_alone = self.settings.yaw_rate_input.topic and not choice.angles
        if odometry.steering_stale and not gyro_alone:
            problems.append(f'steering feedback is stale: {self._why_none("steering")}')
        if self.settings.calibration.use_imu and sensors.gyro.stale:
            problems.append(f'no gyro, so turning by steering: {sources["yaw rate"].state}')
        if check.slip.cause:
            problems.append(f'slip: {check.slip.cause}')
        if conflicts := sensors.joints.conflicts:
            problems.append(f'conflicting publishers of {", ".join(conflicts)}')
        return (WARN, '; '.join(problems), values) if problems else (OK, 'tracking', values)

    def _why_none(self, quantity: str) -> str:
        source, sensors = self._sources[quantity], self._odometry.sensors
        if source.silent or source.fault:
            return source.state
        missing = not (sensors.choice.wheels if quantity == 'speed' else sensors.choice.angles)
        if missing and source is self._sources.get('joints'):
            heard = ', '.join(sensors.joints.unknown_names) or 'none'
            return f'no {quantity} joint on {source.topic}; set joints.*; unknown joints: {heard}'
        return f'{source.topic} brings no new {quantity}; do its stamps advance?'

    def _arrival(self) -> int:
        self._needs_clock = True
        return self.time.stamp()

    def _publish(self, estimate: Estimate) -> None:
        if self._boot_clock and BootClock.suits(estimate.stamp, now := self.time.stamp()):
            values = self._boot_clock(estimate.stamp, now), *estimate[1:]
            estimate = tuple.__new__(Estimate, values)
        self._display.estimate = estimate
        self._send_odom(self._write_odom(estimate))
        if self._send_tf:
            self._send_tf(self._write_tf(estimate))
        if self._slip_wanted:
            self._slip_angle.publish(self._write_float(estimate.slip_angle))
        if self._spare_joints:
            self._spare_joints.publish(estimate)

    def _set_pose(self, message: Any) -> None:
        frame, own = message.header.frame_id, self.settings.odom_frame
        position, q = message.pose.pose.position, message.pose.pose.orientation
        if frame not in ('', own):
            self.report(
                'set_pose', f'ignored set_pose in the frame {frame!r}; it must be in {own}'
            )
        elif not 0.5 < math.hypot(q.x, q.y, q.z, q.w) < 2:
            self.report('set_pose', 'ignored set_pose: its orientation is not a unit quaternion')
        else:
            matrix = message.pose.covariance.tolist()
            covariance = matrix[0], matrix[1], matrix[5], matrix[7], matrix[11], matrix[35]
            pose = Pose(position.x, position.y, yaw_of(q.x, q.y, q.z, q.w))
            self._odometry.set_pose(pose, covariance)

    def _reset(self, request: Any, response: Any) -> Any:
        self._odometry.set_pose()
        response.success, response.message = True, 'the pose is back at the origin'
        return response
