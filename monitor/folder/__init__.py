"""Which files of a folder have changed, and how long they have been still. The folder is only read."""

import heapq
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from monitor.folder.marks import NO_MARK, Marks, Seen, mark_of, seen_now
from monitor.folder.scanner import RECENT, Scanner
from monitor.folder.wakeups import Wakeups

__all__ = ["NO_MARK", "RECENT", "Copy", "Folder", "Seen"]

FEW = 50  # files found at once that count as new; more are a backlog


class Copy(NamedTuple):
    """A file's bytes at one moment."""

    seen: Seen
    data: bytes
    settled: bool  # it was seen to keep still
    warm: bool  # it changed so lately that another change might leave no trace in its mark


class Folder:
    """Hands out each file once for each state that it is seen in: new files first, then the oldest."""

    def __init__(
        self,
        root: Path,
        known: Iterable[tuple[str, int]],
        ignore: Callable[[str], bool],
        settle: float,
        tick: float,
    ) -> None:
        self.root = root
        self.scanner = Scanner(root, Marks(known), ignore, tick)
        self.away: str | None = None  # why
        self.is_surveyed = False  # what was there at the start has been found
        self.asked_at: float | None = None  # while a call to the file system has not returned
        self.answered_at = 0.0
        self._settle, self._tick = settle, tick
        self._wakeups = Wakeups(root)
        self._observed: tuple[int, int] | None = None
        self._next_look = 0.0
        self._new: dict[str, Seen] = {}
        self._backlog: list[Seen] = []
        self._later: list[tuple[float, Seen]] = []
        self._awaited: dict[str, Seen] = {}  # those in `_later` that still count

    @property
    def backlog(self) -> int:
        return len(self._backlog) + len(self._new) + len(self.scanner.found)

    @property
    def fresh(self) -> list[Seen]:
        """The files that wait, but for the backlog."""
        return [*self._new.values(), *self.scanner.found]

    @property
    def is_behind(self) -> bool:
        return not self.away and (not self.is_surveyed or bool(self._backlog))

    def watch(self, only_new: bool = False) -> None:
        """Take in what has changed. If no file is due, wait a little for one."""
        now = time.monotonic()
        wake = min(self._next_look, now + self._tick, self._later[0][0] if self._later else math.inf)
        is_idle = self.away or not (self._new or (self._backlog and not only_new))
        paths = self._wakeups.take(wake - now if is_idle else 0)
        with self._asking():
            for path in filter(self.scanner.wants, paths):
                if path.endswith("/"):
                    self.scanner.list_soon(path)
                    self._next_look = min(self._next_look, now)
                elif (status := self.scanner.look(path)) is None:
                    continue
                elif (
                    len(paths) > FEW and time.time() - status.st_mtime > self._settle
                ):  # an archive, copied in
                    self.scanner.marks[path] = mark_of(status)
                    self.put_back([seen_now(path, status)])
                else:
                    self._put_first(seen_now(path, status))
            if not (paths and self._new) or now > self._next_look + self._tick:
                self._scan()
        while self._later and self._later[0][0] <= time.monotonic():
            seen = heapq.heappop(self._later)[1]
            if self._awaited.get(seen.path) is seen:
                self._new.setdefault(seen.path, self._awaited.pop(seen.path))

    def take(self, most: int, only_new: bool = False) -> list[Seen]:
        """The files to read next."""
        if self.away:
            return []
        if self._new:
            return [self._new.pop(seen.path) for seen in heapq.nsmallest(most, self._new.values())]
        if only_new or self.scanner.is_listing:  # it may yet find older ones
            return []
        return [heapq.heappop(self._backlog) for _ in range(min(most, len(self._backlog)))]

    def copy(self, seen: Seen, load: Callable[[str], bytes]) -> Copy | None:
        """None if the file has gone, or if it changed under our hands, and then it will come again."""
        with self._asking():
            started = time.monotonic()
            data = load(f"{self.root}/{seen.path}")
            status = self.scanner.look(seen.path)
        if status is None:
            self.lose(seen)
            return None
        warm = time.time() - max(status.st_mtime, status.st_ctime) < self._settle
        if mark_of(status) == seen.mark:
            return Copy(seen, data, started - seen.since >= self._settle, warm)
        self._put_first(seen := seen_now(seen.path, status))
        # A table that grows without a pause must not wait for one.
        return Copy(seen, data, False, True) if 0 < len(data) < status.st_size else None

    def has(self, path: str) -> bool:
        with self._asking():
            return self.scanner.look(path) is not None

    def lose(self, seen: Seen) -> None:
        """It could not be read. If it is there after all, it will be found again."""
        self.scanner.marks[seen.path] = NO_MARK

    def again(self, seen: Seen, after: float | None = None) -> None:
        """Hand it out again: `after` so many seconds, or else once it has settled."""
        now = time.monotonic()
        when = max(seen.since + self._settle, now) if after is None else now + after
        self._awaited[seen.path] = seen
        # Files that settle at about the same time share a batch.
        heapq.heappush(self._later, (math.ceil(4 * when / self._tick) * self._tick / 4, seen))

    def put_back(self, files: Iterable[Seen]) -> None:
        """They join the backlog."""
        for seen in files:
            heapq.heappush(self._backlog, seen)

    def interrupt(self) -> None:
        """Ends the wait in `watch`, from any thread."""
        self._wakeups.interrupt()

    def close(self) -> None:
        with self._asking():
            self._wakeups.stop()

    def _put_first(self, seen: Seen) -> None:
        self.scanner.note(seen.path, seen.mark)
        self._awaited.pop(seen.path, None)
        self._new[seen.path] = seen

    def _scan(self) -> None:
        if time.monotonic() < self._next_look:
            return
        scanner = self.scanner
        try:
            self._next_look = scanner.step()
        except OSError as error:
            self.away, self._observed = error.strerror or str(error), None
            self._next_look, scanner.identity = time.monotonic() + self._tick, None
            scanner.start_over()
            return
        if self._observed != scanner.identity or self._wakeups.were_lost:
            self._wakeups.restart()
            self._observed, self._next_look = scanner.identity, 0
            scanner.start_over()
        elif scanner.has_listed and not scanner.is_listing:
            found, scanner.found = scanner.found, []
            if self.is_surveyed and len(found) <= FEW:
                for seen in found:
                    self._put_first(seen)
            else:
                self.put_back(found)
                scanner.keep_an_eye_on(seen.path for seen in reversed(heapq.nlargest(RECENT, found)))
            self.away, self.is_surveyed = None, True

    @contextmanager
    def _asking(self) -> Iterator[None]:
        self.asked_at = time.monotonic()
        try:
            yield
        finally:
            self.answered_at = time.monotonic()
            self.asked_at = None
