"""Episodes and the samples in them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import func, select

from storage.database import Database, Stamped
from storage.queries.common import STANDS, columns
from storage.records import Episode, EpisodeStep, Member, Record, Result

episode, step, member, result = columns(Episode), columns(EpisodeStep), columns(Member), columns(Result)

# One sound scan stands for each sample.
LEADS = (result.id == result.sample, result.status != "bad_scan", ~result.late, STANDS)

SPREAD, NEWEST = 400, 100  # samples that an episode keeps for learning


class Story(NamedTuple):
    episode: Episode
    opened: Record
    members: int
    steps: list[Stamped[EpisodeStep]]

    def last(self, *acts: str) -> EpisodeStep | None:
        return next((s.row for s in reversed(self.steps) if s.row.act in acts), None)


class Lead(NamedTuple):
    """The scan that stands for a sample."""

    sample: int
    sample_id: str
    measured_at: str
    status: str
    model: int
    domain: int
    spectrum: int
    episode: int | None

    @property
    def flagged(self) -> bool:
        return self.status in ("extrapolation", "new_variance")


def stories(db: Database, base: int | None = None, number: int | None = None) -> list[Story]:
    where = [
        column == value for column, value in [(episode.base, base), (episode.id, number)] if value is not None
    ]
    return [
        Story(one, record, size(db, one.id), db.stamped(EpisodeStep, step.episode == one.id))
        for one, record in db.stamped(Episode, *where)
    ]


def size(db: Database, number: int) -> int:
    return db.execute(select(func.max(member.ordinal) + 1).where(member.episode == number)).scalar() or 0


def dismissed(db: Database) -> set[int]:
    return {one.episode for one in db.find(EpisodeStep, step.act == "dismissed")}


def kept(db: Database, number: int) -> list[Lead]:
    """Its newest samples, and a spread of the rest. The cost does not grow with the episode."""
    count = size(db, number)
    stride = 1 << (max(count - 1, 0) // SPREAD).bit_length()
    ordinals = sorted({*range(0, count, stride), *range(max(count - NEWEST, 0), count)})
    chosen = select(member.sample).where(member.episode == number, member.ordinal.in_(ordinals))
    return [lead for lead in _leads(db, result.id.in_(chosen)) if lead.episode == number]


def leads(db: Database, samples: Sequence[int]) -> list[Lead]:
    return _leads(db, result.id.in_(samples))


def logged_after(db: Database, product: str, sample: int, most: int) -> list[Lead]:
    """The next samples in the log, in order of measurement."""
    ids = select(result.id).where(result.id > sample, result.product == product, *LEADS)
    return _leads(db, result.id.in_(ids.order_by(result.id).limit(most)))


def measured_before(db: Database, product: str, moment: str, through: int, most: int) -> list[Lead]:
    """The last samples up to that moment, of those logged up to the sample `through`."""
    # The `+ 0` keeps SQLite on the index of times.
    ids = select(result.id).where(result.measured_at <= moment, result.id + 0 <= through, *LEADS)
    ids = ids.where(result.product == product).order_by(result.measured_at.desc(), result.id.desc())
    return _leads(db, result.id.in_(ids.limit(most)))


def every_nth_unflagged(db: Database, product: str, after: int, nth: int, most: int) -> list[Lead]:
    """Counting from the sample `after`; the last few of those."""
    counted = select(result.id, func.row_number().over(order_by=result.id).label("place"))
    counted = counted.where(result.id > after, result.product == product, *LEADS)
    places = counted.where(result.status.in_(["ok", "warning"])).subquery().c
    ids = select(places.id).where(places.place % nth == 0).order_by(places.id.desc())
    return _leads(db, result.id.in_(ids.limit(most)))


def last_member(db: Database, number: int) -> int:
    last = select(member.sample).where(member.episode == number).order_by(member.ordinal.desc())
    return db.execute(last.limit(1)).scalar() or 0


def _leads(db: Database, which: Any) -> list[Lead]:
    """In order of measurement."""
    joined = select(func.max(member.episode)).where(member.sample == result.sample).scalar_subquery()
    query = select(*(result[name] for name in Lead._fields[:-1]), joined).where(which, STANDS)
    return sorted(map(Lead._make, db.execute(query)), key=lambda lead: (lead.measured_at, lead.sample))
