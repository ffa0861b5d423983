"""Chooses a bag's feedback topics, and connects them to the estimator as the node would."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ..core import AckermannError, Settings
from ..core.sensing.sensors import Sensors
from ..wire import cdr, messages
from ..wire.feedback import Feedback
from .bag import Bag, Taker


class Topics(NamedTuple):
    """The user's choice of topics. Empty means the only one that fits."""

    joint_states: str = ''
    imu: str = ''


def feedback_topics(bag: Bag, settings: Settings, chosen: Topics) -> dict[str, str]:
    """Map the odometry node's input names to the topics of the bag."""
    found = {topic: bag.find(topic) for topic in Feedback.field_topics(settings)}
    if Feedback.needs_joints(settings):
        # With speed from elsewhere, missing steering is a warning, as it is in the node.
        needed = not Feedback.travels_by_field(settings) or bag.topics_of([messages.JOINT_STATE])
        if needed or chosen.joint_states:
            found['joint_states'] = _joints(bag, settings, chosen.joint_states)
    if settings.calibration.use_imu and not settings.yaw_rate_input.topic:
        imus = bag.topics_of([messages.IMU])
        if len(imus) > 1 and not chosen.imu:
            raise AckermannError(f'{bag.path} has {" and ".join(imus)}; choose one with --imu')
        if chosen.imu or imus:
            found['imu'] = bag.find(chosen.imu or imus[0], [messages.IMU])
    return found


class _Clock:
    """Tells the time for feedback with no stamp: by the bag's /clock, or else by its recording.

    A slow simulation is recorded on the wall clock, by which the car would go too far.
    """

    def __init__(self, bag: Bag) -> None:
        self._bag, self._now = bag, 0
        self._ticks: Iterator[tuple[str, int, bytes]] | None = None
        self._next: tuple[str, int, bytes] | None = None
        self._simulated = bag.types.get('/clock') == messages.CLOCK

    def now(self) -> int:
        if not self._simulated:
            return self._bag.arrival
        if self._ticks is None:
            self._ticks = self._bag.messages(['/clock'])
            self._next = next(self._ticks, None)
        while self._next and (self._next[1] <= self._bag.arrival or not self._now):
            self._now, self._next = cdr.read_clock(self._next[2]), next(self._ticks, None)
        return self._now


def feed(
    bag: Bag, settings: Settings, sensors: Sensors, chosen: Topics
) -> list[tuple[str, Taker]]:
    """Return the takers for `bag.play` that feed `sensors`."""
    topics, clock = feedback_topics(bag, settings, chosen), _Clock(bag)
    feedback = Feedback(settings, sensors, clock.now, bag.report)
    takers = [
        (topics[name], bag.decoded(topics[name], feedback.fields(quantities)))
        for name, quantities in Feedback.field_topics(settings).items()
    ]
    if Feedback.needs_joints(settings) and 'joint_states' in topics:
        takers.append((topics['joint_states'], feedback.joint_state))
    if settings.calibration.use_imu and 'imu' in topics:
        takers.append((topics['imu'], feedback.imu))
        static = [t for t in bag.topics_of([messages.TF]) if t.endswith('/tf_static')]
        takers += [(topic, bag.decoded(topic, feedback.static_transforms)) for topic in static]
    return takers


def check_heard(bag: Bag, sensors: Sensors) -> None:
    """After playing, refuse a bag that gave no speed, and warn of one that gave no steering."""
    advice = sensors.advice
    if sensors.stamp is None:
        raise AckermannError(f'{bag.path} gives no usable wheel feedback{advice}')
    if not sensors.choice.angles and not sensors.gyro.samples:
        bag.report('no steering', f'{bag.path} gives no steering feedback{advice}')


def _joints(bag: Bag, settings: Settings, chosen: str) -> str:
    if chosen:
        return bag.find(chosen, [messages.JOINT_STATE])
    every = bag.topics_of([messages.JOINT_STATE])
    if not every:
        listing = ', '.join(f'{topic} ({kind})' for topic, kind in bag.types.items()) or 'nothing'
        raise AckermannError(
            f'{bag.path} has no JointState; set speed_input.* and steering_input.* to take '
            f'feedback from what it has: {listing}'
        )
    fitting = [topic for topic in every if 'command' not in topic]
    if len(fitting) > 1:
        ours = {mount.name for mount in settings.mounts.values()}
        fitting = [topic for topic in fitting if ours & _names(bag, topic)]
    if len(fitting) != 1:
        raise AckermannError(
            f'choose the feedback in {bag.path} with --joint-states: {", ".join(fitting or every)}'
        )
    return fitting[0]


def _names(bag: Bag, topic: str) -> set[str]:
    read, names = cdr.joint_state_reader(), set[str]()
    for _, _, data in islice(bag.messages([topic]), 200):
        with suppress(struct.error, IndexError):
            names.update(read(data)[1])
    return names
