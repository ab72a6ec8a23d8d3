"""Checking the chain against the rows, and the guards and views against the schema."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from storage import chain, schema
from storage.database import Database
from storage.records import Record
from storage.schema import TABLES
from storage.views import VIEWS

_TRUTH = {0: False, 1: True}


class Head(NamedTuple):
    seq: int
    hash: str

    def __str__(self) -> str:
        return f"{self.seq}:{self.hash}"


class Verdict(NamedTuple):
    head: Head  # the last record that is sound
    faults: list[str]  # the first in the chain, then those of the schema


class _BrokenError(Exception):
    """Nothing after this point of the chain can be trusted."""


def verify(
    db: Database, kept: Head | None = None, progress: Callable[[float], None] = lambda _: None
) -> Verdict:
    """`kept` is an earlier head. Only one record is in memory at a time, and writers are not held up."""
    head, faults = Head(0, ""), []
    with db.raw() as connection:
        connection.text_factory = lambda data: data.decode(errors="replace")
        connection.execute("BEGIN")
        if tables := list(_altered_tables(connection)):
            return Verdict(head, tables)
        last = connection.execute("SELECT count(*) FROM record").fetchone()[0]
        try:
            for head in _links(connection):
                if kept and kept.seq == head.seq and kept.hash != head.hash:
                    raise _BrokenError(
                        f"Record {head.seq} does not have the hash that was kept: the log was rewritten at "
                        "or before it, or this is another site's."
                    )
                progress(head.seq / last)
            if kept and kept.seq > head.seq:
                raise _BrokenError(f"Records {head.seq + 1} to {kept.seq} were removed from the end.")
        except _BrokenError as error:
            faults.append(str(error))
        faults += _altered_definitions(connection)
        # Queries go by indexes, which the chain does not cover.
        if not faults and (damage := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            faults.append(f"The file is damaged ({damage}).")
    return Verdict(head, faults)


class _Rows:
    """One table's rows, a record at a time."""

    def __init__(self, connection: sqlite3.Connection, kind: Any) -> None:
        table = TABLES[kind]
        (key,) = table.primary_key.columns.keys()
        names = ", ".join(f'"{name}"' for name in kind._fields)
        rows = connection.execute(f"SELECT seq, {key}, {names} FROM {table.name} ORDER BY seq, {key}")
        self.kind, self.name, self._groups = kind, table.name, groupby(rows, itemgetter(0))
        self._truths = [n for n, hint in enumerate(kind.__annotations__.values()) if hint is bool]
        self._counted, self._count = key == "n", 0
        self._next()

    def _next(self) -> None:
        seq, group = next(self._groups, (None, ()))
        self.seq: Any = seq  # None at the end; of any type, if it was tampered with
        self._group: Iterable[Any] = group

    def take(self) -> chain.Columns | None:
        """None if they are out of their place: `n` is not hashed, yet it says which row is the latest."""
        cells: chain.Columns = list(zip(*self._group, strict=True))
        _, keys, *columns = cells
        self._next()
        first, self._count = self._count + 1, self._count + len(keys)
        if self._counted and keys != tuple(range(first, self._count + 1)):
            return None
        for n in self._truths:
            columns[n] = [_TRUTH.get(cell, cell) for cell in columns[n]]
        return columns

    def is_before(self, seq: float) -> bool:
        return isinstance(self.seq, int | float) and self.seq < seq

    def stray(self) -> _BrokenError:
        return _BrokenError(
            f"Record {self.seq} does not exist, but {self.name} has rows under it: "
            "it was removed, or they were inserted."
        )


def _links(connection: sqlite3.Connection) -> Iterator[Head]:
    tables, head = [_Rows(connection, kind) for kind in schema.ROW_TYPES], Head(0, "")
    for row in connection.execute(f"SELECT {', '.join(Record._fields)} FROM record ORDER BY seq"):
        record = Record(*row)
        if record.seq <= head.seq:
            raise _BrokenError(f"Record {record.seq} was inserted.")
        if record.seq > head.seq + 1:
            raise _BrokenError(f"Record {head.seq + 1} was removed.")
        tables = [table for table in tables if table.seq is not None]
        if stray := next((table for table in tables if table.is_before(record.seq)), None):
            raise stray.stray()
        content = {table.kind: table.take() or [] for table in tables if table.seq == record.seq}
        if chain.link(head.hash, row[:-1], content) != record.hash:
            raise _BrokenError(
                f"Record {record.seq} ({record.kind}, {record.at}) does not match its hash: "
                "it, or a row of it, was edited, removed or inserted."
            )
        yield (head := Head(record.seq, record.hash))
    if left := [table for table in tables if table.seq is not None]:
        raise min(left, key=lambda table: (not table.is_before(head.seq + 2), table.name)).stray()
    if not head.seq:
        raise _BrokenError("Record 1 was removed.")


def _altered_tables(connection: sqlite3.Connection) -> Iterator[str]:
    query = (
        "SELECT part.name, part.pk FROM sqlite_master AS whole, pragma_table_xinfo(whole.name) AS part "
        "WHERE whole.name = ? AND whole.type = 'table'"
    )
    for table in (schema.record, *TABLES.values()):
        found = connection.execute(query, [table.name]).fetchall()
        if found != [(column.name, column.primary_key) for column in table.columns]:
            yield f"The table {table.name} was {'altered' if found else 'dropped'}."


def _altered_definitions(connection: sqlite3.Connection) -> list[str]:
    guarded = {table.name: table for table in (schema.record, *TABLES.values())}
    wanted = {("view", name): f"CREATE VIEW {name} AS {query}" for name, query in VIEWS.items()}
    wanted |= {("trigger", sql.split()[2]): sql for table in guarded.values() for sql in schema.guards(table)}
    listed = connection.execute("SELECT type, name, tbl_name, sql FROM sqlite_master")
    found = {
        (kind, name): sql
        for kind, name, table, sql in listed
        if (kind, name) in wanted or (kind == "trigger" and table.lower() in guarded)
    }
    changes: dict[tuple[str, str], list[str]] = {}
    for key in wanted | found:
        if wanted.get(key, "").split() != found.get(key, "").split():
            how = "dropped" if key not in found else "added" if key not in wanted else "altered"
            changes.setdefault((key[0], how), []).append(key[1])
    return [
        f"The {kind} {first} was {how}" + (f", and {len(others)} more." if others else ".")
        for (kind, how), (first, *others) in changes.items()
    ]
