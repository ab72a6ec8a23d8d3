"""Tables that the lab drops in a folder, imported as `lab import` would."""

import time
from collections.abc import Callable
from pathlib import Path

from monitor.daemon.health import Health
from monitor.daemon.limits import Limits
from monitor.daemon.worker import Worker
from monitor.errors import NirwatchError
from monitor.folder import NO_MARK, Seen
from monitor.workflows import references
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
        self._retried_at = -limits.retry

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
                    self.folder.again(seen, self.limits.tick)
                    self.unsettled.add(seen.path)
                    raise
                finally:
                    self.done_reading()

    def _progress(self) -> str:
        return str(self.site.db.next_id(Result))

    def _retry_early_tables(self) -> None:
        if time.monotonic() - self._retried_at >= self.limits.retry:
            self._retried_at = time.monotonic()
            early = self.ledger.refused(unless_under=self._progress())
            self.ledger.put(
                [e._replace(refused_under=None) for e in early if time.time() - e.modified > EARLY]
            )
            fresh = [entry for entry in early if time.time() - entry.modified <= EARLY]
            self.folder.put_back(Seen(entry.modified, entry.path, entry.mark, -1e9) for entry in fresh)

    def _take(self, seen: Seen) -> None:
        before, progress = self.ledger.get([seen.path]).get(seen.path), self._progress()
        name, mark = chain.text(seen.path), seen.mark
        is_retry = before is not None and before.mark == seen.mark
        try:
            if (copy := self.copy(seen)) is None:
                return
            if not copy.settled:
                self.await_settling(copy.seen)
                return
            report = references.import_table(self.site, copy.data, name)
        except StorageError:
            raise
        except Exception as error:
            if isinstance(error.__cause__, OSError):
                is_retry, mark = before is not None and before.mark == NO_MARK, NO_MARK
            if not is_retry:
                cause = (
                    str(error).removeprefix(f"{name}: ") if isinstance(error, NirwatchError) else repr(error)
                )
                text = f"The lab's table {name} was not imported: {cause.rstrip('.')}."
                self.health.notice(f"notice:inbox:{name}", text)
            is_complete = False
        else:
            if not is_retry or report.accepted or report.held:
                self.site.record("inbox", f"{name}: {' '.join(report.lines())}")
            self.health.clear(f"notice:inbox:{name}", f"The lab's table {name} has been imported.")
            is_complete = not report.unknown
        arrived = before.modified if before and is_retry else time.time()
        self.ledger.put([Entry(seen.path, mark, arrived, None, None if is_complete else progress)])
