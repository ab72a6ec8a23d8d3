"""Text files and workbooks: which way their spectra lie, or why they hold none."""

import re
import zlib
from itertools import dropwhile, islice

import numpy as np

from monitor.errors import NotASampleError, UnreadableError
from monitor.formats import columns, labels, limits, lines, preamble, rows, table
from monitor.formats.reading import Reading, Resume
from monitor.formats.wavelengths import Header, header_in
from monitor.spectrum import Array

_JCAMP = re.compile(r"\s*+(?:[#$].*+\s++){0,20}?## ?(?:TITLE|JCAMP[-_ ]?DX) *=", re.IGNORECASE)
_NOT_ASCII = bytes(range(128, 256))
_LINE_END = re.compile(rb"\r{0,2}\n|\r")
_TIMESTAMP = re.compile(r"^.{0,24}\d\d:\d\d:\d\d", re.MULTILINE)
_LOG_NAME = re.compile(r"(?<![a-z])log(?![a-z])|log\.\w+$", re.IGNORECASE)
_NOTE_NAME = re.compile(r"^[^.]*$|\.(txt|md|ini|cfg|conf|toml|ya?ml|json|xml|html?|bat|sh)$", re.IGNORECASE)
_WAVELENGTH_FIRST = re.compile(r"\W*[12]?\d{3,4}\b")
_DATA = re.compile(r"\d[.,]\d|\d[\s,;]+\d|[\w+/]{40}|[\0-\x08]")


def read(
    data: bytes, name: str, stem: str, expected_end: tuple[float, ...], settled: bool, resume: Resume | None
) -> Reading:
    if resume and zlib.crc32(memoryview(data)[: resume.offset]) != resume.checksum:
        resume = None
    if not settled and not data.startswith(lines.WORKBOOKS):
        # Half a character would pass for another encoding, and half a CRLF for the end of a row.
        data = data.rstrip(_NOT_ASCII)
        if data.endswith(b"\r") and b"\n" in data:
            data = data.rstrip(b"\r")
    found, refusals = [], []
    for text in lines.texts_of(data[: resume.head] + data[resume.offset :] if resume else data):
        try:
            found.append(_read(text, name, stem, expected_end, settled, resume))
        except UnreadableError as refusal:
            refusals.append((len(text), refusal))
    if not found:
        raise max(refusals, key=lambda sized: sized[0])[1]
    if len(found) > 1:
        raise lines.several_sheets()
    reading, head_lines = found[0]
    if head_lines:
        reading.resume = _resume(data, head_lines, resume)
    return reading


def _read(
    text: str, name: str, stem: str, expected_end: tuple[float, ...], settled: bool, resume: Resume | None
) -> tuple[Reading, int]:
    """With the number of lines down to the header, if more rows can be read under it, else 0."""
    if _JCAMP.match(text):
        from monitor.formats import jcamp

        return jcamp.read(text, settled), 0
    start = 0
    for line in range(1, limits.HEAD_LINES + 1):
        end = text.find("\n", start) + 1 or len(text)
        header = header_in(text[start:end].rstrip("\n")) if end - start > 20 else None
        if header and not _names_columns(header, text, end):
            about = preamble.parse(text[:start])
            return _rows(
                header.labelled(about.x_label, about.y_label), line, text[end:], stem, settled, resume
            )
        # Numbered samples side by side may have an empty corner, as pandas writes them.
        has_corner = text[start : start + 1] in ",;|\t" and text[end : end + 1].isdigit()
        if columns.POINTS.match(text, start) and not has_corner and not _is_log(name, text[start:end]):
            return columns.read(text[:start], text[start:], stem, expected_end, settled), 0
        if end == len(text):
            break
        start = end
    raise _no_spectrum(text, name)


