"""From a text file or a workbook to lines, from lines to cells, and from cells to a spectrum's values."""

import csv
import math
import re
import struct
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, limits
from monitor.formats.reading import damaged
from monitor.spectrum import Array

DELIMITERS = "\t;,| "
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "latin_1"]
_NOT_FINITE = re.compile(r"[-+]?(nan|inf|infinity|∞|1\.#(inf|ind|qnan)0*)", re.IGNORECASE)
_LINES_IN_A_CELL = 50

# Several times faster than numpy or `float`, and as exact.
json_floats = msgspec.json.Decoder(list[float]).decode


def text_of(data: bytes) -> str:
    """Lines end in a line feed. A workbook becomes tab-separated text, so that one reader serves both."""
    limits.at_most(len(data), limits.FILE_BYTES, "bytes")
    if data.startswith(WORKBOOKS):
        from monitor.formats import workbook

        return workbook.as_text(data)
    if data.isascii() and b"\0" not in data[:2]:
        text = data.decode()
    else:
        from charset_normalizer import from_bytes

        text = str(from_bytes(data, cp_isolation=_ENCODINGS, threshold=10).best() or "\0")
    if text.endswith("\0"):
        raise damaged("it ends in zero bytes")
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removesuffix("\x1a")


def split(line: str, delimiter: str) -> list[str]:
    """The cells of one line. They may still have spaces around them."""
    return _record([line], 0, delimiter)[0]


def records(text: str, delimiter: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row that is not empty."""
    limits.at_most(text.count("\n"), limits.ROWS + limits.HEAD_LINES, "lines")
    lines, index = text.split("\n"), 0
    while index < len(lines):
        row, used = _record(lines, index, delimiter)
        if any(map(str.strip, row)):
            yield first_line + index, row
        index += used


def _record(lines: list[str], index: int, delimiter: str) -> tuple[list[str], int]:
    """The cells that start on this line, and how many lines they take."""
    line = lines[index]
    if len(line) > limits.POINTS and delimiter != " ":
        limits.at_most(line.count(delimiter), limits.POINTS, "columns")
    if '"' in line:
        following = lines[index : index + _LINES_IN_A_CELL]
        # A quote that is never closed must not swallow the rows below it.
        for strict, source in (True, following), (False, [line]):
            padded = (text.strip(" ") + "\n" for text in source)
            reader = csv.reader(padded, delimiter=delimiter, skipinitialspace=True, strict=strict)
            try:
                return next(reader), reader.line_num
            except csv.Error:
                continue
    return line.split(None if delimiter == " " else delimiter, limits.POINTS), 1


def as_array(values: list[float]) -> Array:
    array = np.empty(len(values))
    struct.pack_into(f"{len(values)}d", array.data, 0, *values)  # a third of the time of `np.array`
    return array


class BadCellError(UnreadableError):
    def __init__(self, index: int, cell: str) -> None:
        what = f"{cells.shown(cell.strip())} is not a number" if cell.strip() else "a value is missing"
        super().__init__(f"{what}; correct it, or export the spectrum again")
        self.index = index


def values(texts: Sequence[str]) -> Array:
    """A spectrum's values, with either decimal mark. What the instrument calls NaN or infinite is NaN."""
    try:
        found = json_floats("[" + "\0".join(texts).replace(",", ".").replace("\0", ",") + "]")
        if len(found) == len(texts):
            return as_array(found)
    except msgspec.DecodeError:
        pass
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
