"""Text with a line per point: a column for the axis, and one or more for spectra."""

import re
from dataclasses import dataclass
from functools import lru_cache

import msgspec
import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, labels, limits, lines, preamble, table
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Array, Signal, Spectrum, Unit

FORMAT = "text"
_NUMBER = r'"?[-+−]?[\d.]++(?:[eE][-+]?\d++)?+"?'  # a decimal comma makes two of these
_POINT = rf"[ \t,;|]*+{_NUMBER}(?:[ \t,;|]++(?:{_NUMBER}|(?i:nan?|-?inf)))++[ \t,;|]*+"
POINTS = re.compile(rf"(?:{_POINT}\n++){{2}}", re.ASCII)  # two lines that hold only numbers
_STARTS_LIKE_A_POINT = re.compile(r'[ \t,;|"]*[-+]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?"?(?:[\t,;|]| +[-+.\d]|\s*$)')
_SPACED = re.compile(r'[\d."] +[-+.\d"]')


@dataclass(frozen=True)
class _Curve:
    x_column: int
    y_column: int
    unit: Unit | None
    signal: Signal | None
    percent: bool
    name: str | None


def read(head: str, body: str, expected_end: tuple[float, ...], settled: bool) -> Reading:
    first = body[: body.index("\n")]
    delimiter = _delimiter(first)
    row = lines.split(first, delimiter)
    about, curves = _layout(head, delimiter, tuple(map(bool, map(str.strip, row))))
    if len(curves) > 1 and delimiter == "," and "." not in body and '"' not in body:
        raise UnreadableError(
            "commas seem to separate both its columns and its decimals; "
            "export it with a decimal point, or with semicolons or tabs between columns"
        )
    block = _plain(body[: _end_of_points(body)], delimiter, len(row)) if len(curves) == 1 else None
    if block is None:
        points, ended = _any(body, delimiter, head.count("\n") + 1, len(row), curves)
    else:
        x, y = (block[column :: len(row)] for column in (curves[0].x_column, curves[0].y_column))
        points, ended = [(x, y)], True
    spectra = [
        Spectrum(
            _axis(x),
            lines.as_array(y),
            curve.unit,
            curve.signal,
            measured_at=about.measured_at,
            name=curve.name if len(curves) > 1 else about.name,
            instrument=about.instrument,
            percent=curve.percent,
            scan=about.scan,
        )
        for curve, (x, y) in zip(curves, points, strict=True)
    ]
    x = points[0][0]
    if about.count is None:
        near = abs(x[-1] - x[-2]) / 4
        whole = ended and any(abs(x[-1] - end) <= near for end in expected_end)
    elif about.count == len(x):
        whole = ended
    else:
        raise damaged(f"it states {about.count} points and holds {len(x)}")
    return Reading(spectra if whole or settled else [], FORMAT, whole)


def _delimiter(line: str) -> str:
    for delimiter in "\t;|":
        if delimiter in line.strip():
            return delimiter
    return " " if " " in line and _SPACED.search(line) else ","


def _end_of_points(body: str) -> int:
    """Where a short footer begins, if there is one."""
    end = len(body)
    for _ in range(5):
        start = body.rfind("\n", 0, end - 1) + 1
        if not start or _STARTS_LIKE_A_POINT.match(body, start, end) or "\0" in body[start:end]:
            break
        end = start
    return end


def _plain(body: str, delimiter: str, width: int) -> list[float] | None:
    """All the numbers at once, if the body is nothing but full lines of plainly written ones."""
    data, between = body.encode(), delimiter.encode()
    shape = data.translate(None, b"0123456789.+-eE, ".replace(between, b""))
    count = len(shape) // width
    if count > limits.POINTS or body[-1] != "\n" or shape != (between * (width - 1) + b"\n") * count:
        return None
    if delimiter != ",":
        data = data.replace(b",", b".").replace(between, b",")
    try:
        return lines.json_floats(b"[%b]" % data[:-1].replace(b"\n", b","))
    except msgspec.DecodeError:
        return None


def _any(
    body: str, delimiter: str, first_line: int, width: int, curves: tuple[_Curve, ...]
) -> tuple[list[tuple[list[float], list[float]]], bool]:
    """Each curve's x and y, and whether the last point is known to be complete."""
    rows: list[table.Row] = []
    footer = None
    for line, row in lines.records(body, delimiter, first_line):
        text = delimiter.join(row)
        if "\0" in text:
            raise damaged(f"line {line} has zero bytes")
        if footer is None and _STARTS_LIKE_A_POINT.match(text):
            if cause := table.misfit(row, width):
                raise UnreadableError(f"line {line}: {cause}")
            rows.append(table.Row(line, row + [""] * (width - len(row))))
        elif footer is None:
            footer, stray = line, text
        elif POINTS.match(f"{text}\n{text}\n") and len(row) == width:
            raise UnreadableError(
                f"line {footer}: {cells.shown(stray)} lies among the points but is not one; "
                "correct it, or export each spectrum to a file of its own"
            )
    limits.check_size(len(rows), len(curves))
    points = []
    for curve in curves:
        own = list(rows)
        while len(curves) > 1 and own and cells.is_missing(own[-1].cells[curve.y_column]):
            own.pop()  # spectra side by side may differ in length
        try:
            x, y = (lines.values([row.cells[n] for row in own]) for n in (curve.x_column, curve.y_column))
        except lines.BadCellError as error:
            raise UnreadableError(f"line {own[error.index].line}: {error}") from None
        points.append((x.tolist(), y.tolist()))
    return points, footer is not None or body.endswith("\n")


