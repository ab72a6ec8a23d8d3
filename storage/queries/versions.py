"""Model versions, and which is active."""

from sqlalchemy import func, select

from storage.database import Database, Stamped
from storage.queries.common import columns
from storage.records import Blob, Decision, Version, Withdrawal

version, decision, blob = columns(Version), columns(Decision), columns(Blob)


def active(db: Database) -> dict[str, Version]:
    """By product."""
    last = select(func.max(decision.n)).where(decision.act == "activated").group_by(decision.product)
    chosen = select(decision.version).where(decision.n.in_(last))
    return {one.product: one for one in db.find(Version, version.id.in_(chosen))}


def get(db: Database, number: int) -> Stamped[Version] | None:
    return next(iter(db.stamped(Version, version.id == number)), None)


def listed(db: Database, product: str | None = None) -> list[Stamped[Version]]:
    return db.stamped(Version, *([version.product == product] if product else []))


def last_update(db: Database, base: int, episode: int) -> Version | None:
    return db.last(Version, version.base == base, version.episode == episode, version.origin == "update")


def decisions(db: Database, product: str | None = None) -> list[Stamped[Decision]]:
    return db.stamped(Decision, *([decision.product == product] if product else []))


def is_decided(db: Database, number: int) -> bool:
    return db.last(Decision, decision.version == number) is not None


def line(db: Database, last: Version) -> set[int]:
    """It and its ancestors, back to the last that a person made: a calibration, import or adjustment."""
    learnt = select(version.id, version.parent).where(
        version.base == last.base, version.id != last.base, version.origin != "adjustment"
    )
    parents, numbers = dict(db.execute(learnt).all()), [last.id]
    while numbers[-1] in parents:
        numbers.append(parents[numbers[-1]])
    return set(numbers)


def was_overruled(db: Database, base: int, episode: int) -> bool:
    """A person has rejected, or gone back from, an update for this episode, and activated none since."""
    updates = select(version.id).where(version.base == base, version.episode == episode)
    last = db.last(Decision, decision.version.in_(updates))
    return last is not None and last.act != "activated"


def withdrawals(db: Database, number: int | None = None) -> list[Withdrawal]:
    return db.find(Withdrawal, *([columns(Withdrawal).version == number] if number else []))


def has_blob(db: Database, digest: str) -> bool:
    return db.execute(select(blob.n).where(blob.digest == digest)).first() is not None


def read_blob(db: Database, digest: str) -> bytes:
    data: bytes = db.execute(select(blob.data).where(blob.digest == digest)).scalar_one()
    return data
