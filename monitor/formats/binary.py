"""Little-endian fields of a binary file, none taken on trust."""

import struct
from datetime import datetime
from typing import Any

import numpy as np

from monitor.formats import limits, lines
from monitor.formats.reading import damaged
from monitor.spectrum import Array


class Binary:
    def __init__(self, data: bytes, settled: bool) -> None:
        self.data, self.settled = data, settled
        self.filled = len(data.rstrip(b"\0"))  # a copier may set the size first, and fill the file later

    def need(self, end: int) -> None:
        if not 0 <= end <= len(self.data):
            raise damaged(f"it needs {end:,} bytes and has {len(self.data):,}")

    def need_filled(self, end: int) -> None:
        self.need(end)
        if end > self.filled:
            raise damaged(f"it is all zeros from byte {self.filled:,}")

    def fields(self, layout: str, offset: int) -> tuple[Any, ...]:
        self.need(offset)
        self.need(offset + struct.calcsize(f"<{layout}"))
        return struct.unpack_from(f"<{layout}", self.data, offset)

    def points(self, kind: str, count: int, offset: int) -> Array:
        """`kind` is numpy's: f4, f8, i2 or i4."""
        limits.check_size(count)
        size = int(kind[1])
        self.need(end := offset + count * size)
        if self.settled:  # no copy stays stuck at its last value, which may be zero, or a small integer
            end -= size * (self.filled <= end - size) + (size - 1) * (kind[0] == "i")
        self.need_filled(end)
        return np.frombuffer(self.data, f"<{kind}", count, offset).astype(float)

    def axis(self, count: int, offset: int) -> Array:
        """One that is listed point by point."""
        x = self.points("f4", count, offset)
        if not lines.is_ordered(x):
            raise damaged("its axis does not run one way")
        return x

    def text(self, offset: int, length: int) -> str | None:
        raw = self.data[offset : offset + length].partition(b"\0")[0]
        return raw.decode("cp1252", "replace").strip() or None


def even_axis(first: float, last: float, points: int) -> Array:
    limits.check_size(points)
    if first == last or not abs(first) + abs(last) < 1e9:
        raise damaged(f"its axis runs from {first:g} to {last:g}")
    return np.linspace(first, last, points)


def clock(year: int, month: int, day: int, hour: int, minute: int, second: int = 0) -> datetime | None:
    """None for what an instrument without a clock writes."""
    try:
        return datetime(year, month, day, hour, minute, second) if 1980 <= year < 2200 else None
    except ValueError:
        return None
