"""Copying a site's records to a central database. What has arrived there is the only position kept."""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, func, insert, select, update
from sqlalchemy.exc import SQLAlchemyError

from storage import address, central
from storage.central import COPIES, record
from storage.database import Database
from storage.errors import StorageError
from storage.queries import events, results

STRETCH = 2000  # the most records in one transaction, and about the most results


class ForkError(StorageError):
    """The central database holds records of this site that the site does not. Waiting will not help."""


class UnreachableError(StorageError):
    """The central database did not answer, or refused."""


class Central:
    def __init__(self, db: Database, url: str) -> None:
        self._db, self._site, self._engine = db, events.origin(db), address.engine_for(url)
        self._is_postgres = self._engine.name == "postgresql"
        file = Path(self._engine.url.database or "")
        if not self._is_postgres and file.exists() and file.samefile(db.path):
            raise StorageError("The URL names this site's own database; name another.")

    def close(self) -> None:
        self._engine.dispose()

    def position(self) -> int:
        """The seq of this site's last record there. The first site to come creates the schema."""
        with self._transaction("schema") as connection:
            central.prepare(connection)
        with self._transaction(self._site) as connection:
            return self._agreed(connection)

    def send(self) -> int:
        """The next stretch of records, whole or not at all. Returns the seq of the last."""
        with self._transaction(self._site) as connection:
            after = self._agreed(connection)
            through = results.stretch(self._db, after, min(self._db.head()[0], after + STRETCH), STRETCH)
            for table, copy in COPIES.items():
                query = select(table.c.seq, *(table.c[name] for name in copy.c.keys()[1:]))
                if rows := self._db.execute(query.where(table.c.seq.between(after + 1, through))).all():
                    self._insert(connection, copy, ((self._site, *row[1:]) for row in rows))
        return through

    def set_aside(self) -> str | None:
        """Put the central records that this site no longer has under another site id, and return that."""
        with self._transaction("schema") as connection:
            central.prepare(connection)
        with self._transaction(self._site) as connection:
            last = self._last(connection)
            if (common := self._common(connection, last)) == last:
                return None
            name = f"{self._site}~{self._hash(connection, last)[:8]}"
            for copy in COPIES.values():
                lost = update(copy).where(copy.c.site == self._site, copy.c.seq > common)
                connection.execute(lost.values(site=name))
        return name

    def _agreed(self, connection: Connection) -> int:
        """A hash covers all that came before it, so the last one speaks for the rest."""
        last = self._last(connection)
        if not last or self._shares(connection, last):
            return last
        common = self._common(connection, last)
        if common == self._db.head()[0]:
            how = f"is ahead: it has {last} records of this site, which itself has only {common}"
        else:
            how = f"and this site have forked: their records differ from record {common + 1} on"
        raise ForkError(
            f"The central database {how}, as after a restore from a backup; restore a later backup, or run "
            "`nirwatch mirror URL --set-aside` to keep the central ones apart and go on."
        )

    def _last(self, connection: Connection) -> int:
        return connection.scalar(select(func.max(record.c.seq)).where(record.c.site == self._site)) or 0

    def _hash(self, connection: Connection, seq: int) -> str:
        query = select(record.c.hash).where(record.c.site == self._site, record.c.seq == seq)
        return connection.scalar(query) or ""

    def _shares(self, connection: Connection, seq: int) -> bool:
        return events.hash_at(self._db, seq) == self._hash(connection, seq)

    def _common(self, connection: Connection, last: int) -> int:
        """The last record that both have."""
        return bisect_left(range(1, last + 1), True, key=lambda seq: not self._shares(connection, seq))

    def _insert(self, connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
        if not self._is_postgres:
            connection.exec_driver_sql(str(insert(table).compile(connection)), list(rows))
            return
        with (
            connection.connection.cursor() as cursor,  # type: ignore[attr-defined]
            cursor.copy(f'COPY "{table.name}" FROM STDIN (FORMAT BINARY)') as copy,
        ):
            copy.set_types([column.type.compile(connection.dialect).lower() for column in table.columns])
            for row in rows:
                copy.write_row(row)

    @contextmanager
    def _transaction(self, lock: str) -> Iterator[Connection]:
        """Whoever else asks for the same lock waits. SQLite has only the one."""
        try:
            with self._engine.begin() as connection:
                if self._is_postgres:
                    connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(lock.encode()) >> 1)))
                yield connection
        except (SQLAlchemyError, self._engine.dialect.loaded_dbapi.Error, ValueError, TypeError) as error:
            cause = address.without_secrets(error, self._engine.url)
            raise UnreachableError(
                f"The central database cannot be used ({cause}); check the URL, the password and the server."
            ) from None
