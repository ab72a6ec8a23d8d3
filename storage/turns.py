"""Writers take turns. SQLite before 3.51.3 can corrupt its log when two write and checkpoint at once."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import lock_descriptor, unlock_descriptor


def wait_for(descriptor: int, seconds: float) -> bool:
    """Whether the file's lock could be had in that time."""
    deadline = time.monotonic() + seconds
    while not lock_descriptor(descriptor, blocking=False):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.002)
    return True


@contextmanager
def taken(database: Path, patience: float) -> Iterator[None]:
    """Raises OSError. It keeps out other threads as well as other processes."""
    descriptor = os.open(f"{database}.lock", os.O_RDONLY | os.O_CREAT, 0o666)
    try:
        if not wait_for(descriptor, patience):
            raise TimeoutError("database is locked")
        try:
            yield
        finally:
            unlock_descriptor(descriptor)
    finally:
        os.close(descriptor)
