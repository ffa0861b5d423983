"""Runs a node with the least work for each message that its distro allows."""

import gc
import re
from collections.abc import Callable, Sequence
from importlib.util import find_spec

import rclpy
from rclpy.impl.implementation_singleton import rclpy_implementation as rcl
from rclpy.signals import SignalHandlerOptions

from ..core import AckermannError
from . import parameters
from .base import BaseNode


def run(node_type: Callable[[], BaseNode], signals: Sequence[int]) -> None:
    """Run a node until it is done or `signals` is not empty. It always gets to `finish`."""
    # rcl's own messages for a bad file do not name the cause.
    parameters.files()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except (rcl.RCLError, rcl.RCLInvalidROSArgsError, rcl.UnknownROSArgsError) as error:
        raise AckermannError(re.sub(r',? at \S+:\d+|\s+', ' ', str(error)).strip()) from None
    try:
        node = node_type()
        try:
            node.check_topics()
            node.signals = signals
            # Start-up's objects last for good, and scanning them would delay a message.
            gc.freeze()
            try:
                (_spin_on_events if find_spec('rclpy.experimental') else _spin_on_wait_set)(node)
            finally:
                node.finish()
        finally:
            if node.executor:
                node.executor.shutdown()
            node.destroy_node()
    finally:
        rclpy.try_shutdown()


def _spin_on_events(node: BaseNode) -> None:
    from rclpy.experimental import EventsExecutor

    executor = EventsExecutor()
    executor.add_node(node)
    executor.spin_until_future_complete(node.ended)


def _spin_on_wait_set(node: BaseNode) -> None:
    """For Humble, whose executor rebuilds its wait set and makes a coroutine for each message."""
    services = list(node.services)
    waiting = rcl.WaitSet(16, 0, 16, 0, len(services), 0, node.context.handle)
    while not node.ended.done():
        subscriptions, timers = list(node.subscriptions), list(node.timers)
        waiting.clear_entities()
        for subscription in subscriptions:
            waiting.add_subscription(subscription.handle)
        for timer in timers:
            waiting.add_timer(timer.handle)
        for service in services:
            waiting.add_service(service.handle)
        waiting.wait(-1)

        for index, subscription in enumerate(subscriptions):
            if waiting.is_ready('subscription', index):
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
                if taken:
                    subscription.callback(taken[0])
        if waiting.get_ready_entities('service'):
            for service in services:
                kind = service.srv_type
                request, header = service.handle.service_take_request(kind.Request) or (None, None)
                if request:
                    service.send_response(service.callback(request, kind.Response()), header)
        # Timers come last, as they are what destroys subscriptions.
        for index, timer in enumerate(timers):
            if waiting.is_ready('timer', index) and timer.handle.is_timer_ready():
                timer.handle.call_timer()
                timer.callback()
