import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from ackermann_kinematics.parameter_file import read_settings
from ackermann_kinematics.sim.scenarios import Leg
from ackermann_kinematics.wire import messages
from support import bags
from support.cars import ARC_END, CAR, LAYOUTS, SECOND, D, overrides

PARAMS = overrides(CAR)


def track(ackermann, bag, *words):
    ackermann('replay', bag, *PARAMS, '--tum', 'out.tum', '--force', *words)
    time, x, y, *_, z, w = np.loadtxt('out.tum', ndmin=2).T
    return np.column_stack([x, y, np.unwrap(2 * np.arctan2(z, w)), time - bags.START / SECOND])


def strip_definitions(bag):
    """Make a bag as Humble records it."""
    with closing(sqlite3.connect(next(bag.glob('*.db3')))) as database:
        database.executescript(
            'DROP TABLE message_definitions; UPDATE schema SET schema_version = 3'
        )


@pytest.mark.parametrize(
    ('name', 'storage', 'compression'),
    [('a #1?', s, c) for s in ('MCAP', 'SQLITE3') for c in ('', 'FILE', 'MESSAGE')]
    + [('a', 'MCAP', 'STORAGE')]
    + [('a.bag', '', c) for c in ('', 'BZ2', 'LZ4')],
)
def test_every_kind_of_bag(ackermann, tmp_path, name, storage, compression):
    bag = bags.write(tmp_path / name.replace(' #1?', ''), bags.arc(), storage, compression)
    bag = bag.rename(tmp_path / name)
    poses = track(ackermann, bag)
    assert (len(poses), *poses[-1]) == approx((101, *ARC_END, 2), abs=1e-6)
    assert 'warning' not in ackermann.warnings
    if bag.is_dir():
        (bag / 'metadata.yaml').unlink()
        assert (track(ackermann, bag) == poses).all()
        assert 'metadata.yaml' in ackermann.warnings
        assert (track(ackermann, next(bag.iterdir())) == poses).all()


@pytest.mark.parametrize('listed', [True, False])
def test_split_bags_are_read_in_order(ackermann, tmp_path, listed):
    rows, folder = list(bags.arc()), tmp_path / 'split'
    folder.mkdir()
    names = [f'{99 - n if listed else n}_drive.mcap' for n in range(11)]
    for n, name in enumerate(names):
        next(bags.write(tmp_path / f'part{n}', rows[10 * n : 10 * n + 10]).glob('*.mcap')).rename(
            folder / name
        )
    if listed:
        text = f'rosbag2_bagfile_information: {{version: 12, relative_file_paths: {names}}}'
        (folder / 'metadata.yaml').write_text(text)
    assert len(poses := track(ackermann, folder)) == 101
    assert poses[-1, :3] == approx(ARC_END, abs=1e-6)


@pytest.mark.parametrize('tail', [b'', bytes(8192)], ids=['cut', 'zeroed'])
@pytest.mark.parametrize(
    ('name', 'storage', 'compression'),
    [('a', 'MCAP', c) for c in ('', 'STORAGE', 'FILE')]
    + [('a', 'SQLITE3', ''), ('a.bag', '', ''), ('a.bag', '', 'LZ4')],
)
def test_a_bag_cut_short_is_read_as_far_as_it_goes(
    ackermann, tmp_path, name, storage, compression, tail
):
    bag = bags.write(tmp_path / name, bags.arc(seconds=60), storage, compression)
    whole = track(ackermann, bag)
    file = bag if bag.is_file() else next(bag.glob('a*'))
    # With compressed chunks, much of the file is the index after them.
    share = 0.3 if compression == 'STORAGE' else 0.6
    file.write_bytes(cut := file.read_bytes()[: round(file.stat().st_size * share)] + tail)
    poses = track(ackermann, bag)
    assert 'cut short' in ackermann.warnings
    assert 0.3 < len(poses) / len(whole) < 1
    assert (poses == whole[: len(poses)]).all()
    assert file.read_bytes() == cut


def test_messages_still_in_a_write_ahead_log(ackermann, tmp_path):
    rows = list(bags.arc())
    file = next(bags.write(tmp_path / 'a', rows[:10], 'SQLITE3').glob('*.db3'))
    with closing(sqlite3.connect(file)) as database:
        database.execute('PRAGMA journal_mode = WAL')
        insert = 'INSERT INTO messages (topic_id, timestamp, data) VALUES (1, ?, ?)'
        database.executemany(insert, [row[2:] for row in rows[10:]])
        database.commit()
        shutil.copytree(tmp_path / 'a', tmp_path / 'crashed')
    assert len(track(ackermann, 'crashed')) == 101


def test_the_feedback_topic_is_found_or_the_candidates_are_listed(ackermann, tmp_path):
    arm = bags.row('/arm', messages.JOINT_STATE, bags.START, {'name': ['elbow']})
    rows = [arm, *bags.arc('/car/wheels'), *bags.arc('/car/joint_commands')]
    assert len(track(ackermann, bags.write(tmp_path / 'one', rows))) == 101
    two = bags.write(tmp_path / 'two', [*rows, *bags.arc('/truck/wheels', seconds=1)])
    assert '--joint-states: /car/wheels, /truck/wheels' in ackermann(
        'replay', two, *PARAMS, fails=True
    )
    assert len(track(ackermann, two, '--joint-states', 'truck/wheels')) == 51
    assert 'elbow' in ackermann('replay', bags.write(tmp_path / 'arm', [arm]), *PARAMS, fails=True)


