"""The daemon's own alarms. They are kept here first, because the database may be what is wrong."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Lock

from monitor.workflows import alarms
from monitor.workflows.site import Site
from storage import chain
from storage.errors import StorageError
from storage.records import Alarm


class Health:
    """Any thread may raise and clear. One calls `record`."""

    def __init__(self, say: Callable[[str], None], outage: float) -> None:
        self._say, self._outage, self._lock = say, outage, Lock()
        self._is_open: dict[str, bool] = {}  # a key that is missing may be open from an earlier run
        self._unrecorded: deque[Alarm] = deque()
        self._said: set[Alarm] = set()
        self.outage: str | None = None  # of the database
        self._failing: dict[str, float] = {}  # who cannot write, and since when

    @property
    def unrecorded(self) -> list[Alarm]:
        with self._lock:
            latest = {alarm.key: alarm for alarm in self._unrecorded}
        return [alarm for alarm in latest.values() if alarm.state == "raised"]

    def raise_(self, key: str, text: str) -> None:
        self._change(Alarm(chain.text(key), "raised", chain.text(text)))

    def clear(self, key: str, text: str) -> None:
        self._change(Alarm(chain.text(key), "cleared", chain.text(text)))

    @contextmanager
    def storing(self, who: str) -> Iterator[None]:
        """A failure of the database ends the block quietly. If it lasts, it is an alarm."""
        try:
            yield
        except StorageError as error:
            if time.monotonic() - self._failing.setdefault(who, time.monotonic()) >= self._outage:
                self.outage = str(error)
                self.raise_("database", f"Nothing can be logged: {error}")
        else:
            self._failing.pop(who, None)
            if not self._failing:
                self.outage = None
                self.clear("database", "The database can be written again.")

    def record(self, site: Site) -> None:
        try:
            while self._unrecorded:
                alarm = self._unrecorded[0]
                (alarms.raise_ if alarm.state == "raised" else alarms.clear)(site, alarm.key, alarm.text)
                with self._lock:
                    self._said.discard(self._unrecorded.popleft())
        except StorageError:
            for alarm in self.unrecorded:
                if alarm not in self._said:
                    self._said.add(alarm)
                    self._say(f"alarm, not on record yet: {alarm.text}")
            raise

    def _change(self, alarm: Alarm) -> None:
        with self._lock:
            if self._is_open.get(alarm.key) != (is_open := alarm.state == "raised"):
                self._is_open[alarm.key] = is_open
                self._unrecorded.append(alarm)
