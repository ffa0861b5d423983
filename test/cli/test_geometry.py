import json
import math
from pathlib import Path

import pytest
from matplotlib.backend_bases import MouseEvent
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from pytest import approx

from ackermann_kinematics.core import Settings
from ackermann_kinematics.plotting.lab import Lab
from support.cars import REFERENCE_FILE, REFERENCE_ROWS

GEOMETRY = 'geometry', '--params', REFERENCE_FILE


@pytest.mark.parametrize('row', REFERENCE_ROWS)
def test_every_reference_value_can_be_read_off(ackermann, row):
    words = (
        *GEOMETRY,
        '-p',
        f'track_width:={row[0]}',
        '--steering',
        f'{row[1]}deg',
        '--speed',
        row[2],
    )
    printed = ackermann(*words).replace('°', '').split()
    assert all(f'{value:.6f}' in printed for value in row[3:])
    values = json.loads(ackermann(*words, '--json'))
    assert (values['final_x'], values['final_y'], values['final_yaw']) == approx(row[8:], abs=1e-6)
    assert values['inner_wheel'] == {1: 'left', 0: None, -1: 'right'}[(row[1] > 0) - (row[1] < 0)]


def test_a_radius_the_tightest_turn_and_a_plot(ackermann):
    printed = ackermann(*GEOMETRY, '--radius', '-4', '--plot', 'a.png')
    assert all(x in printed for x in ('-29.744881°', '2.178199 m', '42.557828°', '36.751288°'))
    assert Path('a.png').read_bytes().startswith(b'\x89PNG')
    assert '48.177354°' in ackermann(
        'geometry', '-p', 'wheelbase:=1.5', '-p', 'track_width:=1.6', '--steering', '35°'
    )


@pytest.mark.parametrize(
    ('words', 'limit'),
    [
        (['--steering', '45deg'], 'max_wheel_angle'),
        (['--radius', '0.4'], 'inside the track'),
        (['--radius', '0'], '90°'),
        (['--steering', '30'], 'write 30deg'),
        (['--steering', '0', '--duration', '-1'], '--duration'),
    ],
)
def test_a_broken_limit_is_named(ackermann, words, limit):
    assert limit in ackermann(*GEOMETRY, *words, fails=True)


def test_the_lab_answers_its_buttons_and_sliders():
    canvas = FigureCanvasAgg(Figure(figsize=(11, 7.5), dpi=40))
    lab = Lab(canvas.figure)

    def click(axes, across=0.5):
        for name in ('button_press_event', 'button_release_event'):
            canvas.callbacks.process(
                name, MouseEvent(name, canvas, *axes.transAxes.transform((across, 0.5)), 1)
            )
        return canvas.figure.axes[1].get_title()

    ranges = [(slider.valmin, slider.valmax) for slider in lab.sliders.values()]
    assert ranges[:3] == [(-35, 35), (1.5, 3), (0.8, 1.6)]
    assert '(-1.891, 0.561)' in click(lab.buttons['reverse'].ax)
    assert '(2.000, 0.000)' in click(lab.buttons['straight'].ax)
    assert '(2.000' not in click(lab.sliders['duration (s)'].ax, 0.8)
    assert '(1.891, 0.561)' in click(lab.buttons['reset'].ax)


def test_the_lab_fits_a_given_car():
    lab = Lab(
        Figure(),
        Settings(wheelbase=0.33, track_width=0.25, wheel_radius=0.05, max_steering_right=0.26),
    )
    steering = lab.sliders['steering (°)']
    assert steering.valmin == approx(-math.degrees(0.26), abs=0.1)
    assert lab.sliders['wheelbase (m)'].val == 0.33
    lab.sliders['track (m)'].set_val(0.4)
    steering.set_val(steering.valmax)
    assert 'max_wheel_angle' in lab.message.get_text()
