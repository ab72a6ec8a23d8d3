"""Tables that the lab drops in a folder, imported as `lab import` would."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from monitor.daemon.health import Health
from monitor.daemon.limits import Limits
from monitor.daemon.worker import Worker
from monitor.folder import NO_MARK, Seen
from monitor.workflows import alarms, ingest, references
from monitor.workflows.references import Report
from monitor.workflows.site import Site
from storage import chain
from storage.errors import StorageError
from storage.ledger import Entry
from storage.records import Result

# A table may come before its spectra. Any later than this, an id that turns up is a ticket number come round.
EARLY = 12 * 3600


class Inbox(Worker):
    title = "The lab's inbox"

    def __init__(
        self,
        root: Path,
        site: Site,
        health: Health,
        limits: Limits,
        once: bool,
        is_behind: Callable[[], bool],
    ) -> None:
        super().__init__("inbox", root, site, health, limits, once)
        self._is_behind = is_behind
        self._reviewed_at = -math.inf
        self._tried_at: dict[str, float] = {}

    def turn(self) -> None:
        if self._is_behind():  # a value would miss its spectrum, or meet an older one with the same id
            time.sleep(self.limits.tick / 4)
            return
        self.folder.watch()
        with self.health.storing(self.name):
            if self.folder.is_surveyed:
                self.ledger.note_folder(self.folder.scanner.mounted)
                self._retry_early_tables()
            for seen in self.folder.take(1):
                try:
                    self._take(seen)
                except StorageError:
                    self.come_back_to(seen, self.limits.tick)
                    raise
                finally:
                    self.done_reading()

    def _progress(self) -> str:
        """Changes with each new result."""
        return str(self.site.db.next_id(Result))

    def _retry_early_tables(self) -> None:
        """Ever less often: most unknown ids are of samples that will never be scanned."""
        if time.monotonic() - self._reviewed_at < self.limits.retry:
            return
        self._reviewed_at, now = time.monotonic(), time.time()
        for entry in self.ledger.refused(unless_under=self._progress()):
            if (age := now - entry.modified) > EARLY:
                self.ledger.put([entry._replace(refused_under=None)])
                self._tried_at.pop(entry.path, None)
            elif now - self._tried_at.get(entry.path, 0) > age / 4:
                self._tried_at[entry.path] = now
                self.read_again([entry])

    def _take(self, seen: Seen) -> None:
        """In the ledger, a table's time is that of its arrival."""
        before, progress = self.ledger.get([seen.path]).get(seen.path), self._progress()
        name, mark = chain.text(seen.path), seen.mark
        outcome: Report | Exception
        try:
            if (copy := self.copy(seen)) is None:
                return
            if not copy.settled:
                self.come_back_to(copy.seen)
                return
            outcome = references.import_table(self.site, copy.data, name)
        except StorageError:
            raise
        except Exception as error:
            outcome, mark = error, NO_MARK if isinstance(error.__cause__, OSError) else mark
        retried = before if before and before.mark == mark else None
        may_be_early = isinstance(outcome, Exception) or bool(outcome.unknown)
        arrived = retried.modified if retried else time.time()
        with self.site.db.writing():
            self._tell(name, outcome, is_retry=retried is not None)
            self.ledger.put([Entry(seen.path, mark, arrived, None, progress if may_be_early else None)])

    def _tell(self, name: str, outcome: Report | Exception, is_retry: bool) -> None:
        key = f"notice:inbox:{name}"
        if isinstance(outcome, Report):
            if outcome.accepted or outcome.held or not is_retry:
                self.site.record("inbox", f"{name}: {' '.join(outcome.lines())}")
            alarms.clear(self.site, key, f"The lab's table {name} has been imported.")
        elif not is_retry:
            cause = ingest.reason_for(outcome).removeprefix(f"{name}: ").rstrip(".")
            alarms.raise_(self.site, key, f"The lab's table {name} was not imported: {cause}.")
