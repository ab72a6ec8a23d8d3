"""A terminal may go away at any moment, as when an SSH connection drops."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Sink(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def survived() -> Iterator[None]:
    """A failed write ends Textual's output thread, and the screen would wait for it for ever."""
    before = sys.__stderr__
    sink = io.TextIOWrapper(io.BufferedWriter(_Sink(2, "w", closefd=False)), sys.stderr.encoding, "replace")
    vars(sys)["__stderr__"] = sink
    try:
        yield
    finally:
        vars(sys)["__stderr__"] = before


def has_happened() -> bool:
    return not os.isatty(0)
