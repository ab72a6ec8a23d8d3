"""The hash chain: a record's hash covers the hash before it, its own fields and all its rows."""

import hashlib
import math
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from storage.schema import ROW_TYPES, TABLES, value_type

Columns = list[Sequence[Any]]

_TYPES = {kind: [value_type(hint) for hint in kind.__annotations__.values()] for kind in ROW_TYPES}


def link(previous: str, header: Sequence[object], content: Mapping[type, Columns]) -> str:
    """`header` is seq, kind, at, who and why."""
    tables = sorted((str(TABLES[kind].name), columns) for kind, columns in content.items())
    return hashlib.sha256(msgspec.msgpack.encode([previous, header, tables])).hexdigest()


def storable(kind: Any, rows: Sequence[Sequence[Any]]) -> Columns:
    """The rows as columns of exactly what the database will give back, or their hash could not be checked."""
    columns: Columns = list(zip(*rows, strict=True))
    for n, wanted in enumerate(_TYPES[kind]):
        if wanted is float:
            columns[n] = [cell if cell is None else _real(cell) for cell in columns[n]]
        elif wanted is bool:
            columns[n] = [cell if cell is None else bool(cell) for cell in columns[n]]
        elif wanted is str and not "".join(filter(None, columns[n])).isprintable():
            columns[n] = [cell and text(cell) for cell in columns[n]]
    return columns


def text(cell: str) -> str:
    """SQLite refuses the undecodable bytes of a file name, and PostgreSQL a NUL."""
    return cell.encode(errors="backslashreplace").decode().replace("\0", "\\0")


def _real(cell: float) -> float:
    if math.isnan(cell):
        raise ValueError("SQLite would store NaN as NULL")
    return float(cell) + 0.0  # SQLite drops the sign of -0.0
