"""Tables with a row per spectrum, and a column per wavelength headed by its number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import groupby

import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, labels, limits, lines, table
from monitor.formats.reading import Reading
from monitor.spectrum import Array, Signal, Spectrum, Unit

FORMAT = "table"
TIME_HEADERS = (
    *("measured at", "timestamp", "date time", "scan time", "horodatage", "zeitstempel", "fecha y hora"),
    *("date", "datum", "fecha", "time"),
)
INSTRUMENT_HEADERS = (
    *("instrument", "spectrometer", "instrument serial number", "serial number"),
    "numéro de série instrument",
)
_WAVELENGTH = re.compile(r"(\D{0,24}?)(\d+(?:[.,]\d+)*(?:[eE][-+]?\d+)?)(\D{0,16}(?:1[)\]]?)?)", re.ASCII)


@dataclass(frozen=True, eq=False)
class Header:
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
            if header := _header(names, delimiter):
                return header
    return None


def _header(names: list[str], delimiter: str) -> Header | None:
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
    for stray in (n for other, words in spans if words == (before, after) for n in other if n not in run):
        if len(run) > 2 * limits.FEWEST_POINTS or stray in (span.start - 2, span.stop + 1):
            split_at = span.start - 1 if stray < span.start else span.stop
            raise UnreadableError(
                f"column {split_at + 1} of the header, {cells.shown(names[split_at])}, lies among the "
                "wavelengths but is not one; correct it, or move that column"
            )
    words = f"{before} {after}"
    x.flags.writeable = False
    ids_first = span.start == 1 and labels.is_axis(names[0])
    unit = labels.unit(words) or (labels.unit(names[0]) if ids_first else None)
    signal = labels.signal(words) if len(words.strip(" _.")) > 1 else None  # A1100 may be just a name
    return Header(delimiter, names, span, x, unit, signal, labels.is_percent(words), ids_first)


def _is_axis(x: Array) -> bool:
    """Small numbers could be a spectrum's values, so micrometres must also be about evenly spaced."""
    if len(x) < limits.FEWEST_POINTS or not lines.is_ordered(x):
        return False
    steps = np.abs(np.diff(x))
    return bool(x.min() >= 100 or steps.max() < 10 * np.median(steps))


def read(
    title: str, header: Header, body: str, stem: str, skipped: int, settled: bool
) -> tuple[Reading, bool]:
    """The rows, and whether the header still holds at the end of them.

    `skipped` lines that lay between the header and `body` were read before.
    """
    whole = not body[body.rfind("\n") + 1 :].strip()
    if not (whole or settled):
        body = body[: body.rfind("\n") + 1]
    header_line = title.count("\n") + 1
    reading, holds = Reading([], FORMAT, whole), True
    found: list[tuple[int, list[str], Array]] = []
    names, span = header.names, header.span
    for line, row in lines.records(body, header.delimiter, header_line + skipped + 1):
        if table.is_comment(row):
            continue
        if again := _header_again(row, header):
            if holds := again.names[1:] == names[1:]:
                continue
            reading.problems.append(
                f"line {line}: a different header begins, and the rows below it were not read; "
                "put them in a file of their own"
            )
            break
        try:
            y = _values(row, header, line)
        except UnreadableError as error:
            reading.problems.append(str(error))
            continue
        limits.check_size(len(y), len(found) + 1)
        others = row[: span.start] + row[span.stop : len(names)] + [""] * (len(names) - len(row))
        found.append((line - header_line, [table.tidy(cell) for cell in others], y))
    if found:
        reading.spectra = _spectra(header, found, stem)
        sample = [*names[span][:50], *body[:2000].split(header.delimiter)[:-1]]
        reading.decimal = table.decimal_mark([cell.strip('" ') for cell in sample], header.delimiter)
    return reading, holds


def _header_again(row: list[str], header: Header) -> Header | None:
    """Exports get joined end to end, and software repeats its header when it is restarted."""
    first = table.tidy(row[0])
    if first == header.names[0] or (header.ids_first and labels.is_axis(first)):
        again = _header([table.tidy(cell) for cell in row], header.delimiter)
        if again and (first or again.x.min() >= min(header.x.min(), 100)):
            return again
    return None


def _values(row: list[str], header: Header, line: int) -> Array:
    width, span = len(header.names), header.span
    if len(row) < (width if header.delimiter == " " else span.stop):
        raise UnreadableError(
            f"line {line}: it has {len(row)} cells and the header has {width}; complete or remove the row"
        )
    if cause := table.misfit(row, width):
        raise UnreadableError(f"line {line}: {cause}")
    try:
        return lines.values(row[span])
    except lines.BadCellError as error:
        raise UnreadableError(f"line {line}, column {header.names[span][error.index]}: {error}") from None


def _spectra(header: Header, found: list[tuple[int, list[str], Array]], stem: str) -> list[Spectrum]:
    names = header.names[: header.span.start] + header.names[header.span.stop :]
    used = [n for n, name in enumerate(names) if name or any(others[n] for _, others, _ in found)]
    about = table.Table(
        [names[n] for n in used], [table.Row(line, [others[n] for n in used]) for line, others, _ in found]
    )
    if twice := [name for name in about.headers if name and about.headers.count(name) > 1]:
        about.find(twice[0])  # raises, naming it
    id_column, instrument = 0 if header.ids_first else about.id_column, about.find(*INSTRUMENT_HEADERS)
    keyed = [(n, name) for n, name in enumerate(about.headers) if name and n != id_column]
    spectra = []
    for (number, row), (_, _, y), moment in zip(about.rows, found, _times(about), strict=True):
        name = None if id_column is None else row[id_column] or None
        spectra.append(
            Spectrum(
                header.x,
                y,
                header.unit,
                header.signal,
                # The first row cannot know whether more will follow, and must keep its id if they do.
                sample_id=name or (stem if number == 1 else f"{stem}-{number}"),
                measured_at=moment,
                name=name,
                instrument=None if instrument is None else row[instrument] or None,
                columns={column: row[n] for n, column in keyed},
                percent=header.percent,
            )
        )
    return spectra


def _times(about: table.Table) -> Sequence[datetime | None]:
    column, clock = about.find(*TIME_HEADERS), about.find("time", "zeit", "uhrzeit", "heure", "hora")
    if column is None:
        return [None] * len(about.rows)
    texts = about.column(column)
    if clock is not None and clock != column:
        texts = [
            day if ":" in day else f"{day} {time}"
            for day, time in zip(texts, about.column(clock), strict=True)
        ]
    # A bare number under `time` is a duration, and a date alone says less than the file's own time.
    moments = cells.moments([text if ":" in text else "" for text in texts])
    return [moment if isinstance(moment, datetime) else None for moment in moments]
