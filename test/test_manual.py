import doctest
import re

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
