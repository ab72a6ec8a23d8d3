"""Galactic SPC, as GRAMS and many instruments write it."""

from monitor.errors import UnreadableError
from monitor.formats import labels, limits
from monitor.formats.binary import Binary, clock, even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Signal, Spectrum, Unit

SHORT_Y, MULTI, X_PER_SUBFILE, EXPLICIT_X = 0x01, 0x04, 0x40, 0x80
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
OTHER_Y = {1: "an interferogram", 4: "counts", 130: "a single-beam spectrum"}


def read(data: bytes) -> Reading:
    file = Binary(data)
    if data[1:2] != b"K":
        raise UnreadableError("it is an SPC file in the layout from before 1996; save it as a new one")
    flags, exponent, points, first, last, count, x_code, y_code, date = file.fields("BxxbIddIBBxxI", 0)
    if y_code in OTHER_Y and x_code in (*UNITS, 22):
        raise labels.refusal(OTHER_Y[y_code])
    if x_code not in UNITS or y_code not in SIGNALS:
        raise labels.refusal(OTHER_X.get(x_code, f"SPC data of x type {x_code} and y type {y_code}"))
    count = count if flags & MULTI else 1
    if not count:
        raise damaged("it states no subfiles")
    offset = 512
    if flags & X_PER_SUBFILE:
        limits.at_most(count, limits.ROWS, "spectra")
    else:
        limits.check_size(points, count)
        x = file.axis(points, offset) if flags & EXPLICIT_X else even_axis(first, last, points)
        offset += 4 * points if flags & EXPLICIT_X else 0
    measured_at = clock(date >> 20, date >> 16 & 15, date >> 11 & 31, date >> 6 & 31, date & 63)
    spectra = []
    for _ in range(count):
        own_exponent, own_points = file.fields("xb14xI", offset)
        offset += 32
        if flags & X_PER_SUBFILE:
            points, x = own_points, file.axis(own_points, offset)
            offset += 4 * points
        power = own_exponent if flags & MULTI and exponent != FLOAT else exponent
        size = 2 if flags & SHORT_Y and power != FLOAT else 4
        if power == FLOAT:
            y = file.points("f4", points, offset)
        else:
            y = file.points(f"i{size}", points, offset) * 2.0 ** (power - 8 * size)
        offset += size * points
        spectra.append(
            Spectrum(
                x,
                y,
                UNITS[x_code],
                SIGNALS[y_code],
                measured_at=measured_at,
                name=file.text(88, 130) if count == 1 else None,
                instrument=file.text(45, 9),
                percent=y_code == PERCENT,
            )
        )
    return Reading(spectra, "SPC")
