"""Sets parameters on the command and odometry nodes, and again whenever one of them restarts."""

import threading
from collections.abc import Mapping
from typing import Any

from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..core.config.groups import COMMAND, ODOMETRY

_PERIOD = 1.0


class Courier:
    """Works on a thread and a node of its own, so that waiting for an answer holds nothing up."""

    def __init__(self, owner: Node) -> None:
        self._node = Node(
            f'{owner.get_name()}_courier',
            namespace=owner.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._owner = owner
        self._values: Mapping[str, Any] = {}
        self._wake, self._closed = threading.Event(), False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def send(self, values: Mapping[str, Any]) -> None:
        """Have both nodes take some values as a whole."""
        self._values = dict(values)
        self._wake.set()

    def close(self) -> None:
        """Stop."""
        self._closed = True
        self._wake.set()
        self._thread.join()
        self._node.destroy_node()

    def _run(self) -> None:
        node, executor = self._node, SingleThreadedExecutor()
        executor.add_node(node)
        clients = {
            name: node.create_client(SetParametersAtomically, f'{name}/set_parameters_atomically')
            for name in (ODOMETRY, COMMAND)
        }
        delivered: dict[str, object] = {}
        while not self._closed:
            values = self._values
            publishers = node.get_publishers_info_by_topic('/parameter_events') if values else []
            for name, client in clients.items():
                ours = (name, node.get_namespace())
                lives = {
                    bytes(p.endpoint_gid)
                    for p in publishers
                    if (p.node_name, p.node_namespace) == ours
                }
                if lives and delivered.get(name) != (values, lives) and client.service_is_ready():
                    parameters = [
                        Parameter(k, value=v).to_parameter_msg() for k, v in values.items()
                    ]
                    answer = client.call_async(
                        SetParametersAtomically.Request(parameters=parameters)
                    )
                    executor.spin_until_future_complete(answer, _PERIOD)
                    if not answer.done():
                        client.remove_pending_request(answer)
                        continue
                    delivered[name] = values, lives
                    if not (result := answer.result().result).successful:
                        self._owner.get_logger().warning(
                            f'{name} refused the terms: {result.reason}'
                        )
            self._wake.wait(_PERIOD)
            self._wake.clear()
        executor.shutdown()