@pytest.mark.parametrize('defined', [True, False])
def test_a_vendors_message(ackermann, tmp_path, defined):
    texts = {
        'State': 'float64 voltage\nfloat64 speed\n',
        'Core': 'std_msgs/Header header\nState state\n',
    }
    store = get_typestore(Stores.ROS2_HUMBLE)
    (tmp_path / 'src/vendor/msg').mkdir(parents=True)
    for name, text in texts.items():
        store.register(get_types_from_msg(text, f'vendor/msg/{name}'))
        (tmp_path / f'src/vendor/msg/{name}.msg').write_text(text)
    rows = [
        bags.row('/vesc/servo', messages.FLOAT, bags.START - 1, {'data': 0.5 - D}, stamped=False)
    ]
    for stamp in range(bags.START, bags.START + 2 * SECOND + 1, SECOND // 10):
        header = store.types['std_msgs/msg/Header'](
            store.types['builtin_interfaces/msg/Time'](*divmod(stamp, SECOND)), ''
        )
        core = store.types['vendor/msg/Core'](
            header, store.types['vendor/msg/State'](12.0, 4614.0)
        )
        rows.append(
            ('/vesc/core', 'vendor/msg/Core', stamp, store.serialize_cdr(core, 'vendor/msg/Core'))
        )
    bag = bags.write(tmp_path / 'a', rows, 'SQLITE3', store=store)
    words = overrides({
        'speed_input.topic': 'core', 'speed_input.field': 'state.speed',
        'speed_input.scale': 1 / 4614,
        'steering_input.topic': '/vesc/servo', 'steering_input.field': 'data',
        'steering_input.zero': 0.5, 'steering_input.scale': -1,
    })  # fmt: skip
    if not defined:
        strip_definitions(bag)
        assert 'definition of vendor/msg/Core' in ackermann(
            'replay', bag, *PARAMS, *words, fails=True
        )
        words += ['--msg-path', 'src']
    assert track(ackermann, bag, *words)[-1, :3] == approx(ARC_END, abs=1e-6)
    error = ackermann('replay', bag, *PARAMS, *words, '-p', 'speed_input.field:=speed', fails=True)
    assert 'numeric fields are: state.voltage, state.speed' in error


def test_an_untouched_recording(ackermann, logs):
    def inputs(topic, field):
        return overrides({'speed_input.topic': topic, 'speed_input.field': field})

    error = ackermann(
        'replay', logs / 'as_recorded', *PARAMS, *inputs('/vesc/core', 'state.speed'), fails=True
    )
    assert 'no message definition of vesc_msgs/msg/VescStateStamped' in error
    assert '/vesc/core' in ackermann('replay', logs / 'as_recorded', *PARAMS, fails=True)
    assert (
        len(
            track(ackermann, logs / 'as_recorded', *inputs('/vesc/servo_position_command', 'data'))
        )
        > 50
    )


def test_the_outputs_open_in_other_tools(ackermann, tmp_path):
    bag = bags.write(tmp_path / 'a', bags.arc())
    ackermann('replay', bag, *PARAMS, '-o', 'odom', '--tum', 'a.tum', '--plot', 'a.svg')
    with AnyReader([tmp_path / 'odom']) as reader:
        last = {c.topic: reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()}
    assert last['/odom'].pose.pose.position.x == last['/tf'].transforms[0].transform.translation.x
    assert last['/odom'].pose.covariance[0] > 1e-4
    assert '<svg' in Path('a.svg').read_text()
    evo = pytest.importorskip('evo.tools.file_interface')
    assert evo.read_tum_trajectory_file('a.tum').path_length == approx(2, abs=1e-3)


@pytest.mark.parametrize(
    ('kind', 'name'), [('pose', 'reference'), ('fix', '/reference'), ('tf', 'map:base_link')]
)
def test_drift_against_each_kind_of_reference(ackermann, tmp_path, kind, name):
    rows = bags.drive(CAR, {'speed_gain': 1.03, 'rate': 50}, 'figure-eight', kind, (0.4, 0, 0, 0))
    bag, drifts = bags.write(tmp_path / 'a', rows), []
    for gain in (1, 1.03):
        out = ackermann('replay', bag, *PARAMS, '-p', f'speed_gain:={gain}', '--reference', name)
        drifts.append(float(re.search(r'drift (\S+)%', out)[1]))
    assert 2 < drifts[0] < 6
    assert drifts[1] < 0.1


def test_no_drift_can_be_measured_at_a_standstill(ackermann, tmp_path):
    bag = bags.write(tmp_path / 'a', bags.drive(CAR, {}, [Leg(2, 0, 0)]))
    assert 'moves only' in ackermann(
        'replay', bag, *PARAMS, '--reference', 'reference', fails=True
    )


def test_nothing_is_replaced_unasked_and_a_failure_leaves_nothing(ackermann, tmp_path):
    bag = bags.write(tmp_path / 'a', bags.arc())
    Path('old.tum').write_text('precious')
    shutil.copytree(bag, 'other')
    shutil.copytree(bag, 'recordings')
    shutil.copy('a/a.mcap', 'recordings/tuesday.mcap')
    before = {path: path.read_bytes() for path in tmp_path.rglob('*') if path.is_file()}
    for words, cause in [
        (['--tum', 'old.tum'], '--force'),
        (['-o', 'a', '--force'], 'would replace'),
        (['--tum', 'a/a.mcap', '--force'], 'would replace'),
        (['-o', '.', '--force'], 'would replace'),
        (['-o', 'recordings', '--force'], 'neither a file nor a bag'),
        (['--tum', 'other', '--force'], 'is a bag'),
        (['--tum', 'x', '-o', 'x'], 'two outputs'),
        (['--tum', 'no/x'], 'cannot write'),
        (['--plot', 'x.doc'], 'picture format'),
        (['--tum', 'old.tum', '--force', '-o', 'b', '--reference', 'map:car'], 'no chain'),
        (['--reference', '/joint_states'], 'is a sensor_msgs/msg/JointState'),
    ]:
        assert cause in ackermann('replay', bag, *PARAMS, *words, fails=True)
        assert {
            path: path.read_bytes() for path in tmp_path.rglob('*') if path.is_file()
        } == before
        assert len(list(tmp_path.iterdir())) == 4


@pytest.mark.parametrize('name', ['absent', 'x.txt', 'x.mcap', 'x.db3', 'x.bag', 'x.mcap.zstd'])
@pytest.mark.parametrize('content', [b'', b'not a bag' * 999])
def test_what_is_not_a_bag(ackermann, name, content):
    if name != 'absent':
        Path(name).write_bytes(content)
    assert name in ackermann('replay', name, *PARAMS, fails=True)


@pytest.mark.parametrize('name', LAYOUTS)
def test_each_layout_is_simulated_calibrated_replayed_drawn_and_given_to_nav2(ackermann, name):
    car = overrides(CAR | LAYOUTS[name])
    faults = overrides({'sim.rate': 50, 'sim.steering_gain': 0.9, 'sim.speed_gain': 1.03})
    ackermann('simulate', *car, *faults, '--scenario', 'calibration', '-o', 'a')
    ackermann('calibrate', 'a', *car, '--reference', 'ground_truth', '-o', 'fit.yaml')
    fit = read_settings('fit.yaml')
    assert (fit['steering_gain'], fit['speed_gain']) == approx((0.9, 1.03), rel=0.01)
    said = ackermann('replay', 'a', '--params', 'fit.yaml', '--reference', 'ground_truth')
    assert float(re.search(r'drift (\S+)%', said)[1]) < 0.3
    assert (
        'rear left wheel angle'
        in ackermann('geometry', *car, '--steering', '0.3', '--plot', 'a.png')
    ) == ('steered_axle' in LAYOUTS[name])
    assert 'radius' in ackermann('nav2', *car, '-o', 'nav2')
    if 'steered_axle' in LAYOUTS[name]:
        assert 'kinematic' in ackermann(
            'simulate', *car, '--tyre-model', 'grip', '-o', 'b', fails=True
        )


def test_unstamped_feedback_of_a_slow_simulation_goes_by_its_clock(ackermann, tmp_path):
    rows = []
    for step in range(101):
        wall, clock = (
            bags.START + step * SECOND // 25,
            {'sec': 7 + step // 50, 'nanosec': step % 50 * SECOND // 50},
        )
        rows += [
            bags.row('/clock', messages.CLOCK, wall, {'clock': clock}, stamped=False),
            bags.row('/speed', messages.FLOAT, wall + 1, {'data': 1.0}, stamped=False),
        ]
    words = overrides({'speed_input.topic': 'speed', 'speed_input.field': 'data'})
    assert track(ackermann, bags.write(tmp_path / 'a', rows), *words)[-1, 0] == approx(2)


def test_an_imu_that_marks_its_gyro_absent_is_not_used(ackermann, tmp_path):
    absent = {'angular_velocity_covariance': [-1.0] + [0.0] * 8}
    rows = [
        row
        for joints in bags.arc()
        for row in (bags.row('/imu', messages.IMU, joints[2], absent), joints)
    ]
    poses = track(ackermann, bags.write(tmp_path / 'a', rows), '-p', 'use_imu:=true')
    assert poses[-1, :3] == approx(ARC_END, abs=1e-6)
    assert 'absent' in ackermann.warnings


def test_csv_is_a_table_of_the_poses(ackermann, tmp_path):
    ackermann('replay', bags.write(tmp_path / 'a', bags.arc()), *overrides(CAR), '--csv', 'a.csv')
    last = np.genfromtxt('a.csv', delimiter=',', names=True)[-1]
    assert [last[name] for name in ('x', 'y', 'yaw', 'speed')] == approx([*ARC_END, 1], abs=1e-5)
    assert last['time'] == bags.START / 1e9 + 2
