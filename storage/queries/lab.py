"""Requests to the lab, and reference values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import exists, func, select

from storage import clock
from storage.database import Database, Stamped
from storage.queries.common import STANDS, chunks, columns, is_latest
from storage.records import Amendment, Member, Prediction, Reference, Request, Result, Ruling, Signal, Version
from storage.schema import TABLES

request, reference, ruling = columns(Request), columns(Reference), columns(Ruling)
result, member, version = columns(Result), columns(Member), columns(Version)

PENDING = ("open", "sent")
GOOD = ("accepted", "confirmed")
CURRENT = (*GOOD, "held")

# Built once: an import asks for each of its values, and building a query takes longer than running it.
_IS_PENDING = request.state.in_(PENDING) & is_latest(Request, "sample")
_SAMPLE_STANDS = exists().where(result.sample == request.sample, STANDS)
_VALUES = (
    select(*(reference[name] for name in Reference._fields))
    .where(ruling.reference == reference.id, is_latest(Ruling, "reference"))
    .order_by(reference.id)
)
_RULED = _VALUES.add_columns(*(ruling[name] for name in Ruling._fields))


class Ruled(NamedTuple):
    """A reference value and where it stands."""

    reference: Reference
    ruling: Ruling


class Known(NamedTuple):
    """A reference value that may be learnt from, and what its sample was taken for."""

    reference: Reference
    sample: int
    confirmed: bool  # by a person
    episode: int | None = None
    base: int = 0  # of the version that scored it
    domain: int = 0
    distance: float = 0.0  # from that domain, in limits


def pending(db: Database, product: str | None = None, expired: bool = False) -> list[Request]:
    """Open or sent, most wanted first. Time passes even while nothing is there to record it."""
    where = [_IS_PENDING, request.product == product] if product else [_IS_PENDING]
    where += [] if expired else [request.expires_at > clock.now(), _SAMPLE_STANDS]
    order = {"update": 0, "confirmation": 1, "stray": 2, "check": 2}
    return sorted(db.find(Request, *where), key=lambda r: (order[r.purpose], r.rank, r.sample))


def requests_of(db: Database, samples: Sequence[int]) -> list[Stamped[Request]]:
    """Every step."""
    return [step for part in chunks(samples) for step in db.stamped(Request, request.sample.in_(part))]


def spent(db: Database, samples: Sequence[int]) -> set[int]:
    """Those that it is no use asking for: gone, or measured by the lab already."""
    found: set[int] = set()
    for part in chunks(samples):
        gone = select(request.sample).where(
            request.sample.in_(part), request.state.in_(["cancelled", "answered"])
        )
        measured = select(ruling.sample).where(ruling.sample.in_(part))
        found.update(db.execute(gone.union(measured)).scalars())
    return found


def last_routine(db: Database, product: str, purpose: str) -> int:
    """The latest sample that was requested as a check, or as a stray."""
    query = select(func.max(request.sample)).where(request.product == product, request.purpose == purpose)
    return db.execute(query).scalar() or 0


def references(
    db: Database,
    *,
    ids: Sequence[int] | None = None,
    sample_id: str | None = None,
    samples: Sequence[int] | None = None,
    sampled_at: str | None = None,
    episode: int | None = None,
    states: Sequence[str] = (),
) -> list[Ruled]:
    """Oldest first."""
    where: list[Any] = [ruling.state.in_(states)] if states else []
    where += [reference.sample_id == sample_id] if sample_id is not None else []
    where += [reference.sampled_at == sampled_at] if sampled_at is not None else []
    where += [reference.id.in_(ids)] if ids is not None else []
    where += [ruling.sample.in_(samples)] if samples is not None else []
    where += [_is_of(episode)] if episode is not None else []
    query = _RULED.where(*where)
    width = len(Reference._fields)
    return [Ruled(Reference(*row[:width]), Ruling(*row[width:])) for row in db.execute(query)]


def retracted_since(db: Database, episode: int, seq: int) -> int:
    """How many of the episode's samples had a value at that record that is now corrected or discarded."""
    had = exists().where(reference.id == ruling.reference, reference.seq < seq)
    retracted = ruling.seq > seq, ruling.state.in_(["replaced", "discarded"])
    return len({one.sample for one in db.find(Ruling, *retracted, had, _is_of(episode))})


def former_scan(db: Database, number: int) -> Result | None:
    """The first scan of the last sample that a value was attached to."""
    attached = db.last(Ruling, ruling.reference == number, ruling.sample.is_not(None))
    return attached and db.last(Result, result.id == attached.sample)


def is_amended_into(db: Database, results: Sequence[int]) -> bool:
    """One of these results took the place of another."""
    return db.last(Amendment, columns(Amendment).replacement.in_(results)) is not None


def scanned(db: Database, sample_ids: Sequence[str]) -> set[str]:
    query = select(result.sample_id).distinct()
    return {
        one
        for part in chunks(sample_ids)
        for one in db.execute(query.where(result.sample_id.in_(part))).scalars()
    }


def imported(db: Database, sample_ids: Sequence[str]) -> list[Reference]:
    """Whatever has become of them."""
    return [one for part in chunks(sample_ids) for one in db.find(Reference, reference.sample_id.in_(part))]


def known(db: Database, product: str) -> list[Known]:
    """In order of measurement."""
    lead, prediction = TABLES[Result].alias().c, columns(Prediction)
    episode = select(func.max(member.episode)).where(member.sample == lead.id).scalar_subquery()
    base = select(version.base).where(version.id == lead.model).scalar_subquery()
    farthest = func.max(func.max(prediction.q / prediction.q_limit, prediction.t2 / prediction.t2_limit))
    distance = select(farthest).where(prediction.result == lead.id).scalar_subquery()
    query = (
        _VALUES.add_columns(ruling.sample, ruling.state == "confirmed", episode, base, lead.domain, distance)
        .where(ruling.state.in_(GOOD), lead.id == ruling.sample, lead.product == product)
        .where(exists().where(result.sample == lead.id, STANDS))
        .order_by(None)
        .order_by(lead.measured_at, reference.id)
    )
    width = len(Reference._fields)
    return [Known(Reference(*row[:width]), *row[width:]) for row in db.execute(query)]


def ever_accepted(db: Database, product: str) -> set[int]:
    query = select(ruling.reference).where(ruling.state.in_(GOOD), ruling.sample == result.id)
    return set(db.execute(query.where(result.product == product)).scalars())


def as_learnt(db: Database, ids: Sequence[int]) -> list[Known]:
    """With the samples that they were last accepted for, whatever has become of them since."""
    good = {one.reference: one for one in db.find(Ruling, ruling.reference.in_(ids), ruling.state.in_(GOOD))}
    found = {one.id: one for one in db.find(Reference, reference.id.in_(ids))}
    return [Known(found[n], good[n].sample or 0, good[n].state == "confirmed") for n in ids]


def signals(db: Database, base: int) -> list[Signal]:
    return db.find(Signal, columns(Signal).base == base)


def _is_of(episode: int) -> Any:
    return exists().where(member.sample == ruling.sample, member.episode == episode)
