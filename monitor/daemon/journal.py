"""A line for each event in the log, whoever wrote it."""

from collections.abc import Callable

from monitor.workflows.site import ITSELF, Site
from storage import clock
from storage.queries import events


class Journal:
    def __init__(self, site: Site, write: Callable[[str], None]) -> None:
        self._site, self._write, self._told = site, write, events.last_seq(site.db)

    def say(self, text: str, at: str | None = None) -> None:
        self._write(f"{clock.local(at or clock.now())} {text}")

    def follow(self) -> None:
        for event, record in events.after(self._site.db, self._told):
            who = "" if record.who == ITSELF else f" by {record.who}"
            why = f" ({record.why})" if record.why else ""
            self.say(f"{record.kind}{who}: {event.text}{why}", record.at)
            self._told = record.seq
