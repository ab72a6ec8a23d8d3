"""Events, alarms and the settings on record."""

from sqlalchemy import select

from storage.database import Database, Stamped
from storage.queries.common import columns, is_latest
from storage.records import Alarm, Configuration, Origin, Record
from storage.schema import record

alarm = columns(Alarm)


def last_seq(db: Database) -> int:
    """Of the last record with an event. Whatever bears on scoring has one, and results have none."""
    return db.execute("SELECT max(seq) FROM event").scalar() or 0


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


def record_at(db: Database, seq: int) -> Record:
    return Record(*db.execute(select(record).where(record.c.seq == seq)).one())


def settings(db: Database) -> str | None:
    last = db.last(Configuration)
    return last and last.settings
