"""A copy of the database as it was at one moment, made while others write to it."""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from storage.database import Database
from storage.errors import StorageError
from storage.files import whole
from storage.queries import events
from storage.verification import Head


def copy(db: Database, target: Path) -> Head:
    """Returns the copy's head."""
    live = db.path.resolve()
    if target.exists() and target.samefile(live):
        raise StorageError(f"{target} is the live database; name another file.")
    if target.resolve() in _companions(live):
        raise StorageError(f"{target} belongs to the live database; name another file.")
    if not is_replaceable(db, target):
        raise StorageError(f"{target} is in use, or is not an earlier backup of this log; name another file.")
    with whole(target) as part, db.raw() as source:
        # No more people may read it than may read the original.
        os.close(os.open(part, os.O_CREAT | os.O_WRONLY, live.stat().st_mode & 0o666 | 0o600))
        try:
            with closing(sqlite3.connect(part)) as destination:
                destination.execute("PRAGMA journal_mode = OFF")
                source.backup(destination)
            with closing(_opened(part)) as written:
                damage, head = written.execute("PRAGMA quick_check(1)").fetchone()[0], _head(written)
        except sqlite3.Error as error:
            raise StorageError(
                f"{target} cannot be written ({error}); check its disk for room, and run `nirwatch verify`."
            ) from error
        if damage != "ok":
            raise StorageError(f"The copy came out damaged ({damage}); run `nirwatch verify`.")
    return head


def is_replaceable(db: Database, path: Path) -> bool:
    """Nothing is there, or only a backup that nobody has open, all of whose records the log holds."""
    if any(companion.exists() for companion in _companions(path)):
        return False
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return True
    with suppress(sqlite3.Error), closing(_opened(path)) as other:
        # A central database holds the same records, but it is no backup.
        if other.execute("PRAGMA user_version").fetchone()[0]:
            head = _head(other)
            return head.seq > 0 and events.hash_at(db, head.seq) == head.hash
    return False


def _companions(path: Path) -> list[Path]:
    """SQLite would apply a log that lay beside the copy."""
    return [path.with_name(path.name + ending) for ending in ("-wal", "-shm", "-journal", ".lock")]


def _opened(path: Path) -> sqlite3.Connection:
    """Without leaving any file beside it."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)


def _head(connection: sqlite3.Connection) -> Head:
    return Head(*connection.execute("SELECT coalesce(max(seq), 0), hash FROM record").fetchone())
