"""Which files of a folder have been dealt with. It only spares work: the log says what is in the log."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from storage.database import Database
from storage.queries.common import chunks

_ENTRIES = "SELECT path, mark, modified, resume, refused_under FROM ledger WHERE folder = ?"


class Entry(NamedTuple):
    path: str  # below the folder
    mark: int  # changes whenever the file does
    modified: float
    resume: str | None = None  # how far a table has been read
    refused_under: str | None = None  # some of it gave nothing; it is worth another try once this has changed


class Ledger:
    """That of one folder."""

    def __init__(self, db: Database, folder: Path) -> None:
        self._db, self._path = db, os.fsencode(folder)
        row = db.execute("SELECT id, mounted FROM watched_folder WHERE path = ?", (self._path,)).first()
        self._id: int | None = row[0] if row else None
        self.mounted = bool(row and row[1])  # the folder was a mount point when it was last seen

    @property
    def is_new(self) -> bool:
        return self._id is None

    def note_folder(self, mounted: bool) -> None:
        """The folder is there. This comes before the first `put`, in a transaction of its own."""
        if self.is_new or mounted != self.mounted:
            upsert = "INSERT INTO watched_folder (path, mounted) VALUES (?, ?) ON CONFLICT (path) DO UPDATE"
            with self._db.writing():
                found = self._db.execute(
                    f"{upsert} SET mounted = excluded.mounted RETURNING id", (self._path, mounted)
                ).scalar_one()
            self._id, self.mounted = found, mounted

    def marks(self) -> Iterator[tuple[str, int]]:
        for path, mark in self._db.execute("SELECT path, mark FROM ledger WHERE folder = ?", (self._id,)):
            yield os.fsdecode(path), mark

    def newest(self, count: int) -> list[Entry]:
        return self._entries("ORDER BY modified DESC LIMIT ?", count)

    def refused(self, unless_under: str) -> list[Entry]:
        query = _ENTRIES.replace("ledger", "ledger INDEXED BY ledger_by_refusal")
        return self._entries("AND refused_under != ?", unless_under, query=query)

    def get(self, paths: Sequence[str]) -> dict[str, Entry]:
        return {
            entry.path: entry
            for part in chunks(paths)
            for entry in self._entries(f"AND path IN ({','.join('?' * len(part))})", *map(os.fsencode, part))
        }

    def put(self, entries: Sequence[Entry]) -> None:
        if rows := [(self._id, os.fsencode(entry.path), *entry[1:]) for entry in entries]:
            with self._db.writing():
                self._db.execute("INSERT OR REPLACE INTO ledger VALUES (?, ?, ?, ?, ?, ?)", rows)

    def forget(self, paths: Sequence[str]) -> None:
        if rows := [(self._id, os.fsencode(path)) for path in paths]:
            with self._db.writing():
                self._db.execute("DELETE FROM ledger WHERE folder = ? AND path = ?", rows)

    def _entries(self, rest: str, *values: object, query: str = _ENTRIES) -> list[Entry]:
        rows = self._db.ask(f"{query} {rest}", self._id, *values)
        return [Entry(os.fsdecode(path), *others) for path, *others in rows]
