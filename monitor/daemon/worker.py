"""A thread that works through one folder. A call on a dead share may never return, so no other goes there."""

import os
import time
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
from storage.ledger import Ledger

STRIKES = 3  # one may be chance: the daemon can be killed at any moment
GRACE = 2.0  # seconds that a folder has to answer in, at the exit


class Worker(Thread):
    title: str  # of the folder, for people

    def __init__(self, name: str, root: Path, site: Site, health: Health, limits: Limits, once: bool) -> None:
        super().__init__(name=name, daemon=True)
        self.root, self.site, self.health, self.limits, self.once = root, site, health, limits, once
        self.failure: BaseException | None = None
        self.active_at = time.monotonic()
        self.ledger = Ledger(site.db, root)
        self.folder = Folder(root, self.ledger.marks(), formats.is_temporary, limits.settle, limits.tick)
        self.folder.scanner.mounted = self.ledger.mounted
        self.folder.scanner.keep_an_eye_on(entry.path for entry in reversed(self.ledger.newest(RECENT)))
        self.unsettled: set[str] = set()  # what `once` waits for
        self.is_stopping = False
        self._caught_up_at: float | None = None
        self._page = Page(site.db.path, name)
        strikes, _, path = self._page.read().partition(b" ")
        self._strikes = {os.fsdecode(path): int(strikes)} if path and strikes.isdigit() else {}

    def turn(self) -> None:
        """Wait a little for files, and deal with some."""
        raise NotImplementedError

    @property
    def has_work_in_hand(self) -> bool:
        return False

    # For the main thread

    @property
    def is_behind(self) -> bool:
        return self.is_alive() and not self.outage and self.folder.is_behind

    @property
    def outage(self) -> str | None:
        """Why nothing comes from the folder."""
        if self._unanswered() > self.limits.no_answer:
            return f"{self.title} {self.root} does not answer; check the network and the PC that shares it."
        if self.folder.away:
            return f"{self.title} {self.root} is away ({self.folder.away}); create, mount or share it again."
        return None

    @property
    def trouble(self) -> str | None:
        if not self.outage and (causes := self.folder.scanner.unreadable.copy()):
            names = listing([f"{name} ({cause})" for name, cause in causes.items()], 3)
            return f"{self.title} {self.root} has sub-folders that cannot be read: {names}; let nirwatch in."
        return self.outage

    @property
    def is_stuck(self) -> bool:
        """By a fault of its own."""
        is_working = self.is_alive() and self.folder.asked_at is None
        return is_working and time.monotonic() - self.active_at > self.limits.stuck

    def stop(self) -> None:
        self.is_stopping = True
        self.folder.interrupt()
        while self.is_alive() and self._unanswered() < GRACE and not self.is_stuck:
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
        """Raises the reason if the file is there and is not to be read. Call `done_reading` afterwards."""
        self.unsettled.discard(seen.path)
        if (strikes := self._strikes.get(seen.path, 0)) >= STRIKES:
            del self._strikes[seen.path]
            reason = (
                f"reading it ended nirwatch {STRIKES} times, so it is set aside; check it and save it again"
            )
            self.health.notice(f"notice:set aside:{seen.path}", f"{seen.path}: {reason}.")
            raise NirwatchError(reason)
        self._page.write(b"%d %b" % (strikes + 1, os.fsencode(seen.path)))
        try:
            return self.folder.copy(seen, formats.load)
        except NirwatchError as error:
            if not isinstance(error.__cause__, OSError):
                raise
            if not self.folder.has(seen.path):
                self.folder.lose(seen)
            elif time.monotonic() - seen.since < self.limits.settle:  # on Windows, a writer keeps readers out
                self.folder.again(seen, self.limits.tick / 4)
                self.unsettled.add(seen.path)
            else:
                self.folder.again(seen, self.limits.retry)
                raise
            return None
        finally:
            self.active_at = time.monotonic()

    def done_reading(self) -> None:
        self._page.write(b"")

    def await_settling(self, seen: Seen) -> None:
        self.folder.again(seen)
        self.unsettled.add(seen.path)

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
        self._caught_up_at = self._caught_up_at or time.monotonic()
        is_overdue = time.monotonic() - self._caught_up_at > 3 * self.limits.settle
        return is_overdue or not (folder.backlog or self.unsettled)

    def _keep_ledger(self) -> None:
        scanner = self.folder.scanner
        if scanner.has_lost_files:
            with self.health.storing(f"{self.name} ledger"):
                entries, gone = self.ledger.marks(), []
                while paths := [path for path, _ in islice(entries, 5000)]:
                    gone += [
                        p for p, mark in zip(paths, scanner.marks.of(paths), strict=True) if mark == NO_MARK
                    ]
                self.ledger.forget(gone)
                scanner.has_lost_files = False
        if scanner.identity and (self.ledger.is_new or scanner.mounted != self.ledger.mounted):
            with self.health.storing(f"{self.name} ledger"):
                self.ledger.note_folder(scanner.mounted)
