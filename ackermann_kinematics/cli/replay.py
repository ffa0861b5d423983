"""ackermann replay."""

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..bags.bag import Bag, bag_writer
from ..bags.feeding import Topics
from ..bags.reference import Reference
from ..bags.replay import BAG_TOPICS, Sink, bag_sink, csv_sink, replay, tum_sink
from ..calibration.report import number
from ..core import AckermannError, Settings
from ..core.config.groups import Calibration
from ..tracks.track import Samples
from .common import Outputs, Warnings, settings_of

if TYPE_CHECKING:
    from ..learning.learner import Learner


def run(arguments: Namespace) -> None:
    """Replay a bag, and write or draw what was asked for."""
    if arguments.save and not arguments.learn:
        raise AckermannError('--save keeps what --learn finds, so give that too')
    settings = settings_of(arguments)
    with (
        Bag(arguments.bag, Warnings(), arguments.msg_path) as bag,
        Outputs(arguments, [arguments.bag]) as outputs,
    ):
        picture = outputs.picture(arguments.plot)
        tum, out_bag = (path and outputs.draft(path) for path in (arguments.tum, arguments.output))
        sinks: list[Sink] = []
        if tum:
            sinks.append(tum_sink(outputs.enter_context(tum.open('wb'))))
        if arguments.csv:
            sinks.append(csv_sink(outputs.enter_context(outputs.draft(arguments.csv).open('w'))))
        if out_bag:
            sinks.append(
                bag_sink(outputs.enter_context(bag_writer(out_bag, BAG_TOPICS)), bag, settings)
            )
        poses = Samples()
        reference = Reference(bag, arguments.reference) if arguments.reference else None
        if reference or picture:
            sinks.append(lambda estimate: poses.add(estimate.stamp, bag.arrival, *estimate[1:4]))

        topics, takers, schooling = Topics(arguments.joint_states, arguments.imu), [], None
        learnt = arguments.save and outputs.draft(arguments.save)
        if arguments.learn:
            from ..bags.learning import Schooling

            schooling = Schooling(bag, settings, arguments.learn, topics)
            takers = schooling.takers

        count, distance, last = replay(
            bag,
            settings,
            sinks,
            topics=topics,
            detail='covariance' if out_bag else 'twist' if arguments.csv else 'pose',
            also=takers + (reference.takers if reference else []),
            revise=schooling.attend if schooling else None,
        )
        print(
            f'{count} poses over {distance:.1f} m, ending at '
            f'x {last.x:.3f} m, y {last.y:.3f} m, yaw {last.yaw:.4f} rad'
        )
        if schooling:
            from ..learning import learnt_file

            schooling.attend(ending=True)
            print('\n'.join(_learning(schooling.learner, settings)))
            if learnt:
                learnt.write_text(learnt_file.text(settings, schooling.learner.learnt), 'utf-8')
        truth = None
        if reference:
            from ..calibration.drift import measure

            percent, shortest, longest, track, truth = measure(
                poses.track(), reference.track(*poses.longest_run()[:2])[0], settings
            )
            print(f'drift {percent:.2f}%, over stretches of {shortest:.1f} to {longest:.1f} m')
        elif picture:
            track = poses.track()
        if picture:
            from ..plotting import plots

            plots.save(plots.odometry(track, truth), picture)


def _learning(learner: 'Learner', settings: Settings) -> Iterator[str]:
    if not learner.learnt:
        yield 'learnt nothing: no fit beat the terms in force'
    else:
        yield f'learnt, with a drift of {learner.drift:.2f}% on data kept out of the last fit:'
    for name in Calibration.parameters():
        if (value := learner.settings[name]) != settings[name]:
            shown = 'fitted' if isinstance(value, tuple) else str(value).lower()
            yield f'  {name:22}{number(value) if isinstance(value, float) else shown}'
    if learner.advice:
        yield f'to learn more: {learner.advice}'
