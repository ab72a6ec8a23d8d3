"""The first half of the one path from bytes to result: what a file holds, and what each spectrum is."""

import hashlib
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from monitor import formats
from monitor.formats import Resume
from monitor.settings import Settings
from monitor.spectrum import Spectrum
from monitor.workflows import naming, stored
from storage import chain, clock
from storage.records import Refusal


class File(NamedTuple):
    source: str  # its path below the watched folder, with forward slashes
    data: bytes
    modified: float  # seconds since 1970
    settled: bool = True
    resume: Resume | None = None
    was_read: bool = False  # in an earlier state


@dataclass(slots=True, eq=False)
class Scan:
    spectrum: Spectrum
    names: naming.Names
    measured_at: str
    source: str
    source_hash: bytes
    identity: bytes
    alone: bool  # in its file
    was_read: bool = False  # its file, in an earlier state

    def refusal(self, reason: object) -> Refusal:
        which = "" if self.alone else f"sample {self.names.sample_id}: "
        return Refusal(self.source, self.source_hash, self.measured_at, f"{which}{reason}")


@dataclass(slots=True, eq=False)
class Contents:
    scans: list[Scan] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)  # rows that could not be read
    whole: bool = True
    resume: Resume | None = None
    decimal: str | None = None  # the mark in a table's numbers


def open_file(path: Path) -> File:
    """One that a person named."""
    return File(path.as_posix(), formats.load(path), path.stat().st_mtime)


def read(settings: Settings, file: File, expected_end: tuple[float, ...] = ()) -> Contents:
    reading = formats.read(
        file.data,
        file.source.rpartition("/")[2],
        expected_end=expected_end,
        settled=file.settled,
        resume=file.resume,
    )
    refusals = [refusal(file, problem) for problem in reading.problems]
    contents = Contents([], refusals, reading.whole, reading.resume, reading.decimal)
    source, digest, modified = chain.text(file.source), hashlib.sha256(file.data).digest(), _modified(file)
    alone = len(reading.spectra) == 1 and reading.resume is None and not reading.spectra[0].columns
    for spectrum in reading.spectra:
        spectrum.sample_id = chain.text(spectrum.sample_id or "")
        spectrum.signal = spectrum.signal or settings.files.signal
        # An instrument's clock that runs ahead would make its spectrum "the latest" until that time came.
        own = spectrum.measured_at and clock.stamp(spectrum.measured_at)
        measured_at = own if own and own <= clock.now() else modified
        names = naming.names(settings, source, spectrum, alone)
        scan = Scan(spectrum, names, measured_at, source, digest, _identity(spectrum), alone, file.was_read)
        contents.scans.append(scan)
    return contents


def refusal(file: File, reason: object) -> Refusal:
    digest = hashlib.sha256(file.data).digest()
    return Refusal(chain.text(file.source), digest, _modified(file), chain.text(str(reason)))


def _identity(spectrum: Spectrum) -> bytes:
    """One scan may be saved as several files whose values differ, and then says so itself."""
    content = spectrum.scan.encode() if spectrum.scan else stored.to_bytes(spectrum.y)
    return hashlib.sha256(f"{spectrum.sample_id}\0".encode() + content).digest()[:16]


def _modified(file: File) -> str:
    return clock.stamp(datetime.fromtimestamp(min(max(file.modified, 0), time.time()), UTC))
