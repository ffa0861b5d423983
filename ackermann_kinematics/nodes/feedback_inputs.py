"""Subscribes a node to the feedback that its parameters name."""

from collections.abc import Callable
from typing import Any

from ..wire import messages
from ..wire.feedback import Feedback
from .base import BaseNode
from .inputs import ANY_TYPE, Input


def listen_to_feedback(node: BaseNode, feedback: Feedback) -> dict[str, Input]:
    """Return the input for each of speed, steering, yaw rate, gear and joints that has one."""
    sources = {}
    if Feedback.needs_joints(node.settings):
        joints = node.listen('joint_states', {messages.JOINT_STATE: feedback.joint_state})
        sources = {'joints': joints, 'speed': joints, 'steering': joints}
    for topic, quantities in Feedback.field_topics(node.settings).items():
        source = node.listen(topic, {ANY_TYPE: feedback.fields(quantities)}, raw=False)
        sources |= {'speed' if name == 'distance' else name: source for name in quantities}
    return sources


def listen_to_imu(
    node: BaseNode, feedback: Feedback, also: Callable[[Any], None] = lambda message: None
) -> Input:
    """Return the input for imu. Its mounting comes on /tf_static, which `also` hears too."""

    def take(message: Any) -> None:
        feedback.static_transforms(message)
        also(message)

    node.listen('/tf_static', {messages.TF: take}, raw=False, latched=True)
    return node.listen('imu', {messages.IMU: feedback.imu})