_last_axis: tuple[list[float], Array] = ([], np.empty(0))


def _axis(values: list[float]) -> Array:
    """An instrument repeats its axis, and the same array each time spares every later step a comparison."""
    global _last_axis
    known, x = _last_axis
    if values != known or not values:
        limits.check_size(len(values))
        x = lines.as_array(values)
        if not lines.is_ordered(x):
            raise UnreadableError(
                "its first column does not run one way, as wavelengths do; "
                "export one spectrum to a file, with the wavelengths first"
            )
        if abs(x[1] - x[0]) > 100 * abs(x[-1] - x[1]) / len(x):
            raise UnreadableError(
                f"its first point, at {x[0]:g}, lies far from the others; if that line is a header, "
                "give it words or remove it"
            )
        x.flags.writeable = False
        _last_axis = values, x
    return x


@lru_cache(maxsize=8)
def _layout(
    head: str, delimiter: str, filled: tuple[bool, ...]
) -> tuple[preamble.Preamble, tuple[_Curve, ...]]:
    about = preamble.parse(head)
    used = [n for n, has_value in enumerate(filled) if has_value]
    if len(used) < 2:
        raise UnreadableError("it has one column of numbers; export the wavelengths beside the values")
    titles, above = _titles(head, delimiter, used)
    axes = [n for n in used if labels.is_axis(titles[n]) and not labels.signal(titles[n])] or used[:1]
    others = [n for n in used if n not in axes and (n > axes[0] or labels.signal(titles[n]))]
    curves = []
    for n in _spectral(others, titles, about, len(axes)):
        x_column = max((axis for axis in axes if axis < n), default=axes[0])
        label = titles[n] if labels.signal(titles[n]) else about.y_label
        # Samples in columns may be called A, R and T.
        signal = labels.signal(label) if len(label) > 1 or len(others) == len(axes) else None
        unit = labels.unit(titles[x_column]) or labels.unit(about.x_label)
        name = above[x_column] if len(axes) > 1 else titles[n]
        curves.append(_Curve(x_column, n, unit, signal, labels.is_percent(label), name or None))
    return about, tuple(curves)


def _spectral(others: list[int], titles: list[str], about: preamble.Preamble, axes: int) -> list[int]:
    """Of the columns beside the axis, those that are spectra of samples."""
    if len(others) == axes:
        if raw := [label for label in (about.y_label, *titles) if labels.is_raw(label)]:
            raise labels.refusal(cells.shown(raw[0]))
        if about.scan and not labels.signal(titles[others[0]]):
            raise labels.refusal("a scan's single-beam intensity")
        return others
    stated = {n: signal for n in others if len(titles[n]) > 1 and (signal := labels.signal(titles[n]))}
    if stated:  # one scan may be given in several signals
        best = min(stated.values())
        return [n for n, signal in stated.items() if signal == best]
    if [titles[n] for n in others] == list("DRSP"):  # Ocean: dark, reference, sample, processed
        return others[-1:]
    named = all(titles[n] and not labels.is_raw(titles[n]) for n in others)
    if not others or not (named or (about == preamble.Preamble() and not any(titles))):
        raise UnreadableError(
            "no header says which of its columns is the spectrum; "
            "head that column absorbance, reflectance or transmittance"
        )
    return others


def _titles(head: str, delimiter: str, used: list[int]) -> tuple[list[str], list[str]]:
    """A title for each column, and the cell above that."""
    width = used[-1] + 1
    filled = [line for line in head.split("\n") if line.strip(lines.DELIMITERS)]
    above, last = (
        [table.tidy(cell) for cell in _title_cells(line.lstrip("#"), delimiter, width)]
        for line in ["", "", *filled][-2:]
    )
    if last and all(title[:1] in "[(" for title in last) and len(above) == len(last):  # a line of units
        above, last = [], [f"{title} {unit}" for title, unit in zip(above, last, strict=True)]
    if any(last[width:]) or len(last) < width or last[0].endswith((":", "=")):
        last = []
    return (last + [""] * width)[:width], (above + [""] * width)[:width]


def _title_cells(line: str, delimiter: str, width: int) -> list[str]:
    """Titles have spaces of their own, and need not be separated as the numbers are."""
    if delimiter != " ":
        return lines.split(line, delimiter)
    for between in r" - |[\t;,]", r" {2,}", r" (?![(\[%])":
        if len(titles := re.split(between, line.strip())) == width:
            return [title.strip('"') for title in titles]
    return lines.split(line, delimiter)
