"""One SQLite file: opening it, transactions, and the one way to add a record."""

import os
import sqlite3
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import repeat
from pathlib import Path
from typing import Any, Generic, NamedTuple, Self, TypeVar, cast

from sqlalchemy import Connection, CursorResult, Executable, NullPool, create_engine, select
from sqlalchemy.exc import DBAPIError

from storage import chain, clock, schema, turns
from storage.errors import StorageError
from storage.records import Origin, Record, Row
from storage.schema import TABLES, record
from storage.views import VIEWS

R = TypeVar("R", bound=Row)

PATIENCE = 10.0  # seconds to wait for another writer


class Stamped(NamedTuple, Generic[R]):
    row: R
    record: Record


def _insert(table: str, names: Iterable[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    return f"INSERT INTO {table} ({', '.join(quoted)}) VALUES ({', '.join('?' * len(quoted))})"


_INSERTS = {kind: _insert(TABLES[kind].name, [*kind._fields, "seq"]) for kind in schema.ROW_TYPES}
_INSERT_RECORD = _insert(record.name, Record._fields)


class Database:
    """Each thread has its own connection. Outside `writing` and `snapshot`, each query sees the latest."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.writable = os.access(path if path.exists() else path.parent, os.W_OK)
        self._engine = create_engine(
            "sqlite://", creator=self._connect, poolclass=NullPool, isolation_level="AUTOCOMMIT"
        )
        self._local = threading.local()
        self._connections: list[Connection] = []
        if self._schema_version() != schema.VERSION:
            self._create()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Reading

    def execute(self, statement: Executable | str, parameters: Any = None) -> CursorResult[*tuple[Any, ...]]:
        try:
            if isinstance(statement, str):
                return self._connection().exec_driver_sql(statement, parameters)
            return self._connection().execute(statement, parameters)
        except DBAPIError as error:
            raise self._failure(error.orig) from error

    def ask(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        """For a small fixed statement. SQLAlchemy's handling of the result would take longer than it does."""
        try:
            return cast(sqlite3.Cursor, self._connection().connection.execute(sql, values)).fetchall()
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def find(self, kind: type[R], *where: Any, newest: int | None = None) -> list[R]:
        """Rows in the order they were added; with `newest`, that many from the end, newest first."""
        return [cast(R, kind._make(row)) for row in self.execute(self._select(kind, where, newest))]

    def last(self, kind: type[R], *where: Any) -> R | None:
        return next(iter(self.find(kind, *where, newest=1)), None)

    def stamped(self, kind: type[R], *where: Any, newest: int | None = None) -> list[Stamped[R]]:
        """Like `find`, with who added each row, when and why."""
        query = self._select(kind, where, newest).add_columns(record)
        width = len(kind._fields)
        rows = self.execute(query.join(record, record.c.seq == TABLES[kind].c.seq))
        return [Stamped(cast(R, kind._make(row[:width])), Record(*row[width:])) for row in rows]

    def head(self) -> tuple[int, str]:
        """The last record's seq and hash."""
        return next(iter(self.ask("SELECT seq, hash FROM record ORDER BY seq DESC LIMIT 1")), (0, ""))

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Queries inside see the database as it was at the first of them."""
        with self._transaction("BEGIN"):
            yield

    @contextmanager
    def raw(self) -> Iterator[sqlite3.Connection]:
        """A read-only connection of its own, whose values are exactly what the file holds."""
        try:
            with closing(self._connect("ro")) as connection:
                yield connection
        except sqlite3.Error as error:
            raise self._failure(error) from error

    # Writing

    @contextmanager
    def writing(self) -> Iterator[None]:
        """All or nothing, and on disk at the end. May be nested."""
        if begun := getattr(self._local, "transaction", None):
            assert begun != "BEGIN", "a snapshot cannot turn into a write"
            yield
            return
        with self._turn(), self._transaction("BEGIN IMMEDIATE"):
            yield

    def checkpoint(self) -> None:
        """Move what was written from the -wal file into the database, so that no commit has to."""
        with self._turn():
            self.ask("PRAGMA wal_checkpoint(PASSIVE)")

    def wait_at_most(self, seconds: float) -> None:
        """For another writer, in this thread from now on."""
        self._local.patience = seconds
        self.ask(f"PRAGMA busy_timeout = {round(1000 * seconds)}")

    @property
    def is_changing(self) -> bool:
        """This thread has added records that are not yet on disk."""
        return bool(getattr(self._local, "changing", False))

    def next_id(self, kind: type[Row]) -> int:
        """Only meaningful inside `writing`."""
        return int(self.ask(f"SELECT coalesce(max(id), 0) + 1 FROM {TABLES[kind].name}")[0][0])

    def append(self, kind: str, rows: Iterable[Row], who: str, why: str | None = None) -> int:
        """Add one record with these rows, and return its seq."""
        grouped: dict[type[Row], list[Row]] = defaultdict(list)
        for row in rows:
            grouped[type(row)].append(row)
        content: dict[type, chain.Columns] = {t: chain.storable(t, group) for t, group in grouped.items()}
        with self.writing():
            self._local.changing = True
            seq, previous = self.head()
            header = (seq + 1, kind, clock.now(), chain.text(who), why and chain.text(why))
            self.execute(_INSERT_RECORD, (*header, chain.link(previous, header, content)))
            for row_type, columns in content.items():
                self.execute(_INSERTS[row_type], list(zip(*columns, repeat(seq + 1))))
        return seq + 1

    def close(self) -> None:
        """Leaves an empty -wal and a -shm file behind: a user who may only read cannot open it without."""
        with suppress(StorageError, sqlite3.Error, OSError), closing(self._connect("ro")) as keeper:
            keeper.execute("PRAGMA user_version").fetchall()
            try:
                if self.writable:
                    with turns.taken(self.path, 0):
                        self.ask("PRAGMA busy_timeout = 0")
                        self.ask("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                while self._connections:
                    self._connections.pop().close()
        self._local = threading.local()

    # Inside

    def _select(self, kind: type[R], where: tuple[Any, ...], newest: int | None) -> Any:
        table = TABLES[kind]
        (key,) = table.primary_key
        query = select(*(table.c[name] for name in kind._fields)).where(*where)
        return query.order_by(key) if newest is None else query.order_by(key.desc()).limit(newest)

    def _turn(self) -> ExitStack:
        if not self.writable:
            raise StorageError(f"{self.path} is read-only for this user; ask for write permission.")
        turn = ExitStack()
        try:
            turn.enter_context(turns.taken(self.path, getattr(self._local, "patience", PATIENCE)))
        except OSError as error:
            raise self._failure(error) from error
        return turn

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if getattr(self._local, "transaction", None):
            yield
            return
        self.ask(begin)
        self._local.transaction = begin
        try:
            yield
            self.ask("COMMIT")
        except BaseException:
            with suppress(StorageError):  # SQLite has rolled back by itself if the disk is full
                self.ask("ROLLBACK")
            raise
        finally:
            self._local.transaction, self._local.changing = None, False

    def _connection(self) -> Connection:
        connection: Connection | None = getattr(self._local, "connection", None)
        if connection is None:
            connection = self._local.connection = self._engine.connect()
            self._connections.append(connection)
        return connection

    def _connect(self, mode: str | None = None) -> sqlite3.Connection:
        address = f"{self.path.absolute().as_uri()}?mode={mode or ('rwc' if self.writable else 'ro')}"
        connection = sqlite3.connect(
            address, uri=True, timeout=PATIENCE, isolation_level=None, check_same_thread=False
        )
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA wal_autocheckpoint = 20000")  # pages; the daemon does it sooner
        connection.execute("PRAGMA cache_size = -8000")  # kB, so that a batch is written only once
        return connection

    def _schema_version(self) -> int:
        """0 for an empty file. Anything that is not ours is refused before it is touched."""
        query = "SELECT user_version, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version"
        version, objects = self.execute(query).one()
        if version != schema.VERSION and (version or objects):
            raise StorageError(
                f"{self.path} has schema version {version}, but this nirwatch reads {schema.VERSION}; "
                "use the nirwatch that made it, or name another database in the settings."
            )
        return int(version)

    def _create(self) -> None:
        self.ask("PRAGMA page_size = 2048")  # up to half a page is lost beside each spectrum
        self.ask("PRAGMA journal_mode = WAL")
        with self.writing():
            if self._schema_version():  # another process came first
                return
            schema.metadata.create_all(self._connection(), checkfirst=False)
            for table in (record, *TABLES.values()):
                for trigger in schema.guards(table):
                    self.execute(trigger)
            for name, query in VIEWS.items():
                self.execute(f"CREATE VIEW {name} AS {query}")
            self.ask(f"PRAGMA user_version = {schema.VERSION}")
            self.append("created", [Origin(str(uuid.uuid4()))], "nirwatch")

    def _failure(self, cause: object) -> StorageError:
        remedy = "check that its folder exists, that its disk has room and that you may write there"
        if "locked" in str(cause):
            remedy = "close the program that is writing to it and try again"
        elif "not a database" in str(cause) or "malformed" in str(cause):
            remedy = "restore it from a backup"
        return StorageError(f"{self.path} cannot be used ({cause}); {remedy}.")
