"""The URL of a central database. It may hold a password, so no message repeats any part of it."""

import re
from contextlib import suppress

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from storage.errors import StorageError

# Left to itself, a connection to a server that has gone silent waits for hours.
TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "60000"}
SQLITE_PATIENCE = 60  # seconds to wait for another site


def engine_for(text: str) -> Engine:
    """It does not connect yet."""
    url = _parsed(text.strip())
    if url.get_backend_name() == "sqlite":
        engine = create_engine(url, connect_args={"timeout": SQLITE_PATIENCE, "isolation_level": None})
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
        return engine
    url = url.set(drivername="postgresql+psycopg", query={**TIMEOUTS, **url.query, "client_encoding": "utf8"})
    try:
        return create_engine(url, pool_pre_ping=True, isolation_level="READ COMMITTED")
    except ImportError:
        raise StorageError("PostgreSQL needs psycopg; install nirwatch with its extra `postgres`.") from None
    except (ArgumentError, ValueError):
        raise _malformed() from None


def without_secrets(error: object, url: URL) -> str:
    """The first line of a driver's error. What it quotes may be a piece of a password that was misplaced."""
    text = str(getattr(error, "orig", None) or error)
    for secret in (url.password, *url.normalized_query.get("password", ())):
        text = text.replace(secret, "...") if secret else text
    line = re.sub(r"""(?<!\w)(".*"|'.*')""", "...", text.partition("\n")[0].rpartition(" failed: ")[2])
    return " ".join(line.split()).rstrip(".")


def _parsed(text: str) -> URL:
    with suppress(ArgumentError, ValueError):
        url = make_url(text)
        if url.get_backend_name() == "sqlite":
            if url.database not in (None, "", ":memory:") and not (url.host or url.username or url.query):
                return url
        # A bare @ in a password would make the rest of it the name of the host.
        elif url.get_backend_name() in ("postgresql", "postgres") and not re.search("[@?].*@", text):
            return url
    raise _malformed()


def _malformed() -> StorageError:
    return StorageError(
        "The URL is neither postgresql://USER@HOST/DATABASE nor sqlite:///FILE; correct it, and put a "
        "password in PGPASSWORD or .pgpass, where its special characters need no escaping."
    )
