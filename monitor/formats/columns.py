"""Text with a line per point: a column for the axis, and one or more for spectra."""

import re

import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, limits, lines, table
from monitor.formats.headings import Curve, layout
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Array, Spectrum

FORMAT = "text"
_NUMBER = r'"?[-+−]?[\d.][\d.\xa0\u202f]*+(?:[eE][-+]?\d++)?+"?'  # a decimal comma makes two of these
_POINT = (
    rf"[ \t,;|]*+{_NUMBER}(?:[ \t,;|]++(?:{_NUMBER}|(?i:nan?|-?inf)))++"
    r"(?:[ \t,;|]*+|(?<=[\d\"]) *+[\t,;|].*+)"  # a remark may follow
)
POINTS = re.compile(rf"(?:{_POINT}\n(?:[ \t,;|]*+\n)*+){{2}}", re.ASCII)  # two lines of numbers
_STARTS_LIKE_A_POINT = re.compile(
    r'[ \t,;|"]*[-+]?\.?\d[\d.,\xa0\u202f]*(?:[eE][-+]?\d+)?"?(?:[\t,;|]| +[-+.\d]|\s*$)'
)
_SPACED = re.compile(r'[\d."] +[-+.\d"]')


def read(head: str, body: str, stem: str, expected_end: tuple[float, ...], settled: bool) -> Reading:
    first = body[: body.index("\n")]
    delimiter = _delimiter(first)
    row = lines.split(first, delimiter)
    about, curves = layout(head, delimiter, _numeric(row, body, delimiter))
    if len(curves) > 1 and delimiter == "," and "." not in body and '"' not in body:
        raise UnreadableError(
            "commas seem to separate both its columns and its decimals; "
            "export it with a decimal point, or with semicolons or tabs between columns"
        )
    if block := _plain(body[: _end_of_points(body)], delimiter, len(row)):
        points = [(block[curve.x_column :: len(row)], block[curve.y_column :: len(row)]) for curve in curves]
        ended = True
    else:
        points, ended = _any(body, delimiter, head.count("\n") + 1, len(row), curves)
    spectra = [
        Spectrum(
            _axis(x),
            lines.as_array(y),
            curve.unit,
            curve.signal,
            measured_at=about.measured_at,
            name=curve.name if len(curves) > 1 else about.name,
            instrument=about.instrument,
            columns=dict(curve.columns),
            percent=curve.percent,
            scan=about.scan,
        )
        for curve, (x, y) in zip(curves, points, strict=True)
    ]
    if about.scan and len(row) == 2 and curves[0].signal:  # the x_a.csv or x_r.csv beside x.csv
        spectra[0].sample_id = stem.removesuffix(f"_{curves[0].signal[0]}")
    x = points[0][0]
    if about.points is None:
        near = abs(x[-1] - x[-2]) / 4
        whole = ended and any(abs(x[-1] - end) <= near for end in expected_end)
    elif about.points == len(x):
        whole = ended
    else:
        raise damaged(f"it states {about.points} points and holds {len(x)}")
    decimal = table.decimal_mark(row[1:50], delimiter) if curves[0].columns else None
    return Reading(spectra if whole or settled else [], FORMAT, whole, decimal=decimal)


def _numeric(first: list[str], body: str, delimiter: str) -> tuple[bool, ...]:
    """Which columns hold numbers. One whose first value is missing must not pass for a column of remarks."""
    numeric = [lines.value_of(cell) is not None for cell in first]
    if not all(numeric):
        for _, row in lines.cell_rows(body[: 400 * len(first)], delimiter):
            for n, cell in enumerate(row[: len(first)]):
                numeric[n] = numeric[n] or (cell != "" and lines.value_of(cell) is not None)
    return tuple(numeric)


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


def _plain(body: str, delimiter: str, width: int) -> list[float]:
    """All the numbers at once, if the body is nothing but full lines of plainly written ones."""
    if delimiter == " ":  # columns may be padded to a width
        body = "\n".join(" ".join(line.split()) for line in body.split("\n", limits.POINTS + 1))
    between = delimiter.encode()
    shape = body.encode().translate(None, b"0123456789.+-eE, ".replace(between, b""))
    limits.at_most(len(shape), limits.VALUES, "values")
    count = len(shape) // width
    if body[-1] != "\n" or shape != (between * (width - 1) + b"\n") * count:
        return []
    limits.at_most(count, limits.POINTS, "points in a spectrum")
    return lines.plain_numbers(body[:-1].replace("\n", delimiter), delimiter)


def _any(
    body: str, delimiter: str, first_line: int, width: int, curves: tuple[Curve, ...]
) -> tuple[list[tuple[list[float], list[float]]], bool]:
    """Each curve's x and y, and whether the last point is known to be complete."""
    rows: list[table.Row] = []
    footer = None
    for line, row in lines.cell_rows(body, delimiter, first_line):
        text = delimiter.join(row)
        if "\0" in text:
            raise damaged(f"line {line} has zero bytes")
        if footer is None and _STARTS_LIKE_A_POINT.match(text):
            if cause := table.misfit(row, width):
                raise UnreadableError(f"line {line}: {cause}")
            rows.append(table.Row(line, row + [""] * (width - len(row))))
            limits.at_most(len(rows), min(limits.POINTS, limits.VALUES // width), "or more points")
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
        if (point := lines.misplaced(x)) is not None:
            remedy = "correct it" if point else "if that line is a header, give it words or remove it"
            raise UnreadableError(f"its point at {x[point]:g} is out of line with the others; {remedy}")
        x.flags.writeable = False
        _last_axis = values, x
    return x
