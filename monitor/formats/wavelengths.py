"""The header of a table with a row per spectrum: which of its cells are wavelengths."""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, labels, limits, lines, table
from monitor.spectrum import Array, Signal, Unit

_WAVELENGTH = re.compile(
    r"(\D{0,24}?)(\d+(?:[.,]\d+|[ \xa0\u202f]\d{3})*(?:[eE][-+]?\d+)?)(\D{0,16}(?:1[)\]]?)?)", re.ASCII
)
_UNITS = ("nm", "um", "µm", "μm", "cm-1")


class Header(NamedTuple):
    delimiter: str
    names: list[str]
    span: slice  # the columns of the spectrum
    x: Array
    unit: Unit | None
    signal: Signal | None
    percent: bool
    ids_first: bool  # the corner cell names the axis or the signal, and so cannot name the ids below it
    fault: str | None  # which matters only if the numbers turn out to be wavelengths

    def labelled(self, x_label: str, y_label: str) -> "Header":
        """With what the lines around it say, where it is silent itself."""
        return self._replace(
            unit=self.unit or labels.unit(x_label),
            signal=self.signal or labels.signal(y_label),
            percent=self.percent or labels.is_percent(y_label),
        )


@lru_cache(maxsize=8)
def header_in(line: str) -> Header | None:
    """The header of such a table, if the line is one."""
    for delimiter in lines.DELIMITERS:
        if line.count(delimiter) >= limits.FEWEST_POINTS - 1:
            names = [table.tidy(cell) for cell in lines.split(line, delimiter)]
            if header := header_of(names, delimiter):
                return header
    return None


def header_of(names: list[str], delimiter: str) -> Header | None:
    matches = [_WAVELENGTH.fullmatch(n if n.isascii() else n.translate(cells.TYPOGRAPHY)) for n in names]
    # The longest run of numbers with the same words around them: `X1100`, `1100 nm`.
    by_words = groupby(range(len(names)), lambda n: (m := matches[n]) and _words(m[1], m[3]))
    runs = [(list(run), words) for words, run in by_words if words]
    if not runs:
        return None
    run, words = max(runs, key=lambda each: len(each[0]))
    span = slice(run[0], run[-1] + 1)
    numbers = [m for m in matches[span] if m]
    try:
        x = lines.values([m[2] for m in numbers])
    except UnreadableError:
        return None
    if not _is_axis(x) or words[0] == "-":
        return None
    x.flags.writeable = False
    corner = names[0] if span.start == 1 else ""
    ids_first = labels.is_axis(corner) or (len(corner) > 1 and labels.signal(corner) is not None)
    stray = _stray(x, span, [other for other, own in runs if own == words and other is not run])
    fault = None if stray is None else not_a_wavelength(names, stray)
    header = Header(delimiter, names, span, x, None, None, False, ids_first, fault)
    label = " ".join({f"{m[1]} {m[3]}" for m in numbers})
    header = header.labelled(label, label if len(label.strip(" _.")) > 1 else "")  # A1100 may be just a name
    return header.labelled(corner, corner) if ids_first else header


def not_a_wavelength(names: list[str], column: int) -> str:
    return (
        f"column {column + 1} of the header, {cells.shown(names[column])}, lies among the wavelengths but "
        "is not the next one; correct it, or move that column"
    )


@lru_cache(maxsize=64)
def _words(before: str, after: str) -> tuple[str, str]:
    """People give the unit only once, and are not steady in case or spaces."""
    return before.strip().lower(), "" if after.strip(" ([])").lower() in _UNITS else after.strip().lower()


def _stray(x: Array, span: slice, alike: list[list[int]]) -> int | None:
    """The column of a mistyped wavelength, which would cost points or move them. `alike` are other runs."""
    for other in alike:
        if other[-1] == span.start - 2 or other[0] == span.stop + 1 or len(other) >= limits.FEWEST_POINTS:
            return int(span.start - 1 if other[0] < span.start else span.stop)
    point = lines.misplaced(x)
    return None if point is None else int(span.start + point)


def _is_axis(x: Array) -> bool:
    """Small numbers could be a spectrum's values, so micrometres must also be about evenly spaced."""
    if len(x) < limits.FEWEST_POINTS or not lines.is_ordered(x):
        return False
    steps = np.abs(np.diff(x))
    return bool(x.min() >= 100 or steps.max() < 10 * np.median(steps))
