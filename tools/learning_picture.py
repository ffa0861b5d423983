"""Draws docs/learning.png, from a simulated car that learns against a noisy localiser."""

import sys
from pathlib import Path

from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / 'test'))

from support import schooling  # noqa: E402

KNOCK, END = 400, 800

run = schooling.run(100, END + 30, shift_at=KNOCK)
figure = Figure(figsize=(7.5, 3), layout='constrained')
axes, starts = figure.subplots(), range(0, END, 10)
for label, poses, colour in (
    ('as measured', run.unlearnt, 'C7'),
    ('learning', run.learning, 'C0'),
):
    axes.plot(starts, [run.drift(poses, x, x + 30) for x in starts], colour, label=label)
axes.axvline(KNOCK, color='C3', linestyle=':', label='the steering is knocked by 0.03 rad')
axes.set(xlabel='wheelbases driven', ylabel='drift, % of distance', xlim=(0, END), ylim=0)
figure.legend(loc='outside upper center', ncols=3, frameon=False)
figure.savefig(ROOT / 'docs/learning.png', dpi=100)
