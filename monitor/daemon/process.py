"""The daemon as a child of another program."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def running(config: Path, log: IO[bytes] | None = None) -> Iterator["subprocess.Popen[bytes]"]:
    """Its events go to `log`. Closing its input stops it cleanly, on any system, and so does our death."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "monitor", "--config", str(config), "run", "--attached"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=log or subprocess.DEVNULL,
        start_new_session=True,  # or a terminal that closes would kill it before it has tidied up
    ) as daemon:
        try:
            yield daemon
        finally:
            try:
                daemon.communicate(timeout=20)
            except subprocess.TimeoutExpired:
                daemon.kill()
