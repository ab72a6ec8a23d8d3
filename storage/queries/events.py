"""Events, alarms and the settings on record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import func, select

from storage.database import Database, Stamped
from storage.queries.common import columns, is_latest
from storage.records import Alarm, Configuration, Event, Origin
from storage.schema import record

alarm, event = columns(Alarm), columns(Event)


class Told(NamedTuple):
    """An event with its record."""

    seq: int
    at: str
    kind: str
    who: str
    why: str | None
    product: str | None
    sample_id: str | None
    text: str


@dataclass(frozen=True)
class Filter:
    kinds: Sequence[str] = ()
    by: str | None = None
    not_by: str | None = None
    product: str | None = None  # with the events of the whole site
    sample_id: str | None = None
    since: str | None = None
    until: str | None = None  # not included
    text: str = ""  # a part of it, in any case

    def conditions(self) -> list[Any]:
        tests = [
            (self.kinds, record.c.kind.in_([kind.lower() for kind in self.kinds])),
            (self.by, func.lower(record.c.who) == func.lower(self.by)),
            (self.not_by, record.c.who != self.not_by),
            (self.product, func.coalesce(event.product, self.product) == self.product),
            (self.sample_id, event.sample_id == self.sample_id),
            (self.text, event.text.contains(self.text, autoescape=True)),
            (self.since, record.c.at >= (self.since or "")),
            (self.until, record.c.at < (self.until or "")),
        ]
        return [test for given, test in tests if given]


def listed(db: Database, wanted: Filter, last: int | None = None) -> Iterator[Told]:
    """In the order of the log, streamed."""
    query = select(*(record.c[name] if name in record.c else event[name] for name in Told._fields))
    query = query.where(record.c.seq == event.seq + 0, *wanted.conditions())  # most records have no event
    if last is None:
        return map(Told._make, db.execute(query.order_by(event.n)))
    return map(Told._make, reversed(db.execute(query.order_by(event.n.desc()).limit(last)).all()))


def kinds(db: Database) -> list[str]:
    query = select(record.c.kind).where(record.c.seq == event.seq + 0).distinct()
    return sorted(db.execute(query).scalars())


def last_seq(db: Database) -> int:
    """Of the last record with an event. Whatever bears on scoring has one, and results have none."""
    return db.ask("SELECT max(seq) FROM event")[0][0] or 0


def after(db: Database, seq: int) -> list[Stamped[Event]]:
    return db.stamped(Event, event.seq > seq) if last_seq(db) > seq else []


def open_alarms(db: Database) -> list[Stamped[Alarm]]:
    """Raised or acknowledged, oldest first."""
    return db.stamped(Alarm, alarm.state != "cleared", is_latest(Alarm, "key"))


def open_alarm(db: Database, key: str) -> Alarm | None:
    last = db.last(Alarm, alarm.key == key)
    return last if last and last.state != "cleared" else None


def alarm_steps(db: Database, after: int, through: int) -> list[Stamped[Alarm]]:
    """What the records with these seqs raised, acknowledged or cleared."""
    return db.stamped(Alarm, alarm.seq > after, alarm.seq <= through)


def origin(db: Database) -> str:
    """The site's id."""
    return db.find(Origin)[0].site


def hash_at(db: Database, seq: int) -> str | None:
    return db.execute(select(record.c.hash).where(record.c.seq == seq)).scalar()


def settings(db: Database) -> str | None:
    last = db.last(Configuration)
    return last and last.settings