def _rows(
    header: Header, line: int, body: str, stem: str, settled: bool, resume: Resume | None
) -> tuple[Reading, int]:
    below = body[: body.find("\n") + 1]
    if units := _units_in(below, header):
        header, line, body = header.labelled(units, units), line + 1, body[len(below) :]
    reading, holds = rows.read(header, line, body, resume.lines + 1 if resume else 1, stem, settled)
    has_rows = bool(reading.spectra or reading.problems or resume)
    if reading.whole and not has_rows:
        raise NotASampleError("it has a header and no rows yet")
    return reading, line if holds and has_rows else 0


def _units_in(line: str, header: Header) -> str | None:
    """The unit or signal that the line under the header gives to the wavelengths' columns."""
    words = {table.tidy(cell) for cell in lines.split(line, header.delimiter)[header.span]} - {""}
    return next(
        (word for word in words if len(words) == 1 and (labels.unit(word) or labels.signal(word))), None
    )


def _is_log(name: str, first_point: str) -> bool:
    """A .log file with columns of numbers, unless the first could be a wavelength or a wavenumber."""
    return name.lower().endswith(".log") and not _WAVELENGTH_FIRST.match(first_point)


def _names_columns(header: Header, text: str, end: int) -> bool:
    """Whether its numbers are those of samples, or their first values, with the wavelengths down the side."""
    x, start = header.x, header.span.start
    # As in corn01, corn02 or S101, S102. No spectrum in steps of 1 nm is so short.
    counts = start == 1 and not (x % 1).any() and (x.min() < 100 or np.ptp(x) == len(x) - 1 < 100)
    if not (start == 0 or header.ids_first or counts):
        return False
    side = _side(text[end : end + 100 * end], header.delimiter)
    if len(side) < limits.FEWEST_POINTS or not lines.is_ordered(side):
        return False
    if counts and not header.ids_first and (header.names[0] or x.min() >= 100):
        # Sample numbers down the side may rise too, but by one, or unevenly.
        steps = np.abs(np.diff(side))
        if (steps == 1).any() or steps.max() > 1.2 * steps.min():
            return False
    return bool(side.min() >= 100 or (x.min() < 100 and side.min() > 0.1 and (side % 1).any()))


def _side(text: str, delimiter: str) -> Array:
    """The first numbers of the first column, below any rows of properties."""
    column = (lines.value_of(row[0]) for _, row in islice(lines.cell_rows(text, delimiter), 50))
    numbers = dropwhile(lambda value: value is None, column)
    return lines.as_array([value or 0 for value in islice(numbers, 20)])


def _resume(data: bytes, head_lines: int, before: Resume | None) -> Resume | None:
    """None for workbooks and UTF-16, where a byte with the value of a line feed need not be one."""
    if before is None:
        if data.startswith(lines.WORKBOOKS) or b"\0" in data[:100]:
            return None
        head = next(islice(_LINE_END.finditer(data), head_lines - 1, None)).end()
        if data[head - 1 : head] != b"\n":
            return None
        before = Resume(head, head, 0, zlib.crc32(data[:head]))
    offset = data.rfind(b"\n") + 1
    return Resume(
        before.head,
        offset,
        before.lines + data.count(b"\n", before.offset, offset),
        zlib.crc32(memoryview(data)[before.offset : offset], before.checksum),
    )


def _no_spectrum(text: str, name: str) -> UnreadableError:
    """Only what is clearly something else may be passed over in silence."""
    start = text[:20_000].strip()
    if not start:
        return NotASampleError("it is empty")
    data_like, line_count = len(_DATA.findall(start)), start.count("\n") + 1
    is_log = _LOG_NAME.search(name) or len(_TIMESTAMP.findall(start)) > line_count / 2
    if (is_log and data_like < 10 * line_count) or (_NOTE_NAME.search(name) and data_like < 10):
        return NotASampleError("it is a log or a note, not a spectrum")
    return UnreadableError(
        "no spectrum was found in it; export it as JCAMP-DX, as two columns of numbers, "
        "or as a table with a column per wavelength headed by its number, in order"
    )
