"""What reading a file gives."""

from dataclasses import dataclass, field
from typing import NamedTuple

from monitor.errors import UnreadableError
from monitor.spectrum import Spectrum


class Resume(NamedTuple):
    """How far a table with a row per spectrum has been read."""

    head: int  # bytes up to the end of its header
    offset: int  # bytes up to the end of its last complete line
    lines: int  # between the two
    checksum: int  # CRC-32 of the bytes before `offset`


@dataclass(slots=True)
class Reading:
    spectra: list[Spectrum]
    format: str
    whole: bool = True
    problems: list[str] = field(default_factory=list)  # rows that could not be read, each with its place
    resume: Resume | None = None
    decimal: str | None = None  # the decimal mark that a table shows, for `cells.numbers`


def damaged(cause: str) -> UnreadableError:
    return UnreadableError(f"{cause}, so it is cut short or damaged; save or copy it again")
