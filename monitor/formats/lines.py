"""From a text file or a workbook to lines, from lines to cells, and from cells to a spectrum's values."""

import csv
import math
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec
import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, limits
from monitor.formats.reading import damaged
from monitor.spectrum import Array

DELIMITERS = "\t;,| "
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_16", "utf_8", "cp1252", "latin_1", "utf_16_le"]  # likeliest first; the first needs a BOM
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity|∞|1\.#(inf|ind|qnan)0*)", re.IGNORECASE)
_LINES_IN_A_CELL, _LONGEST_CELL = 50, 50_000

# Several times faster than numpy or `float`, and as exact.
_json_floats = msgspec.json.Decoder(list[float]).decode


def texts_of(data: bytes) -> list[str]:
    """A text file's text, or each sheet of a workbook as tab-separated text. Lines end in a line feed."""
    limits.at_most(len(data), limits.FILE_BYTES, "bytes")
    if data.startswith(WORKBOOKS):
        from monitor.formats import workbook

        return workbook.sheets(data) or [""]
    text = data.decode() if data.isascii() and b"\0" not in data[:2] else _decoded(data)
    if text.endswith("\0"):
        raise damaged("it ends in zero bytes")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return [text.removesuffix("\x1a")]


def _decoded(data: bytes) -> str:
    from charset_normalizer import from_bytes

    # Its own ranking is made for prose, and takes a lone sign among numbers for the wrong encoding.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    return str(min(matches, key=lambda match: ("\0" in str(match)[:2], _ENCODINGS.index(match.encoding))))


def several_sheets() -> UnreadableError:
    return UnreadableError("more than one of its sheets holds such a table; hide or remove the others")


def records(text: str, delimiter: str, first_line: int = 1) -> Iterator[tuple[int, str]]:
    """The line number and text of each row that is not blank. A cell in quotes may run over several lines."""
    start, line = 0, first_line
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text) + 1
        record, used = text[start : end - 1], 1
        if '"' in record and record.count('"') % 2:
            following = text[start : end + _LONGEST_CELL].split("\n", _LINES_IN_A_CELL)[:_LINES_IN_A_CELL]
            used = _lines_in_record(following, delimiter)
            record = "\n".join(following[:used])
        if record:
            yield line, record
        start, line = start + len(record) + 1, line + used
        limits.at_most(line - 1, limits.LINES, "or more lines")


def _lines_in_record(following: list[str], delimiter: str) -> int:
    reader = csv.reader(following, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        next(reader)
    except csv.Error:
        return 1  # a quote that is never closed must not swallow the rows below it
    return reader.line_num


def split(record: str, delimiter: str) -> list[str]:
    """Its cells, which may still have spaces around them."""
    if len(record) > limits.POINTS and delimiter != " ":
        limits.at_most(record.count(delimiter), limits.POINTS, "columns")
    if '"' in record:
        with suppress(csv.Error):
            return next(csv.reader([record.strip(" ")], delimiter=delimiter, skipinitialspace=True))
    return record.split(None if delimiter == " " else delimiter, limits.POINTS)


def cell_rows(text: str, delimiter: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that has any."""
    for line, record in records(text, delimiter, first_line):
        if any(map(str.strip, row := split(record, delimiter))):
            yield line, row


def as_array(values: list[float]) -> Array:
    array = np.empty(len(values))
    struct.pack_into(f"{len(values)}d", array.data, 0, *values)  # a third of the time of `np.array`
    return array


class BadCellError(UnreadableError):
    def __init__(self, index: int, cell: str) -> None:
        what = f"{cells.shown(cell.strip())} is not a number" if cell.strip() else "a value is missing"
        super().__init__(f"{what}; correct it, or export the spectrum again")
        self.index = index


def plain_numbers(text: str, delimiter: str) -> list[float]:
    """All at once, with either decimal mark. Nothing, unless each cell is a number as programs write it."""
    if delimiter != ",":
        text = text.replace(",", ".").replace(delimiter, ",")
    try:
        return _json_floats(f"[{text}]")
    except (msgspec.DecodeError, UnicodeError):
        return []


def values(texts: Sequence[str]) -> Array:
    """A spectrum's values, with either decimal mark. What the instrument calls NaN or infinite is NaN."""
    found = plain_numbers("\t".join(texts), "\t")
    if len(found) == len(texts):
        return as_array(found)
    found = []
    for index, text in enumerate(texts):
        if (value := value_of(text)) is None:
            raise BadCellError(index, text)
        found.append(value)
    return as_array(found)


def value_of(text: str) -> float | None:
    try:
        if "_" not in text and math.isfinite(value := float(text.replace(",", ".").replace("−", "-"))):
            return value
    except ValueError:
        pass
    if _NOT_FINITE.fullmatch(text.strip()):
        return math.nan
    (grouped,) = cells.numbers([text.replace("%", "?")])
    return grouped if isinstance(grouped, float) else None


def is_ordered(x: Array) -> bool:
    """Whether it runs one way, but for a few small steps back where detectors overlap."""
    if not np.abs(x).max() < 1e9:
        return False
    steps = np.diff(x) * np.sign(x[-1] - x[0])
    return bool((steps > 0).mean() >= 0.95 and -steps.min() < abs(x[-1] - x[0]) / 4)


def misplaced(x: Array) -> int | None:
    """The index of a mistyped point. Where detectors overlap, the axis steps back but does not also leap."""
    steps = np.diff(x) * np.sign(x[-1] - x[0])
    for n in np.flatnonzero(steps <= 0).tolist():
        for leap, beyond, point in (n - 1, n - 2, n), (n + 1, n + 2, n + 1):
            if 0 <= beyond < len(steps) and steps[leap] > max(1.5 * steps[beyond], -steps[n]):
                return int(point)
    for end, neighbour in (0, 1), (-1, -2):
        if steps[end] > 100 * abs(x[neighbour] - x[-1 - end]) / len(x):
            return end % len(x)
    return None
