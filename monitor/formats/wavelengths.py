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


class Header(NamedTuple):
    delimiter: str
    names: list[str]
    span: slice  # the columns of the spectrum
    x: Array
    unit: Unit | None
    signal: Signal | None
    percent: bool
    ids_first: bool  # the corner cell names the axis, and so cannot name the column of ids below it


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
    matches = [_WAVELENGTH.fullmatch(name) for name in names]
    # The longest run of numbers with the same words around them: `X1100`, `1100 nm`.
    runs = groupby(range(len(names)), lambda n: (m := matches[n]) and (m[1], m[3]))
    spans = [(list(run), words) for words, run in runs if words]
    if not spans:
        return None
    run, (before, after) = max(spans, key=lambda span: len(span[0]))
    span = slice(run[0], run[-1] + 1)
    try:
        x = lines.values([m[2] for m in matches[span] if m])
    except UnreadableError:
        return None
    if not _is_axis(x) or (before == "-"):
        return None
    # More of the same beyond a gap means a mistyped wavelength, and half the spectrum would be lost.
    for other, words in spans:
        gap = span.start - 1 if other[0] < span.start else span.stop
        is_next = other[-1] == span.start - 2 or other[0] == span.stop + 1
        if other is not run and words == (before, after) and (is_next or len(other) >= limits.FEWEST_POINTS):
            raise UnreadableError(
                f"column {gap + 1} of the header, {cells.shown(names[gap])}, lies among the "
                "wavelengths but is not one; correct it, or move that column"
            )
    label = f"{before} {after}"
    x.flags.writeable = False
    ids_first = span.start == 1 and labels.is_axis(names[0])
    unit = labels.unit(label) or (labels.unit(names[0]) if ids_first else None)
    signal = labels.signal(label) if len(label.strip(" _.")) > 1 else None  # A1100 may be just a name
    return Header(delimiter, names, span, x, unit, signal, labels.is_percent(label), ids_first)


def _is_axis(x: Array) -> bool:
    """Small numbers could be a spectrum's values, so micrometres must also be about evenly spaced."""
    if len(x) < limits.FEWEST_POINTS or not lines.is_ordered(x):
        return False
    steps = np.abs(np.diff(x))
    return bool(x.min() >= 100 or steps.max() < 10 * np.median(steps))
