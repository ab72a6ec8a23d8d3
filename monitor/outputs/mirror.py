"""The central database as a follower of the log. It runs in a process of its own: `nirwatch mirror`."""

import time
from collections.abc import Callable
from contextlib import closing, suppress

from monitor.outputs import follower
from monitor.outputs.follower import Follower, Output
from monitor.workflows import alarms
from monitor.workflows.site import ITSELF, Site
from storage.errors import StorageError
from storage.mirror import Central, ForkError, UnreachableError

ALARM = "mirror"


class Mirror(Output):
    name = "mirror"

    def __init__(self, site: Site, url: str) -> None:
        super().__init__(site)
        self.central = Central(site.db, url)

    def position(self) -> int:
        return self.central.position()

    def deliver(self, after: int, head: int) -> int:
        return self.central.send()

    def close(self) -> None:
        self.central.close()


def set_aside(site: Site, url: str) -> str | None:
    """The site id that the lost records now have centrally, if there were any."""
    with closing(Central(site.db, url)) as central:
        if name := central.set_aside():
            site.record(
                "mirror", f"The mirror's records that this log has lost are now those of site {name}."
            )
    return name


def send(site: Site, url: str, progress: Callable[[float], None] = lambda _: None) -> tuple[int, int]:
    """All that is new. Returns the last record that was there before, and the last that is there now."""
    with closing(Mirror(site, url)) as mirror:
        one = Follower(mirror)
        before = one.position = mirror.position()
        one.catch_up(lambda seq, head: progress((seq - before) / (head - before)))
        _clear(site)
        one.catch_up()
    return before, one.position


def follow(site: Site, url: str, say: Callable[[str], None]) -> None:
    """Through any outage. It ends only on what a person must put right, such as a fork."""
    told: str | None = None

    def tried() -> None:
        nonlocal told
        failure = one.failure
        if isinstance(failure, ForkError):
            _raise(site, f"notice:{ALARM}", f"The mirror has stopped. {failure}")
            raise failure
        if failure and one.position is None and not isinstance(failure, UnreachableError):
            raise failure  # it is not a mirror at all
        if failure and time.monotonic() - (one.stuck_since or 0) > follower.PATIENCE:
            _raise(site, ALARM, f"Nothing reaches the mirror. {failure}")
        if (state := str(failure or "The mirror is up to date.")) != told:
            say(told := state)
            if not failure:
                _clear(site)

    with closing(Mirror(site, url)) as mirror:
        one = Follower(mirror)
        one.follow(tried)


def _raise(site: Site, key: str, text: str) -> None:
    with suppress(StorageError):  # it may be run by someone who can only read
        alarms.raise_(site.acting(ITSELF), key, text)


def _clear(site: Site) -> None:
    with suppress(StorageError):
        alarms.clear(site.acting(ITSELF), ALARM, "The mirror is up to date again.")
