"""Spectra with reference values, from a table or from a folder of instrument files and a table."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from monitor import formats
from monitor.chemometrics.labelled import Labelled
from monitor.errors import NirwatchError, NotASampleError, UnreadableError, listing, naming
from monitor.formats import cells, table
from monitor.formats.conform import common_axis, conform
from monitor.settings import Settings
from monitor.spectrum import Array, Axis
from monitor.workflows import scans
from monitor.workflows.scans import Scan


@dataclass(frozen=True, eq=False)
class Source:
    data: Labelled
    axis: Axis
    digest: str  # of the files
    notes: list[str] = field(default_factory=list)  # what was assumed or left out


def read(
    settings: Settings,
    path: Path,
    properties: Sequence[str],
    references: Path | None = None,
    axis: Axis | None = None,
    every: bool = True,
) -> Source:
    """Without `axis`, it is that of the spectra. Unless `every` property is needed, one is enough."""
    notes: list[str] = []
    if path.is_dir():
        references = references or _table_in(path, properties)
        found, decimal = _folder(settings, path, references, notes), None
    else:
        with naming(path):
            contents = _whole(settings, path)
        found, decimal = contents.scans, contents.decimal
    digest = hashlib.sha256(b"".join(dict.fromkeys(scan.source_hash for scan in found)))
    with naming(references or path):
        if references:
            digest.update(data := formats.load(references))
            values = _joined(found, table.read_table(data, properties), properties, every, notes)
        else:
            values = _values(
                _own_columns(found, decimal), properties, every, [s.names.sample_id for s in found]
            )
        measured = np.isfinite(list(values.values())).sum(axis=0) > 0
        if not measured.any():
            raise NirwatchError(f"no spectrum has a value for {listing(values)}; fill in that column")
    spectra = [scan.spectrum for scan, kept in zip(found, measured, strict=True) if kept]
    with naming(path):
        if axis is None:
            axis = common_axis(spectra)
            notes += _assumed(found, axis)
        ids = tuple(scan.names.sample_id for scan, kept in zip(found, measured, strict=True) if kept)
        labelled = Labelled(ids, conform(spectra, axis), {name: v[measured] for name, v in values.items()})
    # A table on its own keeps the hash that `sha256sum` gives.
    return Source(labelled, axis, digest.hexdigest() if references else found[0].source_hash.hex(), notes)


def _whole(settings: Settings, path: Path, below: Path | None = None) -> scans.Contents:
    file = scans.open_file(path)
    contents = scans.read(
        settings, file._replace(source=path.relative_to(below).as_posix()) if below else file
    )
    if contents.refusals:
        raise UnreadableError(contents.refusals[0].reason)
    return contents


def _files(folder: Path) -> list[Path]:
    return sorted(p for p in folder.rglob("*") if p.is_file() and not formats.is_temporary(p.name))


def _folder(settings: Settings, folder: Path, references: Path, notes: list[str]) -> list[Scan]:
    found: dict[bytes, Scan] = {}
    for path in _files(folder):
        try:
            if not path.samefile(references):
                found |= {scan.identity: scan for scan in _whole(settings, path, folder).scans}
        except NotASampleError:
            continue
        except UnreadableError as error:
            notes.append(f"Left out {path}: {error}.")
    if not found:
        raise NirwatchError(
            f"{folder} holds no spectra; `nirwatch inspect FILE` says why a file is not read."
        )
    return list(found.values())


def _table_in(folder: Path, properties: Sequence[str]) -> Path:
    def has_values(path: Path) -> bool:
        try:
            sheet = table.read_table(formats.load(path), properties)
            return sheet.id_column is not None and sheet.find(*properties) is not None
        except UnreadableError:
            return False

    tables = [path for path in _files(folder) if has_values(path)]
    if len(tables) != 1:
        raise NirwatchError(
            f"{folder} holds {len(tables) or 'no'} tables with sample ids and {listing(properties)}; "
            "name the table of reference values with --references."
        )
    return tables[0]


def _own_columns(found: list[Scan], decimal: str | None) -> table.Table:
    headers = list(dict.fromkeys(header for scan in found for header in scan.spectrum.columns))
    rows = [table.Row(0, [scan.spectrum.columns.get(header, "") for header in headers]) for scan in found]
    return table.Table(headers, rows, decimal)


def _values(sheet: table.Table, properties: Sequence[str], every: bool, ids: list[str]) -> dict[str, Array]:
    columns = {name: column for name in properties if (column := sheet.find(name)) is not None}
    if (missing := [name for name in properties if name not in columns]) and (every or not columns):
        others = f"its columns are {listing(sheet.headers, 20)}" if sheet.headers else "it holds only spectra"
        raise NirwatchError(f"it has no column {listing(missing)}, and {others}; correct the name")
    values = {}
    for name, column in columns.items():
        numbers = sheet.numbers(column)
        for sample_id, number in zip(ids, numbers, strict=True):
            if isinstance(number, UnreadableError):
                raise UnreadableError(f"sample {sample_id}, column {sheet.headers[column]}: {number}")
        values[name] = np.array(numbers, dtype=float)
    return values


def _joined(
    found: list[Scan], sheet: table.Table, properties: Sequence[str], every: bool, notes: list[str]
) -> dict[str, Array]:
    """A row may name a spectrum by its sample id, its file's name, or the name inside the file."""
    if sheet.id_column is None:
        raise NirwatchError("it has no column of sample ids; head one sample_id")
    ids = sheet.column(sheet.id_column)
    values = _values(sheet, properties, every, ids)
    matrix, rows = np.column_stack(list(values.values())), dict[str, int]()
    for row, sample_id in enumerate(ids):
        first = rows.setdefault(cells.folded(sample_id), row)
        if sample_id and (np.abs(matrix[first] - matrix[row]) > 0).any():
            raise NirwatchError(f"sample {cells.shown(sample_id)} has two different values; keep one")
        matrix[first] = np.fmax(matrix[first], matrix[row])
    rows.pop("", None)

    def row_of(scan: Scan) -> int:
        names = (scan.names.sample_id, scan.source.rpartition("/")[2], scan.spectrum.name or "")
        return next((rows[name] for name in map(cells.folded, names) if name in rows), -1)

    matched = np.array([row_of(scan) for scan in found])
    unlisted = [scan.names.sample_id for scan, row in zip(found, matched, strict=True) if row < 0]
    if len(unlisted) == len(found):
        raise NirwatchError(
            f"none of its ids ({listing(ids, 4)}) is a spectrum's ({listing(unlisted, 4)}); make them agree"
        )
    if unlisted:
        notes.append(f"Left out, for want of a reference value: {listing(unlisted)}.")
    if unscanned := [ids[row] for row in sorted(set(rows.values()) - set(matched))]:
        notes.append(f"Left out, for want of a spectrum: {listing(unscanned)}.")
    for scan, row in zip(found, matched, strict=True):
        if row >= 0:  # files that one row names are replicates
            scan.names = scan.names._replace(sample_id=ids[row])
    return dict(zip(values, np.where(matched >= 0, matrix[matched].T, np.nan), strict=True))


def _assumed(found: list[Scan], axis: Axis) -> list[str]:
    unstated = {
        f"wavelengths in {axis.unit}": not any(scan.spectrum.x_unit for scan in found),
        axis.signal: not any(scan.spectrum.signal for scan in found),
    }
    assumed = [what for what, missing in unstated.items() if missing]
    return [f"The spectra do not say, so they are taken for {' and '.join(assumed)}."] if assumed else []
