"""The daemon's sign of life, and its claim on the database.

It is a small file beside the database, overwritten in place, so that it can still say what is wrong when the
database is locked or the disk is full. The system frees its lock however the daemon ends.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

import msgspec

from storage import turns
from storage.errors import StorageError
from storage.records import Alarm

SILENT_AFTER = 10.0  # seconds without a beat

PAGE = 8192
# Where each part begins. On Windows the lock covers the first byte, which then cannot be read.
PAGES = {"beat": 1, "instrument": 1 + PAGE, "inbox": 1 + 2 * PAGE}
SIZE = 1 + PAGE * len(PAGES)


class Beat(msgspec.Struct, frozen=True):
    started_at: str
    at: str
    backlog: int = 0
    unrecorded: list[Alarm] = []
    stopped: bool = False
    ticks: float = msgspec.field(default_factory=time.monotonic)  # the time of day may step


class Page:
    """A part of the file, for one thread."""

    def __init__(self, database: Path, name: str, mode: Literal["rb", "r+b"] = "r+b") -> None:
        self._file, self._start = _path(database).open(mode, buffering=0), PAGES[name]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def read(self) -> bytes:
        self._file.seek(self._start)
        return bytes(self._file.read(PAGE).partition(b"\0")[0])

    def write(self, data: bytes) -> None:
        with suppress(OSError):  # scoring matters more; a beat that is missed shows as silence
            self._file.seek(self._start)
            self._file.write(data[: PAGE - 1] + b"\0")


class Claim:
    """Held by the one daemon of a database."""

    def __init__(self, database: Path) -> None:
        self._lock = _path(database).open("ab", buffering=0)
        if not turns.wait_for(self._lock.fileno(), 0.5):  # `read` holds the lock for a moment
            self._lock.close()
            raise StorageError(f"Another `nirwatch run` is using {database}; stop it first.")
        self._lock.write(bytes(max(SIZE - os.fstat(self._lock.fileno()).st_size, 0)))
        self._page = Page(database, "beat")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock, self._page:
            pass

    def beat(self, beat: Beat) -> None:
        while len(data := msgspec.json.encode(beat)) >= PAGE:
            beat = msgspec.structs.replace(beat, unrecorded=beat.unrecorded[:-1])
        self._page.write(data)


def read(database: Path) -> tuple[Literal["alive", "silent", "stopped"], Beat | None]:
    """How the daemon is, and its last beat. It needs no write permission."""
    try:
        with _path(database).open("rb") as file:
            is_claimed = not turns.wait_for(file.fileno(), 0)
    except FileNotFoundError:
        return "stopped", None
    beat = _last_beat(database)
    if not is_claimed or (beat and beat.stopped):
        return "stopped", beat
    return "alive" if beat and 0 <= time.monotonic() - beat.ticks < SILENT_AFTER else "silent", beat


def _last_beat(database: Path) -> Beat | None:
    with Page(database, "beat", "rb") as page:
        for _ in range(3):  # it may be half written
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(page.read(), type=Beat)
    return None


def _path(database: Path) -> Path:
    return Path(f"{database.resolve()}.daemon")
