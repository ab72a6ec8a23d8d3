"""Thermo OMNIC .SPA."""

from datetime import UTC, datetime, timedelta

from monitor.errors import UnreadableError
from monitor.formats import labels
from monitor.formats.binary import Binary, even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Signal, Spectrum, Unit

HEADER, VALUES = 2, 3
EPOCH = datetime(1899, 12, 31, tzinfo=UTC)
UNITS: dict[int, Unit] = {1: "cm-1", 3: "nm", 4: "um"}
SIGNALS: dict[int, Signal] = {
    11: "reflectance",
    12: "absorbance",
    16: "transmittance",
    17: "absorbance",
    20: "kubelka-munk",
    21: "reflectance",
}
IN_PERCENT = (11, 16)
OTHERS = {15: "a single-beam spectrum", 22: "an interferogram", 31: "a Raman spectrum"}


def read(file: Binary) -> Reading:
    count, seconds = file.fields("HI", 294)
    entries = [file.fields("BxII", 304 + 16 * n) for n in range(count)]
    headers, blocks = ([entry[1:] for entry in entries if entry[0] == key] for key in (HEADER, VALUES))
    if not (headers and blocks):
        raise damaged("its directory lists no spectrum")
    if len(blocks) > 1:
        raise UnreadableError("it is an OMNIC group; save each spectrum as a .SPA file")
    (header, _), (start, length) = headers[0], blocks[0]
    points, x_code, y_code, first, last = file.fields("4xIB3xB3xff", header)
    y = file.points("f4", points, start)
    if length < 4 * points:
        raise damaged(f"it states {points} points and holds {length // 4}")
    if x_code not in UNITS or y_code not in SIGNALS:
        raise labels.refusal(OTHERS.get(y_code, f"OMNIC data of x type {x_code} and y type {y_code}"))
    spectrum = Spectrum(
        even_axis(first, last, points),
        y,
        UNITS[x_code],
        SIGNALS[y_code],
        measured_at=EPOCH + timedelta(seconds=seconds) if seconds else None,
        name=file.text(30, 256),
        percent=y_code in IN_PERCENT,
    )
    return Reading([spectrum], "OMNIC")
