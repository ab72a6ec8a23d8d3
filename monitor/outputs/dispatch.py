"""A thread for each output, and one that raises an alarm for a receiver that stays dead or hangs."""

import time
from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Thread

from monitor.outputs import follower
from monitor.outputs.follower import Follower, Output
from monitor.workflows import alarms
from monitor.workflows.site import Site
from storage.errors import StorageError

HUNG = 25.0  # seconds that `drain` waits for one delivery
GRACE = 2.0  # seconds that a delivery has to end in, at the exit


class Dispatcher:
    def __init__(self, site: Site, outputs: Sequence[Output], alarm_prefix: str) -> None:
        self._site, self._prefix, self._stopped = site, alarm_prefix, Event()
        self._followers = [Follower(output) for output in outputs]
        for output in outputs:
            with suppress(StorageError):  # its follower will try again
                output.position()  # a new output's start is on disk before the first result is
        # A call on a dead share may never return, so the exit cannot wait for these.
        self._threads = [
            Thread(target=one.follow, name=one.output.name, daemon=True) for one in self._followers
        ]
        self._threads.append(Thread(target=self._watch, name="outputs", daemon=True))
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        for one in self._followers:
            one.wake()

    def drain(self) -> None:
        sound = self._finish(self._followers)
        for one in self._followers:
            self._review(one, dead=one not in sound)
        self._finish(sound)  # the alarms that this raised or cleared

    def stop(self) -> None:
        self._stopped.set()
        for one in self._followers:
            one.stop()
        if not self._join():
            for one in self._followers:
                one.output.interrupt()
        if self._join():
            self._site.db.close()

    def _join(self) -> bool:
        deadline = time.monotonic() + GRACE
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in self._threads)

    def _finish(self, followers: list[Follower]) -> list[Follower]:
        """Give each one try, and return those that caught up."""
        asked = time.monotonic()

        def is_awaited(one: Follower) -> bool:
            # A try that was under way has missed the latest records, but its failure counts.
            if one.tried_at >= asked or one.failure not in (None, before[one]):
                return False
            return time.monotonic() - max(one.stuck_since or asked, asked) < HUNG

        before = {one: one.failure for one in followers}
        for one in followers:
            one.hurry()
        while any(map(is_awaited, followers)):
            time.sleep(0.01)
        return [one for one in followers if one.tried_at >= asked and not one.failure]

    def _watch(self) -> None:
        while not self._stopped.wait(follower.POLL):
            for one in self._followers:
                since = one.stuck_since
                if since is None or time.monotonic() - since > follower.PATIENCE:
                    self._review(one, dead=since is not None)

    def _review(self, one: Follower, dead: bool) -> None:
        name = one.output.name
        with suppress(StorageError):  # the daemon has its own alarm for the database
            if dead:
                cause = one.failure or "it does not answer"
                text = f"Nothing reaches the {name} ({cause}); put it right, and what it missed will follow."
                alarms.raise_(self._site, self._prefix + name, text)
            else:
                alarms.clear(self._site, self._prefix + name, f"The {name} is up to date again.")
