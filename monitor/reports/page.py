"""Self-contained HTML pages: one style, and plots held inside the page."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, RED, GREEN, ORANGE, PINK, SKY, GREY = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
    "#6b7280",
)
COLOURS = (BLUE, RED, GREEN, ORANGE, PINK, SKY, GREY)

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.edgecolor": GREY,
    "axes.formatter.limits": (-4, 6),
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
    "font.size": 9,
    "legend.framealpha": 0.85,
    "legend.edgecolor": "none",
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "text.parse_math": False,  # a sample may be called $x$
}


@dataclass
class Plot:
    """Templates show it with the macro `figures`, from parts.html."""

    title: str
    caption: str = ""
    wide: bool = False  # takes a whole row of the page
    source: str = ""

    @contextmanager
    def axes(self, x_label: str, y_label: str) -> Iterator[Axes]:
        """Draw inside this block. Whatever has a label gets into the legend."""
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            figure = Figure(figsize=(10.4, 3.2) if self.wide else (5.1, 3.7), layout="constrained")
            axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
            yield axes
            for axis in (axis for axis in (axes.xaxis, axes.yaxis) if axis.get_scale() == "log"):
                # Its usual labels are mathtext, which is off.
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter(LogFormatter(minor_thresholds=(1, 0.4)))
            if axes.get_legend() is None and (labels := axes.get_legend_handles_labels()[1]):
                columns = (140 if self.wide else 68) // (max(map(len, labels)) + 6)
                figure.legend(loc="outside lower center", ncols=max(columns, 1), columnspacing=1.2)
            image = io.BytesIO()
            figure.savefig(image, format="png", dpi=150, metadata={"Software": None})
        self.source = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def number(value: float | None, digits: int = 3) -> str:
    """To that many significant digits, without an exponent for thousands. A dash stands for no value."""
    if value is None or value != value:
        return "–"
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:#.{digits}g}".rstrip(".")


def render(template: str, **context: object) -> str:
    """The template extends page.html, and the context has its `title`."""
    pages = Environment(
        loader=PackageLoader("monitor.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["number"] = number
    return pages.get_template(template).render(context)
