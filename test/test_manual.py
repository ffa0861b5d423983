import doctest
import os
import re
import subprocess
import sys

import pytest

from ackermann_kinematics.parameter_file import read_settings
from support import manual
from support.cars import ROOT
from tools import parameter_page

WITH_COMMANDS = [page for page in manual.PAGES if manual.commands(page, 'ackermann')]


def test_the_parameter_page_is_current():
    assert parameter_page.PAGE.read_text('utf-8') == parameter_page.page()


def test_the_parameter_files_load(tmp_path):
    assert [read_settings(path).foreign for path in manual.write_files(tmp_path)] == [[], []]


@pytest.mark.parametrize('page', WITH_COMMANDS, ids=lambda page: page.name)
def test_the_commands_run(ackermann, tmp_path, page):
    pytest.importorskip('rosbags')
    manual.write_files(tmp_path)
    for words in manual.commands(page, 'ackermann'):
        assert ackermann(*words[1:])


def test_the_library_examples():
    result = doctest.testfile(str(ROOT / 'docs/library.md'), False, encoding='utf-8')
    assert result.attempted and not result.failed


@pytest.mark.parametrize('page', manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r'\]\(([^)#]*)#?([^)]*)\)', page.read_text('utf-8')):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            titles = re.findall('^#+ (.*)', target.read_text('utf-8').lower(), re.MULTILINE)
            assert anchor in [title.replace(',', '').replace(' ', '-') for title in titles]


def test_no_source_calls_the_loggers_warn_which_lyrical_removed():
    sources = list(ROOT.glob('ackermann_kinematics/**/*.py'))
    assert sources and not [path for path in sources if '.warn(' in path.read_text('utf-8')]


def test_the_manifest_has_every_package_that_the_launch_files_and_the_manual_run():
    declared = set(re.findall(r'<exec_depend>(.*?)<', (ROOT / 'package.xml').read_text()))
    launched = ''.join(path.read_text() for path in ROOT.glob('launch/*.py'))
    verbs = {words[1] for page in manual.PAGES for words in manual.commands(page, 'ros2')}
    verbs |= set(re.findall(r"'ros2', '(\w+)'", launched))
    assert {f'ros2{verb}' for verb in verbs} | set(
        re.findall(r"package='(\w+)'", launched)
    ) <= declared


def test_every_library_that_the_source_imports_is_declared():
    sources = ''.join(
        path.read_text('utf-8') for path in ROOT.glob('ackermann_kinematics/**/*.py')
    )
    imported = set(
        re.findall(r'^ *(?:from|import) ([a-z]\w+)(?=[\w.]*( import |$| as ))', sources, re.M)
    )
    declared = (ROOT / 'setup.py').read_text() + (ROOT / 'package.xml').read_text()
    outside = {name for name, _ in imported} - {*sys.stdlib_module_names, 'compression'}
    assert {name for name in outside if name not in declared} == set()


def test_a_folder_whose_dependency_is_absent_shows_as_skipped():
    hide = "import sys, pytest; sys.modules['rosbags'] = None; pytest.main(['test/bags'])"
    run = subprocess.run([sys.executable, '-c', hide], cwd=ROOT, capture_output=True, text=True)
    assert 'no rosbags here' in run.stdout


def test_the_version_is_the_manifests(ackermann, capsys):
    with pytest.raises(SystemExit, match='0'):
        ackermann('--version')
    assert f'<version>{capsys.readouterr().out.split()[1]}<' in (ROOT / 'package.xml').read_text()


def test_the_shell_completes_commands_and_options(tmp_path):
    def complete(line):
        asked = {'_ARGCOMPLETE': '1', 'COMP_LINE': line, 'COMP_POINT': str(len(line))}
        asked['_ARGCOMPLETE_STDOUT_FILENAME'] = str(tmp_path / 'words')
        code = 'from ackermann_kinematics.cli.main import main; main()'
        subprocess.run([sys.executable, '-c', code], cwd=ROOT, env=os.environ | asked, check=True)
        return (tmp_path / 'words').read_text().split()

    assert complete('ackermann cal') == ['calibrate']
    assert complete('ackermann nav2 --controller ') == ['mppi', 'rpp']
    assert complete('ackermann init -p wheelb') == ['wheelbase']


def test_no_command_in_the_manual_is_of_a_kind_that_no_test_runs():
    # .ci/run runs ./dev and colcon. rosdep needs an apt-installed ROS, as in the GitHub workflow.
    kinds = {'ackermann', 'ros2', 'eval', './dev', 'colcon', 'rosdep'}
    assert {words[0] for page in manual.PAGES for words in manual.commands(page)} <= kinds


def test_the_line_that_turns_completion_on():
    (words,) = [words for page in manual.PAGES for words in manual.commands(page, 'eval')]
    script = f'eval "{words[1]}"; complete -p ackermann'
    assert subprocess.run(['bash', '-c', script], capture_output=True).stdout.endswith(
        b'ackermann\n'
    )
