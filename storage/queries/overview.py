"""Reads that only the screen needs."""

from collections.abc import Sequence

from sqlalchemy import exists, func, select

from storage import clock
from storage.database import Database
from storage.queries import results
from storage.queries.common import STANDS, columns
from storage.queries.results import Filter, Scored
from storage.records import Check, Reference, Refusal, Result

result, refusal, check = columns(Result), columns(Refusal), columns(Check)

FEW_IDS = 5000


def last_result(db: Database) -> int:
    return db.execute(select(func.max(result.id))).scalar() or 0


def newest(db: Database, count: int, product: str | None, after: int = 0) -> list[tuple[str, int]]:
    """The time and id of the last measured, among the results that were logged after this one."""
    # Once the log has been read, the few new rows are cheaper to sort than the index of times is to walk.
    time, number = (
        (result.measured_at.concat(""), result.id) if after else (result.measured_at, result.id + 0)
    )
    query = select(result.measured_at, result.id).where(number > after)
    query = query.where(result.product == product) if product else query
    return [(at, n) for at, n in db.execute(query.order_by(time.desc(), result.id.desc()).limit(count))]


def refusal_after(db: Database, last: Result | None) -> Refusal | None:
    """The newest file since this result that gave none, and has given none later."""
    where = [
        ~exists().where(table.seq > refusal.seq, table.source == refusal.source) for table in (result, check)
    ]
    if last and last.measured_at > clock.now():  # the clock has stepped back, so only the log's order tells
        where.append(refusal.seq > select(result.seq).where(result.id == last.id).scalar_subquery())
    elif last:
        where.append(refusal.measured_at >= last.measured_at)
    query = select(*(refusal[name] for name in Refusal._fields)).where(*where)
    found = db.execute(query.order_by(refusal.measured_at.desc(), refusal.n.desc()).limit(1)).first()
    return Refusal(*found) if found else None


def check_failed_after(db: Database, last: Result) -> bool:
    where = check.product == last.product, check.measured_at > last.measured_at, check.shift > 1
    return db.last(Check, *where) is not None


def superseded(db: Database, scans: Sequence[Result]) -> set[int]:
    """The ids of the replicates whose sample has a later scan, which holds its mean and its verdict."""
    replicates = [scan for scan in scans if scan.replicate is not None]
    if not replicates:
        return set()
    query = select(result.sample, func.max(result.id)).group_by(result.sample)
    query = query.where(result.sample.in_({scan.sample for scan in replicates}), STANDS)
    last: dict[int, int] = {row[0]: row[1] for row in db.execute(query)}
    return {scan.id for scan in replicates if scan.id < last.get(scan.sample, 0)}


def last_references(db: Database, count: int, product: str | None) -> list[int]:
    where = [columns(Reference).product == product] if product else []
    return [one.id for one in db.find(Reference, *where, newest=count)]


def search(db: Database, count: int, wanted: Filter, part: str) -> list[Scored]:
    """Like `results.latest`, of the samples whose id holds `part`, in any case."""
    query = select(result.id).where(*wanted.conditions())
    if part:
        # The index of ids is a small fraction of the table, so it is what gets read through.
        holds = result.sample_id.contains(part, autoescape=True)
        few = db.execute(select(result.sample_id).where(holds).distinct().limit(FEW_IDS)).scalars().all()
        query = query.where(result.sample_id.in_(few) if len(few) < FEW_IDS else holds)
    found = (
        db.execute(query.order_by(result.measured_at.desc(), result.id.desc()).limit(count)).scalars().all()
    )
    return sorted(
        results.by_id(db, found), key=lambda one: (one.result.measured_at, one.result.id), reverse=True
    )
