"""A plot that is told what to show, and finds its own limits and ticks."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from rich.text import Text
from textual_hires_canvas import Canvas

from monitor.tui import look

LOOSEST = 1.2  # how much wider than its values that a scale may be, for the sake of more ticks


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
    key: Sequence[Text] = field(default_factory=list)  # the last entries go where there is no room
    empty: str = ""
    times: Sequence[str] = ()  # if x counts points: when each was measured. Those that fit are shown.
    logarithmic: bool = False  # both axes hold powers of ten


class Scale(NamedTuple):
    low: float  # in the middle of the first cell
    unit: float  # per cell
    step: float  # between ticks
    cells: int

    def place(self, value: float) -> float:
        return 0.5 + (value - self.low) / self.unit

    def ticks(self, logarithmic: bool) -> list[tuple[int, str]]:
        """Each as its cell and its label."""
        first, places = math.floor(self.low / self.step), max(-math.floor(math.log10(self.step)), 0)
        values = [n * self.step for n in range(first, first + self.cells + 1)]
        return [
            (int(self.place(value)), f"{10**value:g}" if logarithmic else f"{value:z.{places}f}")
            for value in values
            if 0 <= self.place(value) < self.cells
        ]


def scale(values: Sequence[float], cells: int, apart: int, whole: bool = False) -> Scale:
    """A close fit whose ticks are round, and a whole number of cells apart: at least `apart`."""
    low, high = min(values, default=0), max(values, default=0)
    spare = 0 if high - low > 1e-9 * max(abs(high), 1e-9) else max(abs(high) / 100, 0.5)
    low, high = low - spare, high + spare
    power = math.floor(math.log10((high - low) * apart / cells))
    steps = [times * 10.0 ** (max(power, 0) if whole else power) for times in (1, 2, 5, 10, 20, 50)]
    fits = [
        Scale(start, step / spacing, step, cells)
        for step in steps
        for spacing in range(apart, max(cells if whole else min(3 * apart, cells), apart + 1))
        if (start := round(low * spacing / step) * step / spacing) + (cells - 0.5) * step / spacing > high
    ]
    closest = min(fit.unit for fit in fits)
    return min((fit for fit in fits if fit.unit <= LOOSEST * closest), key=lambda fit: (fit.step, fit.unit))


class Plot(Canvas):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(1, 1, id=id)
        self.figure = Figure(Text())

    def on_resize(self) -> None:
        self._draw()

    def show(self, figure: Figure) -> None:
        if figure != self.figure:
            self.figure = figure
            self._draw()

    def _draw(self) -> None:
        figure, (width, height) = self.figure, self.size
        key = list(figure.key) if any(one.x for one in figure.series) else []
        while look.joined(*key, by="  ").cell_len > width - 4 and key:
            key.pop()
        self.border_title, self.border_subtitle = figure.title, look.joined(*key, by="  ") or None
        if width < 16 or height < 1:
            return
        with self.batch_refresh():
            self.reset(self.size)
            if not any(one.x for one in figure.series):
                lines = textwrap.wrap(figure.empty, width - 2)
                for n, line in enumerate(lines, (height - len(lines)) // 2):
                    self._write((width - len(line)) // 2, n, line)
            elif height > 3:
                self._plot(figure, width, height - 1)

    def _plot(self, figure: Figure, width: int, height: int) -> None:
        first = max(len(figure.times) - (width - 10), 0) if figure.times else -math.inf
        shown = [[p for p in zip(one.x, one.y, strict=True) if p[0] >= first] for one in figure.series]
        shown = [[(x, y) for x, y in points if math.isfinite(x + y)] for points in shown]
        ys = [y for points in shown for _, y in points] + [y for y, _ in figure.levels]
        up = scale(ys, height, 2 if height < 12 else 3, figure.logarithmic)
        labels = up.ticks(figure.logarithmic)
        left = min(max((len(label) for _, label in labels), default=0) + 2, width // 2)
        xs = [x for points in shown for x, _ in points] + [x for x, _ in figure.uprights]
        across = scale(xs, width - left - 1, 8, figure.logarithmic)
        for cell, label in labels:
            self._write(left - 1 - len(label), height - 1 - cell, label)
        for cell, label in _times(figure.times, first, across) or across.ticks(figure.logarithmic):
            self._write(min(max(left + cell - len(label) // 2, left - 1), width - len(label)), height, label)
        for y, colour in figure.levels:
            self._write(left, int(height - up.place(y)), "╌" * across.cells, colour)
        for x, colour in figure.uprights:
            self.set_pixels([(left + int(across.place(x)), row) for row in range(height)], "╎", colour)
        for one, points in zip(figure.series, shown, strict=True):
            places = [(left + across.place(x), height - up.place(y)) for x, y in points]
            if one.marker:
                self.set_pixels([(int(x), int(y)) for x, y in places], one.marker, one.colour)
            else:
                self.draw_hires_lines([(*a, *b) for a, b in pairwise(places)], style=one.colour)

    def _write(self, x: int, y: int, words: str, colour: str = look.DIM) -> None:
        for n, letter in enumerate(words, x):
            self.set_pixel(n, y, letter, colour)


def _times(times: Sequence[str], first: float, across: Scale) -> list[tuple[int, str]]:
    """From the last point back, as many as stand well apart."""
    ticks: list[tuple[int, str]] = []
    for n, time in reversed(list(enumerate(times))):
        cell, label = int(across.place(n)), look.when(time)
        if n >= first and (not ticks or ticks[-1][0] - cell >= len(label) + len(ticks[-1][1])):
            ticks.append((cell, label))
    return ticks
