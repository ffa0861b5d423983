"""Works out which of a bag's topics are safe to play, and under what names."""

from pathlib import Path
from typing import NamedTuple

from ..bags.bag import Bag
from ..bags.feeding import Topics, feedback_topics
from ..core import Settings
from ..wire import messages

RECORDED_TF = '/replay/tf'
_TF_NAMES = {'tf': RECORDED_TF, 'tf_static': '/tf_static'}


class Plan(NamedTuple):
    """The new name of each topic to play, and the topic for each of the odometry's inputs."""

    played: dict[str, str]
    inputs: dict[str, str]


def plan(path: Path, settings: Settings, chosen: Topics) -> Plan:
    """Return the plan. Feedback goes under /replay, since it may be a recorded motor command."""
    with Bag(path) as bag:
        feedback, transforms = feedback_topics(bag, settings, chosen), bag.topics_of([messages.TF])
    played = {topic: f'/replay{topic}' for topic in feedback.values()}
    for topic in transforms:
        namespace, _, name = topic.rpartition('/')
        if name in _TF_NAMES and any(own.startswith(f'{namespace}/') for own in feedback.values()):
            played[topic] = _TF_NAMES[name]
    return Plan(played, {name: played[topic] for name, topic in feedback.items()})
