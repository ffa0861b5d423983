"""Keeps every test off the real network, however pytest was started."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parent.parent)]
pytest.register_assert_rewrite('support')

from tools.environment import isolate  # noqa: E402

isolate(os.environ, int(os.environ.get('PYTEST_XDIST_WORKER', 'gw0')[2:]))
# The workers already use every core.
os.environ['OPENBLAS_NUM_THREADS'] = '1'

settings.register_profile(
    'seeded',
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get('ACKERMANN_EXAMPLES', '100')),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile('seeded')


NEEDS = {'nodes': 'rclpy', 'launching': 'rclpy', 'bags': 'rosbags', 'calibration': 'rosbags'}


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    """Show a file as skipped if its folder's dependency is absent. A broken one is an error."""
    report = (yield).get_result()
    name = NEEDS.get(Path(collector.nodeid).parent.name)
    if report.failed and name and not find_spec(name):
        report.outcome, report.longrepr = 'skipped', (collector.nodeid, 0, f'no {name} here')


@pytest.fixture
def ros(tmp_path):
    pytest.importorskip('rclpy')
    from support.ros import Ros

    with Ros(tmp_path) as ros:
        yield ros


@pytest.fixture
def logs():
    from support.logs import FOLDER

    if not FOLDER.is_dir():
        pytest.skip('the real vehicle logs are not here; set ACKERMANN_LOGS to their folder')
    return FOLDER


@pytest.fixture
def ackermann(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder. Returns its output, or its error if `fails`."""
    from ackermann_kinematics.cli.main import main

    monkeypatch.chdir(tmp_path)

    def run(*words, fails=False):
        code = main([str(word) for word in words])
        out, run.warnings = capsys.readouterr()
        assert code == fails, run.warnings
        return run.warnings if fails else out

    return run
