"""Drawing that several reports share."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes

from monitor.reports.page import GREY
from monitor.spectrum import Array, Axis

MOST_NAMES = 10
MOST_SPECTRA = 120


def axis_label(axis: Axis) -> str:
    return {"nm": "Wavelength (nm)", "um": "Wavelength (µm)", "cm-1": "Wavenumber (1/cm)"}[axis.unit]


def dots(axes: Axes, x: Array, y: Array, colour: str, label: str | None = None) -> None:
    if len(x):
        size, alpha = (4, 0.7) if len(x) < 1000 else (2, 0.3)
        axes.plot(x, y, "o", color=colour, markersize=size, alpha=alpha, markeredgewidth=0, label=label)


def spectra(axes: Axes, axis: Axis, rows: Array, colour: str, label: str, alpha: float = 0.3) -> None:
    shown = rows[:: len(rows) // MOST_SPECTRA + 1]
    if len(shown):
        axes.plot(axis.x, shown.T, color=colour, linewidth=0.6, alpha=alpha)
        axes.plot([], [], color=colour, label=label)
        axes.margins(x=0)


def diagonal(axes: Axes) -> None:
    """Where predicted equals reference."""
    low, high = zip(axes.get_xlim(), axes.get_ylim(), strict=True)
    ends = min(low), max(high)
    axes.plot(ends, ends, color=GREY, linewidth=0.8, zorder=1)
    axes.set(xlim=ends, ylim=ends)


def name(axes: Axes, points: Iterable[tuple[str, float, float]]) -> None:
    """Most important first: a name that would cover an earlier one is left out. Call it last."""
    axes.get_xlim(), axes.get_ylim()  # settles the automatic limits, which the transform needs
    to_share, placed = axes.transData + axes.transAxes.inverted(), list[Array]()
    for text, x, y in points:
        at = to_share.transform((x, y))
        crowded = any((np.abs(at - other) < (0.2, 0.05)).all() for other in placed)
        if crowded or not ((at >= 0) & (at <= 1)).all() or len(placed) == MOST_NAMES:
            continue
        placed.append(at)
        shift, side = (-5, "right") if at[0] > 0.75 else (5, "left")
        short = text if len(text) <= 18 else f"{text[:7]}…{text[-10:]}"
        axes.annotate(short, (x, y), (shift, 2), textcoords="offset points", ha=side, fontsize=7.5)
