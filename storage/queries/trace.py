"""Whatever the log holds about one sample, with who added it, when and why."""

from collections.abc import Collection, Iterator

from sqlalchemy import or_, select

from storage.database import Database, Stamped
from storage.queries.common import columns
from storage.records import Amendment, EpisodeStep, Event, Member, Reference, Result, Ruling, Withdrawal

result, amendment, ruling = columns(Result), columns(Amendment), columns(Ruling)


def samples(db: Database, sample_id: str, since: str | None, until: str | None) -> Iterator[int]:
    """Those that have had this id, the last logged first."""
    query = select(result.sample).where(result.sample_id == sample_id).order_by(result.id.desc())
    query = query.where(result.measured_at >= since) if since else query
    query = query.where(result.measured_at < until) if until else query
    seen: set[int] = set()
    with db.execute(query) as rows:
        for sample in rows.scalars():
            if sample not in seen:
                seen.add(sample)
                yield sample


def scans(db: Database, sample: int, sample_id: str) -> list[Stamped[Result]]:
    """In-line, the sample's other spectra may have ids of their own."""
    # The `+ ""` keeps SQLite off the index of ids: all of a probe's spectra may share one.
    own = or_(result.sample_id + "" == sample_id, result.replicate.is_not(None))
    return db.stamped(Result, result.sample == sample, own)


def named_at(db: Database, sample_id: str, seq: int) -> int | None:
    """The sample that last had this id when that record was added."""
    last = db.last(Result, result.sample_id == sample_id, result.seq + 0 < seq)
    return last and last.sample


def amendments(db: Database, sample: int) -> list[Stamped[Amendment]]:
    """Those that ended its results, and those that made them."""
    ids = select(result.id).where(result.sample == sample)
    return db.stamped(Amendment, or_(amendment.result.in_(ids), amendment.replacement.in_(ids)))


def memberships(db: Database, sample: int) -> list[Stamped[Member]]:
    return db.stamped(Member, columns(Member).sample == sample)


def episode_steps(db: Database, episode: int) -> list[Stamped[EpisodeStep]]:
    return db.stamped(EpisodeStep, columns(EpisodeStep).episode == episode)


def rulings(db: Database, sample: int, sample_id: str) -> list[tuple[Reference, Stamped[Ruling]]]:
    """Every step of each value that was ever this sample's, or that has its id and was never anyone's."""
    reference = columns(Reference)
    attached = select(ruling.reference).where(ruling.sample.is_not(None), ruling.reference == reference.id)
    loose = select(reference.id).where(reference.sample_id == sample_id, ~attached.exists())
    ids = db.execute(select(ruling.reference).where(ruling.sample == sample).union(loose)).scalars().all()
    values = {one.id: one for one in db.find(Reference, reference.id.in_(ids))}
    return [(values[step.row.reference], step) for step in db.stamped(Ruling, ruling.reference.in_(ids))]


def withdrawals(db: Database, versions: Collection[int]) -> list[Stamped[Withdrawal]]:
    return db.stamped(Withdrawal, columns(Withdrawal).version.in_(versions))


def words(db: Database, seq: int) -> str:
    """What a record's events say."""
    return " ".join(event.text for event in db.find(Event, columns(Event).seq == seq))
