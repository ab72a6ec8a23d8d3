"""Text files and workbooks: which way their spectra lie, or why they hold none."""

import re
import zlib
from itertools import islice

from monitor.errors import NotASampleError, UnreadableError
from monitor.formats import columns, limits, lines, rows
from monitor.formats.reading import Reading, Resume

_JCAMP = re.compile(r"\s*+(?:[#$].*+\s++){0,20}?## ?(?:TITLE|JCAMP[-_ ]?DX) *=", re.IGNORECASE)
_LINE_END = re.compile(rb"\r{0,2}\n|\r")
_TIMESTAMP = re.compile(r"^.{0,24}\d\d:\d\d:\d\d", re.MULTILINE)
_LOG_NAME = re.compile(r"(?<![a-z])log(?![a-z])|log\.\w+$", re.IGNORECASE)
_NOTE_NAME = re.compile(r"^[^.]*$|\.(txt|md|ini|cfg|conf|toml|ya?ml|json|xml|html?|bat|sh)$", re.IGNORECASE)
_DATA = re.compile(r"\d[.,]\d|\d[\s,;]+\d|[\w+/]{40}|[\0-\x08]")


def read(
    data: bytes, name: str, stem: str, expected_end: tuple[float, ...], settled: bool, resume: Resume | None
) -> Reading:
    if resume and zlib.crc32(memoryview(data)[: resume.offset]) != resume.checksum:
        resume = None
    text = lines.text_of(data[: resume.head] + data[resume.offset :] if resume else data)
    if _JCAMP.match(text):
        from monitor.formats import jcamp

        return jcamp.read(text, settled)
    start = 0
    for _ in range(limits.HEAD_LINES):
        end = text.find("\n", start) + 1
        if not end:
            break
        header = rows.header_in(text[start : end - 1]) if end - start > 20 else None
        if header and not _names_columns(header, text, start, end):
            reading, complete = rows.read(
                text[:start], header, text[end:], stem, resume.lines if resume else 0, settled
            )
            if not (reading.spectra or reading.problems or resume) and reading.whole:
                raise NotASampleError("it has a header and no rows yet")
            if complete:
                reading.resume = _resume(data, text.count("\n", 0, end), resume)
            return reading
        if columns.POINTS.match(text, start) and not name.lower().endswith(".log"):
            return columns.read(text[:start], text[start:], expected_end, settled)
        start = end
    raise _no_spectrum(text, name)


def _names_columns(header: rows.Header, text: str, start: int, end: int) -> bool:
    """Whether its numbers are those of samples, or their first values, with the wavelengths down the side."""
    if header.span.start > 1 or not columns.POINTS.match(text, end):
        return False
    if header.span.start == 1 and header.names[0] and not header.ids_first:
        return False
    side = [lines.value_of(row[0]) or 0 for _, row in islice(lines.records(text[end:], header.delimiter), 20)]
    return len(side) >= limits.FEWEST_POINTS and min(side) >= 100 and lines.is_ordered(lines.as_array(side))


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
        "or as a table with a column per wavelength headed by its number"
    )
