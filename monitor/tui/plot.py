"""A plot that is told what to show, and finds its own limits and ticks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from monitor.tui import look

Labeller = Callable[[float], str]


class Series(NamedTuple):
    x: Sequence[float]
    y: Sequence[float]
    colour: str
    marker: str | None = None  # a line has none


@dataclass(frozen=True)
class Figure:
    title: Text
    series: Sequence[Series] = ()
    levels: Sequence[tuple[float, str]] = ()  # lines across, each with its colour
    uprights: Sequence[tuple[float, str]] = ()
    key: Text = field(default_factory=Text)
    empty: str = ""
    times: Sequence[str] = ()  # if x counts points: when each was measured
    logarithmic: bool = False  # both axes hold powers of ten


class Ticks(NumericAxisFormatter):
    def __init__(self, most: int, label: Labeller | None = None) -> None:
        """With a `label`, they fall on whole numbers."""
        self.most, self.label = max(most, 2), label

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        least = max((max_ - min_) / self.most, 1 if self.label else 0)
        steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10])
        self.step = float(steps[steps >= least][0])
        return [n * self.step for n in range(int(np.ceil(min_ / self.step)), int(max_ // self.step) + 1)]

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        places = max(-int(np.floor(np.log10(self.step))), 0)
        return [self.label(tick) if self.label else f"{tick:z.{places}f}" for tick in ticks]


class Plot(Vertical):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.figure = Figure(Text())
        self._heading, self._empty = Static(classes="heading"), Static(classes="empty")
        self._canvas = PlotWidget(allow_pan_and_zoom=False)
        self._canvas.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._canvas, self._empty)

    def on_mount(self) -> None:
        self._canvas.margin_top, self._canvas.margin_bottom = 0, 1
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def show(self, figure: Figure) -> None:
        if figure != self.figure:
            self.figure = figure
            self._draw()

    def _draw(self) -> None:
        figure, canvas = self.figure, self._canvas
        if not canvas.is_mounted:
            return
        series = [one for one in figure.series if len(one.x)]
        title = Text.assemble(figure.title, style="bold")
        fits = series and title.cell_len + figure.key.cell_len + 4 <= self.size.width
        self._heading.update(look.joined(title, figure.key if fits else None, by="  "), layout=False)
        self._empty.update(look.text(figure.empty), layout=False)
        canvas.display, self._empty.display = bool(series) and self.size.height > 4, not series
        if not canvas.display:
            return
        left, right = _limits([*(one.x for one in series), [x for x, _ in figure.uprights]], 0.02)
        low, high = _limits([*(one.y for one in series), [y for y, _ in figure.levels]], 0.06)
        power = (lambda tick: f"{10**tick:g}") if figure.logarithmic else None
        across = Ticks(self.size.width // (16 if figure.times else 10), _clock(figure.times) or power)
        up = Ticks(max((self.size.height - 4) // 2, 3), power)
        canvas.margin_left = max(map(len, up.get_ticks_and_labels(low, high)[1]), default=0) + 2
        canvas.clear()
        canvas.set_x_formatter(across)
        canvas.set_y_formatter(up)
        canvas.set_xlimits(left, right)
        canvas.set_ylimits(low, high)
        for y, colour in figure.levels:
            dashes = np.linspace(left, right, 2 * self.size.width)
            canvas.scatter(dashes, np.full_like(dashes, y), "╌", colour)
        for x, colour in figure.uprights:
            dashes = np.linspace(low, high, 2 * self.size.height)
            canvas.scatter(np.full_like(dashes, x), dashes, "╎", colour)
        for one in series:
            if one.marker:
                canvas.scatter(one.x, one.y, one.marker, one.colour)
            else:
                canvas.plot(one.x, one.y, one.colour, HiResMode.BRAILLE)


def _limits(groups: Sequence[Sequence[float]], margin: float) -> tuple[float, float]:
    values = np.concatenate([np.asarray(group, float) for group in groups])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
    spare = margin * (high - low) if high - low > 1e-9 * abs(high) else max(abs(high) / 100, 0.5)
    return low - spare, high + spare


def _clock(times: Sequence[str]) -> Labeller | None:
    return (lambda n: look.when(times[round(n)]) if 0 <= n < len(times) else "") if times else None
