"""Galactic SPC, as GRAMS and many instruments write it, and in its layout from before 1996."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np

from monitor.formats import labels, limits
from monitor.formats.binary import Binary, clock, even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Array, Signal, Spectrum, Unit

SHORT_Y, MULTI, OWN_LABELS, X_PER_SUBFILE, EXPLICIT_X = 0x01, 0x04, 0x20, 0x40, 0x80
HEADER, OLD_HEADER, SUBFILE_HEADER = 512, 224, 32
FLOAT = -128  # as an exponent
PERCENT = 11  # of what, it does not say
UNITS: dict[int, Unit | None] = {0: None, 1: "cm-1", 2: "um", 3: "nm"}
SIGNALS: dict[int, Signal | None] = {
    0: None,
    2: "absorbance",
    3: "kubelka-munk",
    10: "absorbance",
    PERCENT: None,
    128: "transmittance",
    129: "reflectance",
}
OTHER_X = {4: "a time trace", 5: "a time trace", 13: "a Raman spectrum", 22: "an interferogram"}
OTHER_Y = {
    1: "an interferogram",
    4: "counts",
    12: "intensities",
    13: "intensities",
    130: "a single-beam spectrum",
}


class _Header(NamedTuple):
    flags: int
    exponent: int
    points: int
    first: float
    last: float
    subfiles: int
    x_code: int
    y_code: int
    measured_at: datetime | None
    comment: str | None
    instrument: str | None
    labels_at: int
    is_old: bool = False


def read(file: Binary) -> Reading:
    header = _header(file) if file.data[1:2] == b"K" else _old_header(file)
    unit, signal, percent = _meaning(file, header)
    if not header.subfiles:
        raise damaged("it states no subfiles")
    name = header.comment if header.subfiles == 1 else None
    spectra = [
        Spectrum(x, y, unit, signal, None, header.measured_at, name, header.instrument, percent=percent)
        for x, y in _subfiles(file, header)
    ]
    whole = not (header.is_old and header.flags & MULTI)  # nothing says that no more subfiles follow
    return Reading(spectra if whole or file.settled else [], "SPC", whole)


def _header(file: Binary) -> _Header:
    flags, exponent, points, first, last, count, x_code, y_code, date = file.fields("BxxbIddIBBxxI", 0)
    moment = clock(date >> 20, date >> 16 & 15, date >> 11 & 31, date >> 6 & 31, date & 63)
    count, comment, instrument = count if flags & MULTI else 1, file.text(88, 130), file.text(45, 9)
    return _Header(
        flags, exponent, points, first, last, count, x_code, y_code, moment, comment, instrument, 218
    )


def _old_header(file: Binary) -> _Header:
    """It leaves the number of subfiles to the file's size."""
    flags, exponent, points, first, last, x_code, y_code, year, *rest = file.fields("BxbxfffBBH4B", 0)
    if not points.is_integer() or points < 0 or flags & (X_PER_SUBFILE | EXPLICIT_X):
        raise damaged("its header describes no evenly spaced points")
    points, year = int(points), year & 0xFFF
    size = SUBFILE_HEADER + points * (2 if flags & SHORT_Y else 4)
    count = -((OLD_HEADER - len(file.data)) // size) if flags & MULTI else 1
    moment, comment = clock(year + 1900 * (year < 200), *rest), file.text(64, 130)
    return _Header(
        flags, exponent, points, first, last, count, x_code, y_code, moment, comment, None, 194, True
    )


def _meaning(file: Binary, header: _Header) -> tuple[Unit | None, Signal | None, bool]:
    """The unit, the signal, and whether that is a percentage. A label in words overrules its code."""
    words = file.data[header.labels_at : header.labels_at + 30] if header.flags & OWN_LABELS else b""
    x_label, y_label, *_ = f"{words.decode('cp1252', 'replace')}\0".split("\0")
    x_code, y_code = header.x_code, header.y_code
    unit, (_, signal) = labels.unit(x_label), labels.stated("", y_label)
    if labels.is_raw(x_label):
        raise labels.refusal(f"values against {x_label!r}")
    if not signal and y_code in OTHER_Y and x_code in (*UNITS, 22):
        raise labels.refusal(OTHER_Y[y_code])
    if x_code in OTHER_X or not ((unit or x_code in UNITS) and (signal or y_code in SIGNALS)):
        raise labels.refusal(OTHER_X.get(x_code, f"SPC data of x type {x_code} and y type {y_code}"))
    return unit or UNITS[x_code], signal or SIGNALS[y_code], y_code == PERCENT or labels.is_percent(y_label)


def _subfiles(file: Binary, header: _Header) -> Iterator[tuple[Array, Array]]:
    flags, points, offset = header.flags, header.points, OLD_HEADER if header.is_old else HEADER
    if flags & X_PER_SUBFILE:
        limits.at_most(header.subfiles, limits.ROWS, "spectra")
    else:
        limits.check_size(points, header.subfiles)
        x = file.axis(points, offset) if flags & EXPLICIT_X else even_axis(header.first, header.last, points)
        offset += 4 * points if flags & EXPLICIT_X else 0
    for _ in range(header.subfiles):
        own_exponent, own_points = file.fields("xb14xI", offset)
        offset += SUBFILE_HEADER
        if flags & X_PER_SUBFILE:
            points, x = own_points, file.axis(own_points, offset)
            offset += 4 * points
        power = own_exponent if flags & MULTI and header.exponent != FLOAT else header.exponent
        size = 2 if flags & SHORT_Y and power != FLOAT else 4
        y = file.points("f4" if power == FLOAT else f"i{size}", points, offset)
        if power != FLOAT:
            y = (_high_word_first(y) if header.is_old and size == 4 else y) * 2.0 ** (power - 8 * size)
        offset += size * points
        yield x, y


def _high_word_first(integers: Array) -> Array:
    return integers.astype("<i4").view("<i2").reshape(-1, 2)[:, ::-1].ravel().view("<i4").astype(np.float64)
