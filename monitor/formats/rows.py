"""Tables with a row per spectrum, and a column per wavelength headed by its number."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from monitor.errors import UnreadableError
from monitor.formats import cells, labels, limits, lines, table
from monitor.formats.reading import Reading
from monitor.formats.wavelengths import Header, header_of, not_a_wavelength
from monitor.spectrum import Array, Spectrum

FORMAT = "table"
TIME_HEADERS = (
    *("measured at", "timestamp", "date time", "scan time", "horodatage", "zeitstempel", "fecha y hora"),
    *("date", "datum", "fecha", "time"),
)
INSTRUMENT_HEADERS = (
    *("instrument", "spectrometer", "instrument serial number", "serial number"),
    "numéro de série instrument",
)
SUMMARIES = frozenset({"total", "grandtotal", "sum", "mean", "average", "stdev", "stddev"})
_THOUSANDS = re.compile(r"\D*[1-9]\d?([.,])\d{3}\D*")


def read(
    header: Header, header_line: int, body: str, first: int, stem: str, settled: bool
) -> tuple[Reading, bool]:
    """The rows of a `body` that starts `first` lines below the header, and whether that holds to the end."""
    if header.fault:
        raise UnreadableError(header.fault)
    whole = not body[body.rfind("\n") + 1 :].strip()
    if not (whole or settled):
        body = body[: body.rfind("\n") + 1]
    reading, holds = Reading([], FORMAT, whole), True
    found: list[tuple[int, list[str], Array]] = []
    names, span = header.names, header.span
    for line, record in lines.records(body, header.delimiter, header_line + first):
        if plain := _plain(record, header):
            others, y = plain
        else:
            row = lines.split(record, header.delimiter)
            if _is_no_sample(row, line == header_line + 1):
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
            others = row[: span.start] + (row + [""] * (len(names) - len(row)))[span.stop : len(names)]
        limits.check_size(len(y), len(found) + 1)
        found.append((line - header_line, [table.tidy(cell) for cell in others], y))
    if found:
        _check_neighbours(header, found)
        reading.spectra = _spectra(header, found, stem)
        sample = lines.split(body[: 40 * len(names)].lstrip("\n").partition("\n")[0], header.delimiter)
        reading.decimal = table.decimal_mark([cell.strip() for cell in sample[span][:50]], header.delimiter)
        _check_thousands(names[span.start], reading.decimal)
    return reading, holds


def _plain(record: str, header: Header) -> tuple[list[str], Array] | None:
    """An ordinary row's other cells and its spectrum, without making a string of every value."""
    delimiter, span = header.delimiter, header.span
    *before, rest = record.split(delimiter, span.start)
    spectrum, *after = rest.rsplit(delimiter, len(header.names) - span.stop)
    values = lines.plain_numbers(spectrum, delimiter)
    others = lines.split(delimiter.join([*before, "0", *after]), delimiter)
    if len(values) != len(header.x) or len(others) + len(values) - 1 != len(header.names):
        return None
    first = table.tidy(others[0] if before else spectrum.partition(delimiter)[0])
    if _may_be_header(first, header) or cells.key(first) in SUMMARIES:
        return None
    del others[span.start]
    return others, lines.as_array(values)


def _is_no_sample(row: list[str], is_first: bool) -> bool:
    return not any(map(str.strip, row)) or table.is_comment(row) or (is_first and table.is_units(row))


def _may_be_header(first: str, header: Header) -> bool:
    return first == header.names[0] or (header.ids_first and labels.is_axis(first))


def _check_thousands(title: str, decimal: str | None) -> None:
    if (found := _THOUSANDS.fullmatch(title)) and decimal not in (None, found[1]):
        raise UnreadableError(
            f"the wavelength {cells.shown(title)} seems to have a thousands separator; remove those"
        )


def _check_neighbours(header: Header, found: list[tuple[int, list[str], Array]]) -> None:
    """If the first or last wavelength is blank or mistyped, only the values below it show what it was."""
    start, stop = header.span.start, header.span.stop
    for column, among_others, end in (start - 1, start - 1, 0), (stop, start, -1):
        name = header.names[column] if 0 <= column < len(header.names) else None
        spoilt = name is not None and _is_spoilt(name, header.names[header.span][end])
        if spoilt and all(_continues(others[among_others], y, end) for _, others, y in found[:20]):
            raise UnreadableError(not_a_wavelength(header.names, column))


def _is_spoilt(name: str, neighbour: str) -> bool:
    """Blank, a spreadsheet's error such as #REF!, or like the wavelength beside it but for a slip."""
    is_alike = abs(len(name) - len(neighbour)) <= 2 and sum(map(str.isdigit, name)) >= 2
    return cells.is_missing(name) or is_alike or re.search(r"^#|\d{3}", name) is not None


def _continues(cell: str, y: Array, end: int) -> bool:
    value = lines.value_of(cell)
    if value is None or value.is_integer():
        return False
    return bool(abs(value - y[end]) <= 3 * np.abs(np.diff(y)).max())


def _header_again(row: list[str], header: Header) -> Header | None:
    """Exports get joined end to end, and software repeats its header when it is restarted."""
    first = table.tidy(row[0])
    if _may_be_header(first, header):
        again = header_of([table.tidy(cell) for cell in row], header.delimiter)
        if again and (first or again.x.min() >= min(header.x.min(), 100)):
            return again
    return None


def _values(row: list[str], header: Header, line: int) -> Array:
    width, span = len(header.names), header.span
    if len(row) < width and any(header.names[len(row) :]):
        raise UnreadableError(
            f"line {line}: it has {len(row)} cells and the header has {width}; complete or remove the row"
        )
    # An extra cell is harmless if it is empty, unless a value may have been pushed out of the spectrum.
    pushed = len(row) > width > span.stop and lines.value_of(row[span.stop]) is not None
    if cause := table.misfit(row, width, strict=pushed and header.delimiter == ","):
        raise UnreadableError(f"line {line}: {cause}")
    if span.start and cells.key(row[0]) in SUMMARIES:
        raise UnreadableError(
            f"line {line}: {cells.shown(row[0])} looks like a summary of other rows; remove or rename it"
        )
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
    if twice := [name for name, count in Counter(about.headers).items() if name and count > 1]:
        raise UnreadableError(f"two columns are headed {cells.shown(twice[0])}; rename or remove one")
    id_column, instrument = 0 if header.ids_first else about.id_column, _optional(about, *INSTRUMENT_HEADERS)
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


def time_cells(about: table.Table, *preferred: str) -> list[str]:
    """Each row's time as text, joined where the date and the time of day have a column each."""
    column = about.find(*preferred, *TIME_HEADERS)
    clock = _optional(about, "time", "zeit", "uhrzeit", "heure", "hora")
    if column is None:
        return [""] * len(about.rows)
    if clock is None or clock == column:
        return about.column(column)
    pairs = zip(about.column(column), about.column(clock), strict=True)
    return [day if ":" in day else f"{day} {time}" for day, time in pairs]


def _optional(about: table.Table, *names: str) -> int | None:
    """Doubt about such a column is no reason to lose the spectra."""
    try:
        return about.find(*names)
    except UnreadableError:
        return None


def _times(about: table.Table) -> Sequence[datetime | None]:
    try:
        texts = time_cells(about)
    except UnreadableError:  # several columns could be the time
        return [None] * len(about.rows)
    # A bare number under `time` is a duration, and a date alone says less than the file's own time.
    moments = cells.moments([text if ":" in text else "" for text in texts])
    return [moment if isinstance(moment, datetime) else None for moment in moments]
