"""Results, with their predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from sqlalchemy import exists, func, select

from storage.database import Database
from storage.queries import lab
from storage.queries.common import STANDS, chunks, columns, is_latest
from storage.records import Amendment, Prediction, Refusal, Result, Ruling, Withdrawal
from storage.schema import TABLES

result, prediction, withdrawal = columns(Result), columns(Prediction), columns(Withdrawal)
WITHDRAWN = exists().where(
    withdrawal.version == result.model, withdrawal.domain == result.domain, withdrawal.seq > result.seq
)
REFERENCED = select(columns(Ruling).sample).where(
    columns(Ruling).state.in_(lab.GOOD), is_latest(Ruling, "reference")
)


class Scored(NamedTuple):
    """A result as it was reported, and what has become of it since."""

    result: Result
    predictions: list[Prediction]
    amended: bool = False
    withdrawn: bool = False


@dataclass(frozen=True)
class Filter:
    sample_id: str | None = None
    product: str | None = None
    statuses: Sequence[str] = ()
    property: str | None = None
    model: int | None = None
    since: str | None = None
    until: str | None = None  # not included
    withdrawn: bool = False
    standing: bool = False
    referenced: bool = False  # its sample has a sound reference value

    def conditions(self) -> list[Any]:
        equal = {"sample_id": self.sample_id, "product": self.product, "model": self.model}
        where = [result[name] == value for name, value in equal.items() if value is not None]
        if self.statuses:
            where.append(result.status.in_(self.statuses))
        if self.property:
            where.append(func.lower(prediction.property) == func.lower(self.property))
        if self.since:
            where.append(result.measured_at >= self.since)
        if self.until:
            where.append(result.measured_at < self.until)
        if self.withdrawn:  # a quicker test first
            where.append(result.model.in_(select(withdrawal.version)))
        if self.referenced:
            where.append(result.sample.in_(REFERENCED))
        return where + [WITHDRAWN] * self.withdrawn + [STANDS] * self.standing


def history(db: Database, wanted: Filter) -> Iterator[Scored]:
    """In order of measurement, streamed."""
    return _scored(db, wanted.conditions(), (result.measured_at, result.id))


def latest(db: Database, count: int, wanted: Filter | None = None) -> list[Scored]:
    """Newest measurement first."""
    wanted, order = wanted or Filter(), (result.measured_at.desc(), result.id.desc())
    ids = select(result.id).where(*wanted.conditions()).order_by(*order).limit(count)
    if wanted.property:
        ids = ids.where(prediction.result == result.id)
    return list(_scored(db, [result.id.in_(ids.correlate(None)), *wanted.conditions()], order))


def by_id(db: Database, ids: Sequence[int]) -> list[Scored]:
    return [one for part in chunks(ids) for one in _scored(db, [result.id.in_(part)], (result.id,))]


def in_records(db: Database, after: int, through: int) -> list[Scored]:
    """What the records with these seqs logged, in that order."""
    return list(_scored(db, [result.seq > after, result.seq <= through], (result.seq, result.id)))


def stretch(db: Database, after: int, through: int, count: int) -> int:
    """The seq, at most `through`, of the record that holds the `count`th result after the record `after`."""
    query = select(result.seq).where(result.seq > after).order_by(result.seq).offset(count - 1).limit(1)
    return min(db.execute(query).scalar() or through, through)


def touched(db: Database, after: int, through: int) -> list[int]:
    """The ids of the results that the records with these seqs logged, amended or withdrew."""

    def among(table: Any) -> Any:
        return table.seq.between(after + 1, through)

    amendment = columns(Amendment)
    queries = [select(result.id).where(among(result)), select(amendment.result).where(among(amendment))]
    queries += [
        select(result.id).where(
            result.model == one.version, result.domain == one.domain, result.seq <= through
        )
        for one in db.find(Withdrawal, among(withdrawal))
    ]
    return sorted({number for query in queries for number in db.execute(query).scalars()})


def of_samples(db: Database, samples: Sequence[int]) -> dict[int, list[Scored]]:
    """Each sample's standing scans."""
    scans: dict[int, list[Scored]] = {}
    for part in chunks(samples):
        for one in _scored(db, [result.sample.in_(part), STANDS], (result.id,)):
            scans.setdefault(one.result.sample, []).append(one)
    return scans


def named(db: Database, sample_id: str, newest: int = 1000) -> list[Result]:
    """Standing results with this id that are not bad scans, newest first."""
    return db.find(Result, result.sample_id == sample_id, result.status != "bad_scan", STANDS, newest=newest)


def last_from(db: Database, source: str, sample_id: str) -> Result | None:
    """The latest standing result that the file gave for this id."""
    return db.last(Result, result.sample_id == sample_id, result.source == source, STANDS)


def sample_between(db: Database, product: str, start: str, end: str) -> int | None:
    """The sample of the first sound spectrum in that time."""
    between = Filter(product=product, since=start, until=end, standing=True).conditions()
    query = select(result.sample).where(*between, result.status != "bad_scan").order_by(result.measured_at)
    return db.execute(query.limit(1)).scalar()


def has_property(db: Database, name: str) -> bool:
    return bool(db.execute(select(exists().where(*Filter(property=name).conditions()))).scalar())


def last_measured(db: Database) -> str | None:
    last: str | None = db.ask("SELECT max(measured_at) FROM result")[0][0]
    return last


def amendments(db: Database, ids: Sequence[int]) -> list[Amendment]:
    return db.find(Amendment, columns(Amendment).result.in_(ids))


def is_refused(db: Database, refusal: Refusal) -> bool:
    """The same reason is on record for the same bytes, and they were not written anew after a result."""
    refused = columns(Refusal)
    last = db.last(Refusal, refused.source == refusal.source, refused.reason == refusal.reason)
    if last is None or last.source_hash != refusal.source_hash:
        return False
    return not last.measured_at < (last_measured(db) or "") <= refusal.measured_at


def _scored(db: Database, where: Sequence[Any], order: Sequence[Any]) -> Iterator[Scored]:
    width = len(Result._fields)
    query = (
        select(*(result[name] for name in Result._fields), ~STANDS, WITHDRAWN)
        .add_columns(*(prediction[name] for name in Prediction._fields))
        .outerjoin_from(TABLES[Result], TABLES[Prediction], prediction.result == result.id)
        .where(*where)
        .order_by(*order, prediction.n)
    )
    one = None
    for row in map(tuple, chain.from_iterable(db.execute(query).partitions(200))):
        if one is None or row[0] != one.result.id:
            if one:
                yield one
            one = Scored(Result._make(row[:width]), [], row[width], row[width + 1])
        if row[width + 2] is not None:
            one.predictions.append(Prediction._make(row[width + 2 :]))
    if one:
        yield one
