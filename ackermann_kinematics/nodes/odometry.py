"""odometry_node: wheel feedback in, odom and TF out."""

import math
from typing import Any

from std_srvs.srv import Trigger
from tf2_ros.transform_broadcaster import TransformBroadcaster

from ..core import Estimate, Odometry, Pose, Settings
from ..core.config.groups import ODOMETRY
from ..core.vehicle.pose import yaw_of
from ..wire import messages
from ..wire.feedback import Feedback
from .base import ERROR, OK, REVIEWS_A_SECOND, WARN, BaseNode, Health
from .clock import SimClock
from .display import Display
from .inputs import ANY_TYPE, Input
from .serializing import sender, serialize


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

        feedback = Feedback(settings, self._odometry.sensors, self._arrival, self.report)
        self._sources: dict[str, Input] = {}
        if Feedback.needs_joints(settings):
            takers = {messages.JOINT_STATE: feedback.joint_state}
            joints = self.listen('joint_states', takers)
            self._sources = {'joints': joints, 'speed': joints, 'steering': joints}
        for topic, quantities in Feedback.field_topics(settings).items():
            any_type = {ANY_TYPE: feedback.fields(quantities)}
            source = self.listen(topic, any_type, raw=False)
            self._sources |= dict.fromkeys(quantities, source)
        if settings.calibration.use_imu:
            self._sources['imu'] = self.listen('imu', {messages.IMU: feedback.imu})
            static = {messages.TF: feedback.static_transforms}
            self.listen('/tf_static', static, raw=False, latched=True)
        pose_type = 'geometry_msgs/msg/PoseWithCovarianceStamped'
        self.listen('~/set_pose', {pose_type: self._set_pose}, raw=False)
        self.create_service(Trigger, '~/reset', self._reset)

    def configure(self, settings: Settings) -> None:
        super().configure(settings)
        self._odometry.configure(settings)

    def review(self) -> None:
        stamp = self._odometry.sensors.stamp
        self._idle = self._idle + 1 / REVIEWS_A_SECOND if stamp == self._reviewed else 0.0
        self._reviewed = stamp
        if isinstance(self.time, SimClock):
            # Stamped feedback tells the time, and a fast /clock costs as much as the odometry.
            if stamp is None or self._needs_clock or self._idle > 1:
                self.time.listen(patience=1.0)
            else:
                self.time.rest(stamp)
        self._slip_wanted = self._slip_angle.get_subscription_count() > 0
        self._display.review()
        super().review()

    def health(self) -> Health:
        odometry, sources = self._odometry, self._sources
        sensors, joints = odometry.sensors, odometry.sensors.joints
        values: dict[str, object] = {'slip': odometry.slip.cause or 'none'}
        if joints.axle and sources['speed'] is sources.get('joints'):
            wheels = joints.axle.left.channel.name, joints.axle.right.channel.name
            values['travel from'] = ', '.join(dict.fromkeys(wheels))
        if joints.steering and sources['steering'] is sources.get('joints'):
            values['steering from'] = ', '.join(channel.name for channel in joints.steering)
        if sensors.gyro and sensors.gyro.bias is not None:
            values['gyro bias'] = f'{sensors.gyro.bias:.5f}'

        if sensors.stamp is None or self._idle > self.settings.sensing.feedback_timeout:
            reason = self._why_none('speed')
            if self.time.stalled:
                reason += '; stale clock: use_sim_time is true, but /clock does not advance'
            return ERROR, f'no odometry: {reason}', values
        problems = []
        if odometry.steering_stale:
            problems.append(f'steering feedback is stale: {self._why_none("steering")}')
        if sensors.gyro and sensors.gyro.stale:
            problems.append(f'no gyro, so turning by steering: {sources["imu"].state}')
        if odometry.slip.cause:
            problems.append(f'slip: {odometry.slip.cause}')
        if joints.conflicts:
            problems.append(f'conflicting publishers of {", ".join(joints.conflicts)}')
        return (WARN, '; '.join(problems), values) if problems else (OK, 'tracking', values)

    def _why_none(self, quantity: str) -> str:
        source, joints = self._sources[quantity], self._odometry.sensors.joints
        if source.silent or source.fault:
            return source.state
        missing = not (joints.axle if quantity == 'speed' else joints.steering)
        if missing and source is self._sources.get('joints'):
            heard = ', '.join(joints.unknown_names) or 'none'
            return f'no {quantity} joint on {source.topic}; set joints.*; unknown joints: {heard}'
        return f'{source.topic} brings no new {quantity}; do its stamps advance?'

    def _arrival(self) -> int:
        self._needs_clock = True
        return self.time.stamp()

    def _publish(self, estimate: Estimate) -> None:
        self._send_odom(self._write_odom(estimate))
        if self._send_tf:
            self._send_tf(self._write_tf(estimate))
        if self._slip_wanted:
            self._slip_angle.publish(self._write_float(estimate.slip_angle))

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
