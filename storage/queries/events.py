"""Events, alarms and the settings on record."""

from storage.database import Database, Stamped
from storage.queries.common import columns, is_latest
from storage.records import Alarm, Configuration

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


def settings(db: Database) -> str | None:
    last = db.last(Configuration)
    return last and last.settings
