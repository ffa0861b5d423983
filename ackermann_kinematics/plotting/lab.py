"""The geometry's two pictures, with sliders."""

import dataclasses
import math
import textwrap
from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure
from matplotlib.widgets import Button, Slider

from ..core import AckermannError, Geometry, Settings
from .drawing import draw


class Lab:
    """Fills a figure. `sliders` and `buttons` are by their labels."""

    def __init__(self, figure: Figure, settings: Settings | None = None) -> None:
        self._figure = figure
        self._geometry = car = settings.geometry if settings else Geometry(2.0, 1.0)
        right, left, tracks = -35.0, 35.0, (0.8, 1.6)
        fastest, track = 1.5 * car.wheelbase, car.track_width or car.front_track
        if settings:
            right, left = (math.trunc(10 * math.degrees(lock)) / 10 for lock in car.steering_range)
            tracks = 0.8 * track, 1.6 * track
            fastest = (
                settings.limits.max_speed if settings.limits.max_speed < math.inf else fastest
            )
        turn = round(min(left, -right) * 6 / 7, 1)
        speed = min(fastest, car.wheelbase / 2)
        ranges = {
            'steering (°)': (right, left, turn),
            'wheelbase (m)': (0.75 * car.wheelbase, 1.5 * car.wheelbase, car.wheelbase),
            'track (m)': (*tracks, track),
            'speed (m/s)': (-fastest, fastest, speed),
            'duration (s)': (0.0, 10.0, 2.0),
        }
        self._axes = [figure.add_axes((x, 0.41, 0.4, 0.53)) for x in (0.07, 0.57)]
        self.message = figure.text(0.62, 0.04, '', va='bottom')
        self.sliders = {}
        for row, (name, (low, high, start)) in enumerate(ranges.items()):
            axes = figure.add_axes((0.13, 0.22 - 0.045 * row, 0.4, 0.03))
            self.sliders[name] = Slider(axes, name, low, high, valinit=start, valfmt='%.2f')
            self.sliders[name].on_changed(self._draw)
        presets: dict[str, Callable[[object], None]] = {
            'left': partial(self._preset, turn, speed),
            'straight': partial(self._preset, 0.0, speed),
            'right': partial(self._preset, -turn, speed),
            'reverse': partial(self._preset, turn, -speed),
            'reset': self._reset,
        }
        self.buttons = {}
        for column, (name, action) in enumerate(presets.items()):
            self.buttons[name] = Button(
                figure.add_axes((0.62 + 0.071 * column, 0.2, 0.066, 0.05)), name
            )
            self.buttons[name].on_clicked(action)
        self._draw()

    def _preset(self, steering: float, speed: float, event: object) -> None:
        self.sliders['steering (°)'].set_val(steering)
        self.sliders['speed (m/s)'].set_val(speed)

    def _reset(self, event: object) -> None:
        for slider in self.sliders.values():
            slider.reset()

    def _draw(self, value: float = 0.0) -> None:
        degrees, wheelbase, track, speed, duration = (float(s.val) for s in self.sliders.values())
        car = self._geometry
        share = track / (car.track_width or car.front_track)
        geometry = dataclasses.replace(
            car,
            wheelbase=wheelbase,
            track_width=car.track_width * share,
            front_track_width=car.front_track * share,
            pivot_offset=car.pivot * wheelbase / car.wheelbase,
        )
        steering, (right, left) = math.radians(degrees), geometry.steering_range
        try:
            wheels = geometry.wheels(steering, speed)
            text = (
                f'yaw rate {speed * geometry.curvature(steering):.3f} rad/s\n'
                f'rear wheels {wheels.rear_left_speed:.3f} m/s left, '
                f'{wheels.rear_right_speed:.3f} m/s right\n'
                f'tightest turn {min(geometry.turning_radii):.3f} m'
            )
            self.message.set(text=text, color='black')
        except AckermannError as error:
            self.message.set(
                text=textwrap.fill(f'Drawn at the limit: {error}', 52), color='#b00020'
            )
        for axes in self._axes:
            axes.clear()
        draw(
            self._axes[0],
            self._axes[1],
            geometry,
            min(max(steering, right), left),
            speed * duration,
        )
        self._figure.canvas.draw_idle()
