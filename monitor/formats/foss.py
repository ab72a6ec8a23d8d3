"""FOSS .NIR and .CAL files. The latter hold reference values too."""

import numpy as np

from monitor.errors import NotASampleError, UnreadableError
from monitor.formats import limits
from monitor.formats.binary import Binary, clock, even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Array, Spectrum

CAL = 2
FILE_HEADER, RECORD_HEADER, REFERENCE_VALUES, INDEX_ENTRY = 896, 256, 128, 16
MOST_SEGMENTS, MOST_CONSTITUENTS = 7, 32


def read(file: Binary) -> Reading:
    kind, count, deleted, points, constituents = file.fields("5H", 0)
    limits.check_size(points, count)
    padded = -(-4 * points // 128) * 128
    size = RECORD_HEADER + padded + REFERENCE_VALUES
    records, rest = divmod(len(file.data) - FILE_HEADER, size + INDEX_ENTRY)
    if rest or records not in (count, count + deleted) or constituents > MOST_CONSTITUENTS:
        raise damaged(f"its size does not fit the {count} spectra of {points} points that it states")
    x = _axis(file, points)
    names = [file.text(384 + 16 * n, 16) for n in range(constituents if kind == CAL else 0)]
    instrument = file.text(130, 21)
    spectra = []
    for start in range(FILE_HEADER, FILE_HEADER + records * size, size):
        is_deleted, date = file.fields("BH", start + 15)
        y = file.points("f4", points, start + RECORD_HEADER)
        if is_deleted:
            continue
        references = np.frombuffer(file.data, "<f4", len(names), start + RECORD_HEADER + padded)
        # Zero is how the format says that the lab gave no value.
        columns = {name: str(v) if v else "" for name, v in zip(names, references, strict=True) if name}
        if day := clock(1980 + (date >> 9), date >> 5 & 15, date & 31, 0, 0):
            columns.setdefault("date", str(day.date()))
        name = file.text(start, 13)
        spectra.append(
            # Records are added to such a file, and the first must keep its id when they are.
            Spectrum(x, y, "nm", "absorbance", name, name=name, instrument=instrument, columns=columns)
        )
    if not spectra:
        raise NotASampleError("it is a FOSS file without spectra")
    file.need_filled(FILE_HEADER + records * size)  # the index follows the last reference values
    return Reading(spectra, "FOSS")


def _axis(file: Binary, points: int) -> Array:
    (segments,), (spacing,) = file.fields("H", 160), file.fields("H", 202)
    counts = file.fields(f"{MOST_SEGMENTS}H", 162)[:segments]
    if sum(counts) != points:
        raise damaged(f"it states {points} points, and {sum(counts)} in its segments")
    if spacing != 1:
        raise UnreadableError("it is a FOSS file with unevenly spaced points; export it as text or JCAMP-DX")
    starts, steps = (file.fields(f"{MOST_SEGMENTS}f", offset) for offset in (204, 232))
    return np.concatenate(
        [
            even_axis(start, start + step * (count - 1), count)
            for start, step, count in zip(starts, steps, counts, strict=False)
        ]
    )
