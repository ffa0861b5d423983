"""The examples in the README and the docs."""

import re
import shlex

from .cars import ROOT

PAGES = [ROOT / 'README.md', *sorted(ROOT.glob('docs/*.md'))]


def blocks(page, language):
    return re.findall(rf'```{language}\n(.*?)```', page.read_text('utf-8'), re.DOTALL)


def commands(page, *start):
    """Return a page's shell commands that begin with some words."""
    lines = ''.join(blocks(page, 'sh')).replace('\\\n', '').splitlines()
    every = [shlex.split(line, comments=True) for line in lines]
    return [words for words in every if words[: len(start)] == list(start)]


def write_files(folder):
    """Save each YAML example under the name in its first line, and return the paths."""
    texts = {folder / text.split()[1]: text for page in PAGES for text in blocks(page, 'yaml')}
    for path, text in texts.items():
        path.write_text(text, 'utf-8')
    return list(texts)
