"""The main thread. It touches no folder and waits for no lock, so it can always say what is wrong."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue

from monitor.daemon import conditions, systemd
from monitor.daemon.health import Health
from monitor.daemon.intake import Intake
from monitor.daemon.journal import Journal
from monitor.daemon.learner import Learner
from monitor.daemon.limits import PATIENCE, Limits
from monitor.daemon.reloader import Reloader
from monitor.daemon.worker import Worker
from monitor.errors import NirwatchError
from monitor.outputs import Outputs
from monitor.workflows import setup
from monitor.workflows.site import ITSELF, Site, no_model
from storage import clock, heartbeat
from storage.errors import StorageError
from storage.ledger import Ledger
from storage.queries.results import Scored


class Daemon:
    """`show` gets results once they are on disk, in another thread. `say` gets a line per event."""

    once = False

    def __init__(
        self, site: Site, show: Callable[[list[Scored]], None], say: Callable[[str], None], limits: Limits
    ) -> None:
        self.site, self.limits, self.is_stopping = site.acting(ITSELF), limits, False
        self.journal = Journal(self.site, say)
        self.health = Health(self.journal.say, limits.outage)
        self.outputs = Outputs(site.config)
        self.workers: dict[str, Worker] = {}  # by the key of their folder's alarm
        self._show, self._reloader = show, Reloader(self.site, self.health)
        self._delivering = ExitStack()
        self._wakeups: SimpleQueue[None] = SimpleQueue()
        self._started_at, self._tended_at = clock.now(), -math.inf
        self._checkpoint_is_due, self._checkpointed_at = False, time.monotonic()
        self._late = self._late_told = 0

    def stop(self) -> None:
        """Safe in a signal handler, and from any thread."""
        self.is_stopping = True
        self._wakeups.put(None)

    def run(self) -> None:
        self._refuse_a_false_start()
        with heartbeat.Claim(self.site.db.path) as self._claim:
            self._beat()
            self.site.db.wait_at_most(PATIENCE)
            with self.health.storing("settings"):
                self._reloader.reload()
            with self._delivering:
                self._delivering.enter_context(self.outputs)
                try:
                    self.work()
                finally:
                    systemd.notify("STOPPING=1")
                    for worker in self.workers.values():
                        worker.stop()
            self.journal.follow()
            self._beat(stopped=True)

    def work(self) -> None:
        learner, has_greeted = Learner(self.site, self.health, self.limits), False
        self.start_intake()
        self.start_inbox()
        systemd.notify("READY=1")
        try:
            while not self.is_stopping:
                with self.health.storing("daemon"):
                    if not has_greeted:
                        self.site.record("started", f"The daemon watches {self.site.settings.watch}.")
                        has_greeted = True
                    learner.turn(self.site.db.head()[0], self.is_behind())
                self.turn()
                with suppress(Empty):
                    self._wakeups.get(timeout=self.limits.tick / 4)
        finally:
            learner.stop()
        for worker in self.workers.values():
            worker.stop()
        with suppress(StorageError):
            self.health.record(self.site)
            self.site.record("stopped", "The daemon was asked to stop.")

    def turn(self, thorough: bool = False) -> None:
        for worker in self.workers.values():
            if worker.failure:
                raise worker.failure
        if self._checkpoint_is_due:
            self._checkpoint_is_due, self._checkpointed_at = False, time.monotonic()
            with suppress(StorageError):  # a commit will do it, or say why it cannot
                self.site.db.checkpoint()
        if thorough or time.monotonic() - self._tended_at >= self.limits.tick:
            self._tended_at = time.monotonic()
            self._tend()
        with self.health.storing("alarms"):
            self.health.record(self.site)
            self.journal.follow()
        if not any(worker.is_stuck for worker in self.workers.values()):
            self._beat()
            systemd.notify("WATCHDOG=1")

    def start_intake(self) -> None:
        self._start("folder", Intake(self.site, self.health, self.limits, self.once, self._announce))

    def start_inbox(self) -> None:
        if inbox := self.site.settings.lab.inbox:
            from monitor.daemon.inbox import Inbox

            self._start("inbox", Inbox(inbox, self.site, self.health, self.limits, self.once, self.is_behind))
        else:
            self.health.clear("inbox", "The lab's inbox is no longer in the settings.")

    def is_behind(self) -> bool:
        return self.workers["folder"].is_behind

    def _refuse_a_false_start(self) -> None:
        site, watch = self.site, self.site.settings.watch
        if not site.state().active:
            raise NirwatchError(no_model(site.products()[0]))
        if not site.db.writable:
            raise NirwatchError(f"{site.db.path} is read-only for this user; run nirwatch as its owner.")
        setup.check_properties(site)
        if Ledger(site.db, watch).is_new and not watch.is_dir():
            raise NirwatchError(f"{watch} is not a folder; create or mount it, or correct {site.config}.")

    def _start(self, key: str, worker: Worker) -> None:
        self.workers[key] = worker
        worker.start()

    def _tend(self) -> None:
        for key, worker in self.workers.items():
            if trouble := worker.trouble:
                self.health.raise_(key, trouble)
            elif worker.folder.is_surveyed:
                self.health.clear(key, f"{worker.title} can be read again.")
        conditions.watch_disk(self.site, self.health, self.limits.low_disk_bytes)
        with self.health.storing("settings"):
            conditions.watch_clock(self.site, self.health)
            if not self.is_behind():
                conditions.watch_silence(self.site, self.health, self._started_at)
                self._tell_of_late_spectra()
            if not self.once:
                self._follow_settings()

    def _follow_settings(self) -> None:
        before = self.site.settings
        self._reloader.reload()
        if (now := self.site.settings) == before:
            return
        self._delivering.close()
        with suppress(NirwatchError):  # the file has just changed again, and will be met again
            self._delivering.enter_context(self.outputs)
        if now.watch != before.watch:
            self.workers["folder"].stop()
            self.start_intake()
        if now.lab.inbox != before.lab.inbox:
            if inbox := self.workers.pop("inbox", None):
                inbox.stop()
            self.start_inbox()

    def _announce(self, results: list[Scored]) -> None:
        if results:
            self._show(results)
            self._late += sum(one.result.late for one in results)
        self.outputs.wake()
        if time.monotonic() - self._checkpointed_at > self.limits.tick / 2:
            # Just after a result is when the next is least likely to have to wait for it.
            self._checkpoint_is_due = True
            self._wakeups.put(None)

    def _tell_of_late_spectra(self) -> None:
        if count := self._late - self._late_told:
            self._late_told += count
            self.journal.say(
                f"late: spectra older than the keeping time of {self.site.settings.lab.keep_days:g} days are "
                f"logged, but raise no request, episode or alarm. There were {count:,}."
            )

    def _beat(self, stopped: bool = False) -> None:
        backlog = self.workers["folder"].folder.backlog if self.workers else 0
        beat = heartbeat.Beat(self._started_at, clock.now(), backlog, self.health.unrecorded, stopped)
        self._claim.beat(beat)
