"""The instrument's files, from the folder to the log."""

import hashlib
import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec

from monitor.daemon.health import Health
from monitor.daemon.limits import Limits
from monitor.daemon.worker import SetAsideError, Worker
from monitor.errors import NirwatchError
from monitor.folder import NO_MARK, Seen
from monitor.formats import Resume
from monitor.workflows import alarms, ingest, scans, stored
from monitor.workflows.ingest import Batch, Logged
from monitor.workflows.site import Site
from storage import chain
from storage.errors import StorageError
from storage.ledger import Entry
from storage.queries.results import Scored

BATCH_FILES = 500
BATCH_SECONDS = 0.25  # of reading, after which what has been read is logged
BATCH_SCANS = 2000  # in one transaction, so that a long table does not lock others out
HELD_VALUES = 5_000_000  # of new spectra, kept in memory while the database cannot be written


@dataclass(slots=True)
class Load:
    """Files that have been read, and what the ledger is to say once they are logged."""

    conditions: str  # under which they were read
    batch: Batch
    entries: list[Entry] = field(default_factory=list)
    notices: dict[str, str] = field(default_factory=dict)


class Intake(Worker):
    title = "The instrument's folder"

    def __init__(
        self, site: Site, health: Health, limits: Limits, once: bool, announce: Callable[[list[Scored]], None]
    ) -> None:
        super().__init__("instrument", site.settings.watch, site, health, limits, once)
        self._announce = announce
        self._held: deque[Load] = deque()
        self._conditions = ""
        self._ends: tuple[float, ...] = ()
        self._reviewed_at = self._failed_at = -math.inf

    @property
    def has_work_in_hand(self) -> bool:
        return bool(self._held)

    def turn(self) -> None:
        # An instrument may overwrite its file, so new ones are read even while nothing can be logged.
        self.folder.watch(only_new=bool(self._held))
        is_full = sum(len(s.spectrum.y) for load in self._held for s in load.batch.scans) > HELD_VALUES
        has_read = False
        with self.health.storing(f"{self.name} reading"):
            self._review()
            if not is_full and (files := self.folder.take(BATCH_FILES, only_new=bool(self._held))):
                self._read(files)
            has_read = not is_full
        if not has_read:
            time.sleep(self.limits.tick / 4)
        if self._held and time.monotonic() - self._failed_at > self.limits.tick / 2:
            with self.health.storing(self.name):
                while self._held:
                    self._log(self._held[0])
                    self._held.popleft()
            if self._held:
                self._failed_at = time.monotonic()

    def _review(self) -> None:
        """Other settings or another calibration may accept what was refused. An update keeps the axis."""
        if self._held or time.monotonic() - self._reviewed_at < self.limits.tick:
            return
        bases = {name: active.version.base for name, active in self.site.state().active.items()}
        encoded = msgspec.json.encode([self.site.settings, bases], enc_hook=ascii, order="sorted")
        if (conditions := hashlib.sha256(encoded).hexdigest()[:16]) != self._conditions:
            self._ends = ingest.ends(self.site, stored.last_points(self.site.db))
            self.read_again(self.ledger.refused(unless_under=conditions))
            self._conditions = conditions
        self._reviewed_at = time.monotonic()

    def _read(self, files: list[Seen]) -> None:
        waiting, load = deque(files), Load(self._conditions, Batch(ends=self._ends))
        try:
            known = self.ledger.get([seen.path for seen in files])
            deadline = time.monotonic() + BATCH_SECONDS
            while waiting and time.monotonic() < deadline and len(load.batch.scans) < BATCH_SCANS:
                seen = waiting.popleft()
                if entry := self._add(load, seen, known.get(seen.path)):
                    load.entries.append(entry)
        finally:
            self.done_reading()
            self.folder.put_back(waiting)
        if load.entries:
            self._held.append(load)

    def _add(self, load: Load, seen: Seen, before: Entry | None) -> Entry | None:
        """None if there is nothing to log yet. An entry has no mark while its file must be read again."""
        resume, refused_under = None, None
        if before and before.resume and before.refused_under in (None, load.conditions):
            resume, refused_under = Resume(*map(int, before.resume.split())), before.refused_under
        try:
            if (copy := self.copy(seen)) is None:
                return None
        except NirwatchError as error:
            refusal = scans.refusal(scans.File(seen.path, b"", seen.modified), error)
            load.batch.refusals.append(refusal)
            if isinstance(error, SetAsideError):
                load.notices[f"notice:set aside:{refusal.source}"] = f"{refusal.source}: {error}."
            mark = NO_MARK if isinstance(error.__cause__, OSError) else seen.mark
            return Entry(seen.path, mark, seen.modified)
        seen, mark, gathered = copy.seen, copy.seen.mark, len(load.batch)
        file = scans.File(seen.path, copy.data, seen.modified, copy.settled, resume, before is not None)
        outcome, resume = load.batch.add(self.site, file)
        if outcome == "waiting":
            self.come_back_to(seen)
            if len(load.batch) == gathered:
                return None
            mark = NO_MARK
        elif copy.warm and not copy.settled:
            self.folder.again(seen)
            mark = NO_MARK
        if resume is None:
            return Entry(seen.path, mark, seen.modified)
        return Entry(seen.path, mark, seen.modified, " ".join(map(str, resume)), refused_under)

    def _log(self, load: Load) -> None:
        if self.ledger.is_new:
            self.ledger.note_folder(self.folder.scanner.mounted)
        load.batch.scans.sort(key=lambda scan: scan.measured_at)
        most = BATCH_SCANS
        while load.entries:
            try:
                logged = self._log_part(load, most)
            except StorageError:
                raise
            except Exception as fault:
                if not load.batch.scans:
                    raise
                # Halving finds the spectrum that is to blame.
                if (most := min(most, len(load.batch.scans)) // 2) == 0:
                    load.batch.refusals.append(load.batch.scans.pop(0).refusal(ingest.reason_for(fault)))
                    most = BATCH_SCANS
                continue
            self.active_at = time.monotonic()
            self._announce(logged.results)
            if logged.points is not None:
                self._ends = ingest.ends(self.site, logged.points)
            if self.is_stopping:
                return

    def _log_part(self, load: Load, most: int) -> Logged:
        """The ledger is written with the last part."""
        batch, rest = load.batch, load.batch.scans[most:]
        with self.site.db.writing():
            logged = ingest.log(self.site, Batch(batch.scans[:most], batch.refusals))
            entries = load.entries
            if refused := {refusal.source for refusal in logged.refusals}:
                entries = [
                    one._replace(refused_under=load.conditions) if chain.text(one.path) in refused else one
                    for one in entries
                ]
            if not rest:
                self.ledger.put(entries)
                for key, text in load.notices.items():
                    alarms.raise_(self.site, key, text)
        batch.scans, batch.refusals, load.entries = rest, [], entries if rest else []
        return logged
