"""The state that each file was last seen in, at 16 bytes a file."""

import os
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]

NO_MARK = 0
_LOOSE = 5000  # changes that are gathered before they are sorted in


class Seen(NamedTuple):
    """A file in one state. These sort by age."""

    modified: float
    path: str  # below the folder, with forward slashes
    mark: int
    since: float  # on the monotonic clock: a share's own may be hours out


def mark_of(status: os.stat_result) -> int:
    """The time of change shows what the others miss: a copy that keeps its time, a mended permission."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def seen_now(path: str, status: os.stat_result) -> Seen:
    return Seen(status.st_mtime, path, mark_of(status), time.monotonic())


class Marks:
    """Marks by path. Only a path's hash is kept: a sweep mends the mix-up if two should share one."""

    def __init__(self, known: Iterable[tuple[str, int]] = ()) -> None:
        pairs = np.fromiter(((hash(path), mark) for path, mark in known), np.dtype((np.int64, 2)))
        self._keys, self._marks = np.ascontiguousarray(pairs[pairs[:, 0].argsort()].T)
        self._loose: dict[int, int] = {}

    def __len__(self) -> int:
        self._sort_in()
        return len(self._keys)

    def __setitem__(self, path: str, mark: int) -> None:
        self._loose[hash(path)] = mark
        if len(self._loose) > _LOOSE:
            self._sort_in()

    def of(self, paths: Sequence[str]) -> list[int]:
        keys = np.fromiter(map(hash, paths), np.int64, len(paths))
        places, found = self._find(keys)
        marks = np.full(len(keys), NO_MARK)
        marks[found] = self._marks[places[found]]
        return list(map(self._loose.get, keys.tolist(), marks.tolist()))

    def keep_only(self, keys: Keys) -> None:
        self._sort_in()
        kept = np.isin(self._keys, keys)
        self._keys, self._marks = self._keys[kept], self._marks[kept]

    def _find(self, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        places = self._keys.searchsorted(keys)
        found = self._keys.take(places, mode="clip") == keys if len(self._keys) else np.zeros(len(keys), bool)
        return places, found

    def _sort_in(self) -> None:
        if not self._loose:
            return
        keys, marks = np.array(sorted(self._loose.items()), np.int64).T
        places, found = self._find(keys)
        self._marks[places[found]] = marks[found]
        self._keys = np.insert(self._keys, places[~found], keys[~found])
        self._marks = np.insert(self._marks, places[~found], marks[~found])
        self._loose = {}
