"""ASD FieldSpec and LabSpec files."""

from monitor.formats import labels
from monitor.formats.binary import Binary, clock, even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Signal, Spectrum

HEADER = 484
KINDS = {0: "f4", 1: "i4", 2: "f8"}
TRANSMITTANCE = 6
RATIOS: dict[int, Signal] = {1: "reflectance", TRANSMITTANCE: "transmittance", 8: "absorbance"}


def read(file: Binary) -> Reading:
    second, minute, hour, day, month, year = file.fields("6h", 160)
    content, first, step, number_format, points = file.fields("B4xffB4xH", 186)
    if number_format not in KINDS:
        raise damaged(f"its numbers are of the unknown format {number_format}")
    kind = KINDS[number_format]
    y = file.points(kind, points, HEADER)
    signal = RATIOS.get(content)
    if file.data[:3] != b"ASD":  # later versions store counts, whatever they say, and then the reference's
        end = HEADER + points * int(kind[1])
        has_reference, note = file.fields("H16xH", end)
        if not has_reference:
            raise labels.refusal("counts without a white reference")
        y /= file.points(kind, points, end + 20 + note)
        signal = "transmittance" if content == TRANSMITTANCE else "reflectance"
    elif signal is None:
        raise labels.refusal("counts or radiance")
    (serial,) = file.fields("H", 400)
    spectrum = Spectrum(
        even_axis(first, first + step * (points - 1), points),
        y,
        "nm",
        signal,
        measured_at=clock(year + 1900, month + 1, day, hour, minute, second),
        instrument=f"ASD {serial}" if serial else None,
    )
    return Reading([spectrum], "ASD")
