"""The thread that follows the log and the daemon's heartbeat."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event, Thread

from textual.message import Message

from monitor import settings
from monitor.errors import NirwatchError
from monitor.workflows import overview, status
from monitor.workflows.overview import Latest
from monitor.workflows.site import Site
from monitor.workflows.status import Status
from storage.errors import StorageError

EXPECTED = (NirwatchError, StorageError, OSError)

# In seconds:
LOOK = 0.08  # between looks at the end of the log
REST = 0.1  # more, once a pulse has been drawn, so that keys are served however fast results come
BEAT = 1.0  # between pulses while nothing is logged


@dataclass(frozen=True)
class Now:
    head: int
    status: Status
    latest: Latest
    product: str | None  # that `latest` keeps to
    products: list[str]
    properties: dict[str, tuple[str, ...]]  # of each product's active model
    read_at: float = field(default_factory=time.monotonic)


@dataclass
class Pulse(Message):
    now: Now | None
    failure: str | None = None


class Watcher(Thread):
    """It waits until each pulse has been drawn, so that pulses never pile up."""

    def __init__(self, site: Site, post: Callable[[Message], object]) -> None:
        super().__init__(name="watcher", daemon=True)
        self.product: str | None = None
        self.drawn, self._stopping = Event(), Event()
        self._site, self._post = site, post
        self._window = overview.Window(site)
        self._now: Now | None = None
        self._settings_saved: int | None = None

    def stop(self) -> None:
        self._stopping.set()
        self.drawn.set()
        if self.is_alive():
            self.join()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                pulse = Pulse(self._read()) if self._is_due() else None
            except EXPECTED as error:
                pulse = Pulse(None, str(error))
            if pulse:
                self._post(pulse)
                self.drawn.wait()
                self.drawn.clear()
                self._stopping.wait(BEAT if pulse.failure else REST)
            self._stopping.wait(LOOK)

    def _is_due(self) -> bool:
        now = self._now
        return not (now and self._is_current(now) and time.monotonic() - now.read_at < BEAT)

    def _is_current(self, now: Now) -> bool:
        return (now.head, now.product) == (self._site.db.head()[0], self.product)

    def _read(self) -> Now:
        site, product, before = self._site, self.product, self._now
        self._follow_settings()
        if product != self._window.product:
            self._window = overview.Window(site, product)
        with site.db.snapshot():
            same = before and (before.head, before.product) == (site.db.head()[0], product)
            self._now = Now(
                site.db.head()[0],
                status.status(site),
                before.latest if before and same else self._window.read(),
                product,
                site.products(),
                {name: tuple(model.properties) for name, (_, model) in site.state().active.items()},
            )
        return self._now

    def _follow_settings(self) -> None:
        """A file that is not sound is the daemon's to report."""
        with suppress(*EXPECTED):
            if (saved := self._site.config.stat().st_mtime_ns) != self._settings_saved:
                self._settings_saved = saved
                self._site.settings = settings.load(self._site.config)
