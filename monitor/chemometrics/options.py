"""What a chemist can set by hand. Whatever is left unset is chosen by cross-validation."""

import re
from dataclasses import dataclass
from typing import Literal, cast, get_args

import numpy as np

from monitor.chemometrics.limits import LEVELS, Levels
from monitor.chemometrics.preprocessing import Preprocessing, Scatter
from monitor.errors import NirwatchError
from monitor.spectrum import Axis

Outliers = Literal["faulty", "keep", "published"]
LimitMethod = Literal["held-out", "percentile", "jackson-mudholkar"]

WIDTH = 15  # of a Savitzky-Golay filter, unless one is given
FILTERS = ("smooth", "d1", "d2")
FEWEST_POINTS = 3


@dataclass(frozen=True)
class Options:
    factors: int | None = None
    preprocess: str | None = None  # such as none, snv, snv+d1, msc+d2:21
    range: tuple[float, float] | None = None  # in the axis's unit
    outliers: Outliers = "faulty"
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    levels: Levels = LEVELS
    limits: LimitMethod = "held-out"

    def __post_init__(self) -> None:
        if self.factors is not None and self.factors < 1:
            raise NirwatchError(f"A model needs at least 1 factor, not {self.factors}; give 1 or more.")
        if not 0.5 < self.levels[0] <= self.levels[1] <= 0.9999:
            raise NirwatchError(
                f"The levels {self.levels[0]:g} and {self.levels[1]:g} must rise, from above 0.5 to at most "
                "0.9999; give the warning's and then the flag's, such as 0.95 and 0.99."
            )
        for value, known in (self.outliers, get_args(Outliers)), (self.limits, get_args(LimitMethod)):
            if value not in known:
                raise NirwatchError(f"There is no method {value!r}; use one of {', '.join(known)}.")
        if both := sorted(set(self.keep) & set(self.drop)):
            raise NirwatchError(f"{both[0]} is both kept and dropped; name it once.")
        if self.preprocess is not None:
            parse(self.preprocess)


def parse(text: str) -> Preprocessing:
    """A scatter correction, a filter, or the two joined by a plus."""
    pattern = rf"(?:({'|'.join(get_args(Scatter))})(?:\+(?=.)|$))?(?:({'|'.join(FILTERS)})(?::(\d{{1,6}}))?)?"
    found = re.fullmatch(pattern, "".join(text.lower().split()))
    if not found or not found[0]:
        raise NirwatchError(
            f"The preprocessing {text!r} is not known; give none, snv, msc or detrend, a filter (smooth, "
            "d1 or d2, with a width if you like), or one of each in that order, as in snv+d1 or msc+d2:21."
        )
    scatter, kind, width = cast(Scatter, found[1] or "none"), found[2], int(found[3] or WIDTH)
    if width < 3 or width % 2 == 0:
        raise NirwatchError(f"A filter's width is an odd number of points from 3 up, not {width}; change it.")
    return Preprocessing(scatter, FILTERS.index(kind), width) if kind else Preprocessing(scatter)


def spell(step: Preprocessing) -> str:
    """As `parse` reads it."""
    if step.width == 1:
        return step.scatter
    return f"{step.scatter}+{FILTERS[step.derivative]}:{step.width}".removeprefix("none+")


def describe(step: Preprocessing, axis: Axis) -> str:
    words = {"none": [], "snv": ["SNV"], "msc": ["MSC"], "detrend": ["SNV", "detrend"]}[step.scatter]
    if step.width > 1:
        kind = ("smoothing", "first derivative", "second derivative")[step.derivative]
        words.append(f"{kind} ({step.width} points)")
    low, high = axis.x[step.start : step.stop][[0, -1]]
    return f"{' + '.join(words) or 'no preprocessing'}, {low:.5g}-{high:.5g} {axis.unit}"


def window(axis: Axis, ends: tuple[float, float]) -> tuple[int, int]:
    """The start and stop of the points in a range."""
    low, high = sorted(ends)
    inside = np.flatnonzero((axis.x >= low) & (axis.x <= high))
    if len(inside) < FEWEST_POINTS:
        raise NirwatchError(
            f"The range {low:g}-{high:g} holds {len(inside)} points of the axis, which spans "
            f"{axis.x[0]:g}-{axis.x[-1]:g} {axis.unit}; give a range with at least {FEWEST_POINTS}."
        )
    return int(inside[0]), int(inside[-1]) + 1
