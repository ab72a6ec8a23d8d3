"""A thread that works through one folder. A call on a dead share may never return, so no other goes there."""

import math
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from threading import Thread

from monitor import formats
from monitor.daemon.health import Health
from monitor.daemon.limits import PATIENCE, Limits
from monitor.errors import NirwatchError, listing
from monitor.folder import NO_MARK, RECENT, Copy, Folder, Seen
from monitor.workflows.site import Site
from storage.heartbeat import Page
from storage.ledger import Entry, Ledger

STRIKES = 3  # one may be chance: the daemon can be killed at any moment
GRACE = 2.0  # ticks that a folder has to answer in, at the exit


class SetAsideError(NirwatchError):
    """Reading the file has ended the process, time after time."""


class Worker(Thread, ABC):
    title: str  # of the folder, for people

    def __init__(self, name: str, root: Path, site: Site, health: Health, limits: Limits, once: bool) -> None:
        super().__init__(name=name, daemon=True)
        self.root, self.site, self.health, self.limits, self.once = root, site, health, limits, once
        self.failure: BaseException | None = None
        self.is_stopping = False
        self.active_at = time.monotonic()
        self.ledger = Ledger(site.db, root)
        self.folder = Folder(root, self.ledger.marks(), formats.is_temporary, limits.settle, limits.tick)
        self.folder.scanner.mounted = self.ledger.mounted
        self.folder.scanner.keep_an_eye_on(entry.path for entry in reversed(self.ledger.newest(RECENT)))
        self._unsettled: dict[str, float] = {}  # with the time of their last change
        self._deadline = math.inf
        # It names the file that is being read, so the next start knows which one a crash is owed to.
        self._page = Page(site.db.path, name)
        strikes, _, path = self._page.read().partition(b" ")
        self._strikes = {os.fsdecode(path): int(strikes)} if path and strikes.isdigit() else {}

    @abstractmethod
    def turn(self) -> None:
        """Wait a little for files, and deal with some. What fails for the database's sake is tried again."""

    @property
    def has_work_in_hand(self) -> bool:
        return False

    # For the main thread

    @property
    def is_behind(self) -> bool:
        return self.is_alive() and not self.outage and self.folder.is_behind

    @property
    def is_stuck(self) -> bool:
        """By a fault of its own."""
        is_working = self.is_alive() and self.folder.asked_at is None
        return (
            is_working and time.monotonic() - max(self.active_at, self.folder.answered_at) > self.limits.stuck
        )

    @property
    def outage(self) -> str | None:
        """Why nothing comes from the folder."""
        if self._unanswered() > self.limits.no_answer:
            return f"{self.title} {self.root} does not answer; check the network and the PC that shares it."
        if cause := self.folder.away:
            return f"{self.title} {self.root} is away ({cause}); create, mount or share it again."
        return None

    @property
    def trouble(self) -> str | None:
        if not self.outage and (causes := self.folder.scanner.unreadable.copy()):
            names = listing([f"{name} ({cause})" for name, cause in causes.items()], 3)
            return f"{self.title} {self.root} has sub-folders that cannot be read: {names}; let nirwatch in."
        return self.outage

    def stop(self) -> None:
        self.is_stopping = True
        self.folder.interrupt()
        while self.is_alive() and self._unanswered() < GRACE * self.limits.tick and not self.is_stuck:
            self.join(0.05)
        if self.is_alive() and not self.is_stuck:  # the folder is to blame, not the file
            with Page(self.site.db.path, self.name) as page:
                page.write(b"")

    # In its own thread

    def run(self) -> None:
        try:
            with self._page:
                self.site.db.wait_at_most(PATIENCE)
                while not self.is_stopping and not (self.once and self._has_finished()):
                    self.active_at = time.monotonic()
                    self.turn()
                    self._keep_ledger()
        except BaseException as failure:
            self.failure = failure
        finally:
            self.folder.close()

    def copy(self, seen: Seen) -> Copy | None:
        """None if it has gone or will come again. Raises the reason if it cannot be read.

        Until `done_reading`, or the next copy, a crash counts against it.
        """
        self._unsettled.pop(seen.path, None)
        if (strikes := self._strikes.get(seen.path, 0)) >= STRIKES:
            self._strikes.clear()
            raise SetAsideError(
                f"reading it ended nirwatch {STRIKES} times, so it is set aside; save it again"
            )
        self._page.write(b"%d %b" % (strikes + 1, os.fsencode(seen.path)))
        try:
            return self.folder.copy(seen, formats.load)
        except NirwatchError as error:
            is_shut = isinstance(error.__cause__, OSError)  # on Windows, a writer keeps readers out
            if is_shut and not self.folder.has(seen.path):
                self.folder.lose(seen)
            elif time.monotonic() - seen.since < self.limits.settle:
                self.come_back_to(seen, self.limits.tick / 4)
            else:
                if is_shut:
                    self.folder.again(seen, self.limits.retry)
                raise
            return None

    def done_reading(self) -> None:
        self._page.write(b"")

    def come_back_to(self, seen: Seen, after: float | None = None) -> None:
        """Once it has settled, unless `after` says when. `run --once` waits for that."""
        self.folder.again(seen, after)
        self._unsettled[seen.path] = seen.since

    def read_again(self, entries: Iterable[Entry]) -> None:
        """They have long since settled."""
        self.folder.put_back(Seen(one.modified, one.path, one.mark, -math.inf) for one in entries)

    def _unanswered(self) -> float:
        asked_at = self.folder.asked_at
        return 0 if asked_at is None else time.monotonic() - asked_at

    def _has_finished(self) -> bool:
        """A file that is written without end is left for the next run."""
        folder = self.folder
        if folder.away or self.has_work_in_hand:
            return not self.has_work_in_hand
        if not folder.scanner.has_swept or folder.is_behind:
            return False
        self._deadline = min(self._deadline, time.monotonic() + 2 * self.limits.settle)
        changes = [*self._unsettled.values(), *(seen.since for seen in folder.fresh)]
        return all(since > self._deadline for since in changes)

    def _keep_ledger(self) -> None:
        scanner = self.folder.scanner
        if scanner.identity and (self.ledger.is_new or scanner.mounted != self.ledger.mounted):
            with self.health.storing(f"{self.name} ledger"):
                self.ledger.note_folder(scanner.mounted)
        if scanner.has_lost_files:
            with self.health.storing(f"{self.name} ledger"):
                entries, gone = self.ledger.marks(), []
                while paths := [path for path, _ in islice(entries, 5000)]:
                    marks = scanner.marks.of(paths)
                    gone += [path for path, mark in zip(paths, marks, strict=True) if mark == NO_MARK]
                self.ledger.forget(gone)
                scanner.has_lost_files = False
