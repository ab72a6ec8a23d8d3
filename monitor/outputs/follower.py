"""The one way that anything follows the log: deliver what comes after a position, then move the position."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress

from monitor.errors import NirwatchError
from monitor.workflows.site import Site
from storage import positions
from storage.errors import StorageError

POLL = 1.0  # seconds between looks for records that other processes added
GATHER = 0.1  # seconds from a wake-up to the look, so that a burst goes out as one delivery
LONGEST_PAUSE = 60.0  # seconds between tries at a receiver that is down
PATIENCE = 60.0  # seconds that a receiver may be down before it is an alarm


class Output(ABC):
    """After a crash, the last stretch may be delivered twice. None is ever left out."""

    name: str

    def __init__(self, site: Site) -> None:
        self.site = site
        self._start = site.db.head()[0]

    def position(self) -> int:
        """A new output starts where the log ended when it was made."""
        return self._mark(self.name, self._start)

    @abstractmethod
    def deliver(self, after: int, head: int) -> int:
        """Send a stretch of the records in between, and return the seq of its last."""

    def delivered(self, seq: int) -> None:
        """On a full disk the follower goes on from memory, or it would deliver the same again and again."""
        with suppress(StorageError):
            positions.advance(self.site.db, self.name, seq)

    def interrupt(self) -> None:  # noqa: B027
        """Called from another thread, to end a delivery that is taking too long."""

    def _mark(self, name: str, first: int) -> int:
        """A stored position, which is `first` to begin with."""
        if (seq := positions.get(self.site.db, name)) is None:
            positions.advance(self.site.db, name, seq := first)
        return seq


class Follower:
    def __init__(self, output: Output) -> None:
        self.output = output
        self.position: int | None = None
        self.failure: Exception | None = None  # of the last try
        self.stuck_since: float | None = None  # when it began on the stretch that is still not delivered
        self.tried_at = -float("inf")  # when the last try that is over began
        self._woken, self._hurried, self._stopped = threading.Event(), threading.Event(), False

    def catch_up(self, progress: Callable[[int, int], None] = lambda *_: None) -> None:
        """Deliver all that the log holds now. `progress` is given the position and the head."""
        self.stuck_since = self.stuck_since or time.monotonic()
        if self.position is None:
            self.position = self.output.position()
        head = self.output.site.db.head()[0]
        while self.position < head and not self._stopped:
            self.position = self.output.deliver(self.position, head)
            self.stuck_since, self.failure = time.monotonic(), None
            progress(self.position, head)
        self.stuck_since = self.failure = None

    def follow(self, tried: Callable[[], None] = lambda: None) -> None:
        """Catch up again and again until stopped. `tried` is called after each try."""
        pause = POLL
        while not self._stopped:
            self._woken.clear()
            self._hurried.clear()
            began = time.monotonic()
            try:
                self.catch_up()
            except (NirwatchError, StorageError, OSError) as error:
                self.failure = error
            self.tried_at = began
            tried()
            if self._stopped:
                return
            if self.failure:
                self._hurried.wait(pause)
                pause = min(2 * pause, LONGEST_PAUSE)
            else:
                pause = POLL
                if self._woken.wait(POLL):
                    self._hurried.wait(GATHER)

    def wake(self) -> None:
        self._woken.set()

    def hurry(self) -> None:
        """Try at once, even if the last try failed."""
        self._hurried.set()
        self._woken.set()

    def stop(self) -> None:
        self._stopped = True
        self.hurry()
