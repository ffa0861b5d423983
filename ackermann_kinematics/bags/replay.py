"""Runs the node's estimator over a bag."""

import math
from collections.abc import Callable, Sequence
from typing import BinaryIO, NamedTuple, TextIO

from ..core import Estimate, Odometry, Settings
from ..core.estimation.odometry import Detail
from ..core.units import SECOND
from ..wire import messages
from .bag import Bag, Taker
from .definitions import serialize
from .feeding import Topics, check_heard, feed

Sink = Callable[[Estimate], None]
BAG_TOPICS = {'odom': messages.ODOMETRY, 'tf': messages.TF}
_TUM_LINE = b'%d.%09d %.10f %.10f 0 0 0 %.11f %.11f\n'


class Summary(NamedTuple):
    """How many poses there were, the metres that they cover, and the last of them."""

    poses: int
    distance: float
    last: Estimate


def replay(
    bag: Bag,
    settings: Settings,
    sinks: Sequence[Sink] = (),
    *,
    topics: Topics | None = None,
    detail: Detail = 'covariance',
    also: Sequence[tuple[str, Taker]] = (),
    revise: Callable[[], Settings | None] | None = None,
) -> Summary:
    """Give `sinks` every estimate that the node would publish under `use_sim_time`.

    `revise` is asked now and then for new terms, which may turn the gyro on.
    """
    poses, distance = 0, 0.0
    last = math.inf, 0.0, 0.0

    def publish(estimate: Estimate) -> None:
        nonlocal poses, distance, last
        stamp, x, y = last
        last = estimate[:3]
        if last[0] > stamp:
            distance += math.hypot(last[1] - x, last[2] - y)
        poses += 1
        for sink in sinks:
            sink(estimate)
        if revise and poses % 16 == 0 and (revised := revise()):
            odometry.configure(revised)

    odometry = Odometry(settings, publish, bag.report, restart_with_clock=True, detail=detail)
    bag.play(
        [
            *feed(
                bag,
                settings.changed(use_imu=True) if revise else settings,
                odometry.sensors,
                topics or Topics(),
            ),
            *also,
        ]
    )
    check_heard(bag, odometry.sensors)
    if settings.calibration.use_imu and not odometry.sensors.gyro.samples:
        bag.report('gyro', f'use_imu is true, but {bag.path} gives no gyro; turned by steering')
    assert odometry.estimate
    return Summary(poses, distance, odometry.estimate)


def csv_sink(file: TextIO) -> Sink:
    """Return a sink that writes a table, with time in seconds."""
    file.write('time,x,y,yaw,speed,lateral_speed,yaw_rate,slip_angle\n')

    def write(e: Estimate) -> None:
        numbers = e.x, e.y, e.yaw, e.speed, e.lateral_speed, e.yaw_rate, e.slip_angle
        file.write(('%d.%09d' + ',%.6f' * 7 + '\n') % (*divmod(e.stamp, SECOND), *numbers))

    return write


def tum_sink(file: BinaryIO) -> Sink:
    """Return a writer of "time x y z qx qy qz qw" lines."""

    def write(estimate: Estimate) -> None:
        stamp, x, y, yaw = estimate[:4]
        z, w = math.sin(yaw * 0.5), math.cos(yaw * 0.5)
        file.write(_TUM_LINE % (stamp // SECOND, stamp % SECOND, x, y, z, w))

    return write


def bag_sink(write: Callable[[str, int, bytes], None], source: Bag, settings: Settings) -> Sink:
    """Return a writer of BAG_TOPICS, recorded at the same times as the feedback was."""
    odom = messages.odometry_writer(serialize, settings)
    transform = messages.transform_writer(serialize, settings)

    def sink(estimate: Estimate) -> None:
        write('odom', source.arrival, odom(estimate))
        write('tf', source.arrival, transform(estimate))

    return sink
