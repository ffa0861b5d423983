"""A publisher that knows whether anyone hears it, and whether anyone competes with it."""

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rosidl_runtime_py.utilities import get_message

from ..core import AckermannError
from ..core.config.groups import ODOMETRY
from .serializing import sender
from .watchdog import NAME as WATCHDOG


class Output:
    """A reliable publisher that can resend its last `depth` messages. `send` takes bytes."""

    def __init__(self, node: Node, type_name: str, name: str, depth: int) -> None:
        try:
            self.publisher = node.create_publisher(get_message(type_name), name, depth)
        except InvalidTopicNameException as error:
            reason = str(error).splitlines()[0]
            raise AckermannError(f'cannot publish on {name!r}: {reason}') from None
        self.name, self.send = name, sender(self.publisher)
        self.topic: str = self.publisher.topic_name
        self._node = node
        self._counts = 0, 0
        self._own_listeners, self._rivals = 0, list[str]()

    def review(self) -> tuple[bool, list[str]]:
        """Return whether a node besides our odometry hears it, and the other publishers' names."""
        node = self._node
        counts = self.publisher.get_subscription_count(), node.count_publishers(self.topic)
        if counts != self._counts:
            listeners = node.get_subscriptions_info_by_topic(self.name)
            others = node.get_publishers_info_by_topic(self.name)
            self._own_listeners = sum(found.node_name == ODOMETRY for found in listeners)
            names = [found.node_name for found in others if found.node_name != WATCHDOG]
            if node.get_name() in names:
                names.remove(node.get_name())
            # An endpoint can be discovered before the name of its node.
            unnamed = any('_UNKNOWN_' in found.node_name for found in (*listeners, *others))
            waited, self._counts = self._counts == (-1, -1), (-1, -1) if unnamed else counts
            self._rivals = [] if unnamed and not waited else names
        return counts[0] > self._own_listeners, self._rivals
