"""Whether all is well."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from monitor.workflows.site import Site
from storage import clock, heartbeat
from storage.queries import events, lab, results
from storage.queries.results import Scored


class OpenAlarm(NamedTuple):
    key: str
    text: str
    product: str | None
    since: str  # when it was raised or, if it was, acknowledged
    acknowledged: bool = False
    recorded: bool = True  # false while the database cannot be written


class ActiveModel(NamedTuple):
    product: str
    version: int
    provisional: bool  # one of its domains is


@dataclass(frozen=True)
class Status:
    daemon: Literal["alive", "stopped", "silent"]  # silent: it is there, but it hangs
    since: str | None  # None if it has never run
    killed: bool  # it stopped without being asked to
    backlog: int  # files that wait
    last: Scored | None
    models: list[ActiveModel]
    alarms: list[OpenAlarm]
    requests: int

    @property
    def well(self) -> bool:
        return self.daemon == "alive" and bool(self.models) and not self.alarms

    @property
    def daemon_in_words(self) -> str:
        if self.since is None:
            return "has never run" if self.daemon == "stopped" else self.daemon
        state = "dead" if self.killed else self.daemon
        return f"{state} since {clock.local(self.since)}"


def status(site: Site) -> Status:
    daemon, beat = heartbeat.read(site.db.path)
    with site.db.snapshot():
        alarms = {
            alarm.key: OpenAlarm(alarm.key, alarm.text, alarm.product, record.at, alarm.state != "raised")
            for alarm, record in events.open_alarms(site.db)
        }
        models = [
            ActiveModel(product, version.id, any(domain.provisional for domain in model.domains))
            for product, (version, model) in sorted(site.state().active.items())
        ]
        last, requests = next(iter(results.latest(site.db, 1)), None), len(lab.pending(site.db))
    if beat is None:
        return Status(daemon, None, False, 0, last, models, list(alarms.values()), requests)
    for alarm in beat.unrecorded:
        alarms.setdefault(alarm.key, OpenAlarm(alarm.key, alarm.text, alarm.product, beat.at, recorded=False))
    since = beat.started_at if daemon == "alive" else beat.at
    killed = daemon == "stopped" and not beat.stopped
    return Status(daemon, since, killed, beat.backlog, last, models, list(alarms.values()), requests)
