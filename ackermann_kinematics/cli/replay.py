"""ackermann replay."""

from argparse import Namespace

from ..bags.bag import Bag, bag_writer
from ..bags.feeding import Topics
from ..bags.reference import Reference
from ..bags.replay import BAG_TOPICS, Sink, bag_sink, replay, tum_sink
from ..tracks.track import Samples
from .common import Outputs, Warnings, settings_of


def run(arguments: Namespace) -> None:
    """Replay a bag, and write or draw what was asked for."""
    settings = settings_of(arguments)
    with (
        Bag(arguments.bag, Warnings(), arguments.msg_path) as bag,
        Outputs(arguments, [arguments.bag]) as outputs,
    ):
        picture = outputs.picture(arguments.plot)
        tum, out_bag = (path and outputs.draft(path) for path in (arguments.tum, arguments.output))
        sinks: list[Sink] = []
        if tum:
            sinks.append(tum_sink(outputs.enter_context(tum.open('w'))))
        if out_bag:
            sinks.append(
                bag_sink(outputs.enter_context(bag_writer(out_bag, BAG_TOPICS)), bag, settings)
            )
        poses = Samples()
        reference = Reference(bag, arguments.reference) if arguments.reference else None
        if reference or picture:
            sinks.append(lambda estimate: poses.add(estimate.stamp, bag.arrival, *estimate[1:4]))

        count, distance, last = replay(
            bag,
            settings,
            sinks,
            topics=Topics(arguments.joint_states, arguments.imu),
            covariance=bool(out_bag),
            also=reference.takers if reference else (),
        )
        print(
            f'{count} poses over {distance:.1f} m, ending at '
            f'x {last.x:.3f} m, y {last.y:.3f} m, yaw {last.yaw:.4f} rad'
        )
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
