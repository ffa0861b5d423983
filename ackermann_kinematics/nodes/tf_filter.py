"""For replay.launch.py: passes on recorded transforms, except the one that our odometry owns."""

from typing import Any

from ..wire import messages
from .base import BaseNode


class TfFilterNode(BaseNode):
    """Reads recorded_tf and writes /tf."""

    def __init__(self) -> None:
        super().__init__('ackermann_tf_filter')
        self._output = self.output(messages.TF, '/tf', depth=100).publisher
        self.listen('recorded_tf', {messages.TF: self._hear}, raw=False)

    def _hear(self, message: Any) -> None:
        ours = self.settings.base_frame
        message.transforms = [
            t for t in message.transforms if t.child_frame_id.lstrip('/') != ours
        ]
        if message.transforms:
            self._output.publish(message)
