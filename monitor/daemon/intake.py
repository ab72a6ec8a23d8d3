"""The instrument's files, from the folder to the log."""

import hashlib
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from monitor.daemon.health import Health
from monitor.daemon.limits import Limits
from monitor.daemon.worker import Worker
from monitor.errors import NirwatchError
from monitor.folder import NO_MARK, Seen
from monitor.formats import Resume
from monitor.workflows import ingest, scans, stored
from monitor.workflows.ingest import Batch
from monitor.workflows.site import Site
from storage import chain
from storage.ledger import Entry
from storage.queries.results import Scored

BATCH_FILES = 500
BATCH_SECONDS = 0.25  # of reading, after which what has been read is logged
BATCH_SCANS = 2000  # in one transaction, so that a long table does not lock others out
HELD_BYTES = 50 * 2**20  # of new files, kept in memory while the database cannot be written


@dataclass(slots=True)
class Load:
    """Files that have been read, and what the ledger is to say once they are logged."""

    conditions: str
    batch: Batch = field(default_factory=Batch)
    entries: list[Entry] = field(default_factory=list)
    size: int = 0


class Intake(Worker):
    title = "The instrument's folder"

    def __init__(
        self, site: Site, health: Health, limits: Limits, once: bool, announce: Callable[[list[Scored]], None]
    ) -> None:
        super().__init__("instrument", site.settings.watch, site, health, limits, once)
        self._announce = announce
        self._held: deque[Load] = deque()
        self._conditions = ""
        self._reviewed_at = -limits.tick
        self._ends: tuple[float, ...] = ()

    @property
    def has_work_in_hand(self) -> bool:
        return bool(self._held)

    def turn(self) -> None:
        # An instrument may overwrite its file, so new ones are read even while nothing can be logged.
        self.folder.watch(only_new=bool(self._held))
        with self.health.storing(self.name):
            self._review()
            if sum(load.size for load in self._held) > HELD_BYTES:
                time.sleep(self.limits.tick)
            elif files := self.folder.take(BATCH_FILES, only_new=bool(self._held)):
                self._read(files)
            while self._held:
                self._log(self._held[0])
                self._held.popleft()

    def _review(self) -> None:
        """Other settings or another calibration may accept what was refused. An update keeps the axis."""
        if time.monotonic() - self._reviewed_at < self.limits.tick:
            return
        bases = {name: active.version.base for name, active in self.site.state().active.items()}
        encoded = msgspec.json.encode([self.site.settings, bases], enc_hook=ascii, order="sorted")
        if (conditions := hashlib.sha256(encoded).hexdigest()[:16]) != self._conditions and not self._held:
            self._ends = ingest.ends(self.site, stored.last_points(self.site.db))
            refused = self.ledger.refused(unless_under=conditions)
            self.folder.put_back(Seen(one.modified, one.path, one.mark, -1e9) for one in refused)
            self._conditions = conditions
        self._reviewed_at = time.monotonic()

    def _read(self, files: list[Seen]) -> None:
        waiting, load = deque(files), Load(self._conditions, Batch(ends=self._ends))
        try:
            known = self.ledger.get([seen.path for seen in files])
            deadline = time.monotonic() + BATCH_SECONDS
            while waiting and time.monotonic() < deadline and len(load.batch.scans) < BATCH_SCANS:
                seen = waiting.popleft()
                self._add(load, seen, known.get(seen.path))
        finally:
            self.done_reading()
            self.folder.put_back(waiting)
        if load.batch.scans or load.batch.refusals or any(map(_is_worth_keeping, load.entries)):
            self._held.append(load)

    def _add(self, load: Load, seen: Seen, before: Entry | None) -> None:
        resume, refused_under = None, None
        if before and before.resume and before.refused_under in (None, load.conditions):
            resume, refused_under = Resume(*map(int, before.resume.split())), before.refused_under
        file = scans.File(seen.path, b"", seen.modified)
        try:
            if (copy := self.copy(seen)) is None:
                return
            seen = copy.seen
            file = scans.File(seen.path, copy.data, seen.modified, copy.settled, resume)
            outcome, resume = load.batch.add(self.site, file)
        except NirwatchError as error:
            load.batch.refusals.append(scans.refusal(file, error))
            mark = NO_MARK if isinstance(error.__cause__, OSError) else seen.mark
            load.entries.append(Entry(seen.path, mark, seen.modified, None, load.conditions))
            return
        mark = seen.mark
        if outcome == "waiting":
            self.await_settling(seen)
            mark = NO_MARK
        elif copy.warm and not copy.settled:
            self.folder.again(seen)
            mark = NO_MARK
        load.size += len(copy.data) - (file.resume.offset if file.resume and resume else 0)
        place = resume and " ".join(map(str, resume))
        load.entries.append(Entry(seen.path, mark, seen.modified, place, place and refused_under))

    def _log(self, load: Load) -> None:
        batch = load.batch
        if self.ledger.is_new:
            self.ledger.note_folder(self.folder.scanner.mounted)
        batch.scans.sort(key=lambda scan: scan.measured_at)
        while True:
            part = Batch(batch.scans[:BATCH_SCANS], batch.refusals)
            is_last = len(part.scans) == len(batch.scans)
            with self.site.db.writing():
                logged = ingest.log(self.site, part)
                refused = {refusal.source for refusal in logged.refusals}
                entries = [
                    one._replace(refused_under=load.conditions) if chain.text(one.path) in refused else one
                    for one in load.entries
                ]
                if is_last:
                    self.ledger.put(list(filter(_is_worth_keeping, entries)))
            batch.scans, batch.refusals, load.entries = batch.scans[BATCH_SCANS:], [], entries
            self.active_at = time.monotonic()
            self._announce(logged.results)
            if logged.points is not None:
                self._ends = ingest.ends(self.site, logged.points)
            if is_last or self.is_stopping:
                return


def _is_worth_keeping(entry: Entry) -> bool:
    return entry.mark != NO_MARK or bool(entry.resume or entry.refused_under)
