"""PerkinElmer .sp."""

import re
from datetime import datetime

from monitor.formats import cells, labels
from monitor.formats.binary import Binary, even_axis
from monitor.formats.reading import Reading, damaged
from monitor.spectrum import Spectrum

DATA_SET, RANGE, POINTS, X_UNIT, Y_UNIT, VALUES, HISTORY, NAME = (
    120, 35698, 35701, 35703, 35704, 35708, 35711, 35713,
)  # fmt: skip
MOST_MEMBERS = 1000
_TIME = re.compile(
    rb"[A-Za-z]{3} ([A-Za-z]{3} [ \d]\d \d\d:\d\d:\d\d \d{4})(?:[^\0]{0,80}?(\(GMT[-+][\d:]+\)))?"
)


def read(file: Binary) -> Reading:
    members = _members(file)

    def text(member: int) -> str:
        if member not in members:
            return ""
        return file.text(members[member].start + 2, *file.fields("H", members[member].start)) or ""

    (points,), (size,) = file.fields("i", members[POINTS].start), file.fields("I", members[VALUES].start)
    y = file.points("f8", points, members[VALUES].start + 4)
    if size != 8 * points:
        raise damaged(f"it states {points} points and holds {size // 8}")
    first, last = file.fields("dd", members[RANGE].start)
    unit, signal = labels.stated(text(X_UNIT), text(Y_UNIT))
    spectrum = Spectrum(
        even_axis(first, last, points),
        y,
        unit,
        signal,
        measured_at=_created(file.data[members.get(HISTORY, slice(0))]),
        name=text(NAME) or None,
        percent=labels.is_percent(text(Y_UNIT)),
    )
    return Reading([spectrum], "PerkinElmer")


def _members(file: Binary) -> dict[int, slice]:
    """Where each member's content lies, after its type tag."""
    block, length = file.fields("Hi", 44)
    members, offset, end = {}, 50, 50 + length
    file.need(end)
    for _ in range(MOST_MEMBERS):
        if block != DATA_SET or offset >= end:
            break
        member, length = file.fields("HI", offset)
        members[member] = slice(offset + 8, offset + 6 + length)
        offset += 6 + length
    if not members.keys() >= {RANGE, POINTS, VALUES}:
        raise damaged("it lacks the axis or the values of a spectrum")
    return members


def _created(history: bytes) -> datetime | None:
    """The history runs from the latest step back to the scan."""
    steps = _TIME.findall(history)
    return cells.file_time(b" ".join(steps[-1]).decode()) if steps else None
