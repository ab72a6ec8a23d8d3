"""What becomes of a reference value after it has arrived: held, confirmed or discarded."""

from collections.abc import Sequence

from monitor.errors import NirwatchError, listing
from monitor.formats.cells import key
from monitor.workflows import alarms
from monitor.workflows.site import Site
from storage import clock
from storage.queries import lab, results
from storage.queries.lab import Ruled
from storage.records import Reference, Request, Row

HELD = "held values"


def find(site: Site, sample_id: str, name: str | None = None, result: int | None = None) -> list[Ruled]:
    """The values that a person means: the held ones, if there are any. They are all of one sample."""
    found = lab.references(site.db, sample_id=sample_id, states=lab.CURRENT)
    found = [one for one in found if name is None or key(one.reference.property) == key(name)]
    if result is not None:
        meant = {None, result, *(one.result.sample for one in results.by_id(site.db, [result]))}
        found = [one for one in found if one.ruling.sample in meant]
    found = [one for one in found if one.ruling.state == "held"] or found
    if not found:
        raise NirwatchError(
            f"{sample_id} has no such reference value; `nirwatch lab list` shows those there are."
        )
    if len(which := {one.ruling.sample for one in found} - {None}) > 1:
        raise NirwatchError(
            f"{sample_id} has values for the results {listing(which)}; name one with --result."
        )
    return found


def confirm(site: Site, numbers: Sequence[int], result: int | None = None) -> None:
    """A person vouches for held values. `result` says which scan an ambiguous one is of."""
    with site.db.writing():
        for held in lab.references(site.db, ids=numbers):
            reference, what = held.reference, describe(held.reference)
            sample = _sample_to_confirm(site, held, result)
            rivals = [
                one
                for one in lab.references(site.db, samples=[sample], states=lab.CURRENT)
                if _are_rivals(reference, one.reference)
            ]
            if any(one.reference.id in numbers for one in rivals):
                raise NirwatchError(
                    f"{what} is one of two values; type the right one with `nirwatch lab enter`."
                )
            rows: list[Row] = [
                *(one.ruling._replace(state="replaced", reason=f"by {reference.text}") for one in rivals),
                held.ruling._replace(state="confirmed", sample=sample, reason=None),
                *answered(site, reference, sample),
            ]
            site.record("confirmation", f"{what} is confirmed.", rows, reference.product, reference.sample_id)
        watch_held(site)


def _sample_to_confirm(site: Site, held: Ruled, result: int | None) -> int:
    (reference, ruling), what = held, describe(held.reference)
    if ruling.state != "held":
        raise NirwatchError(f"{what} is not held, so it needs no confirming.")
    if reference.value is None:
        raise NirwatchError(f"{what} is not a number; type one with `nirwatch lab enter`, or discard it.")
    if result is not None and not reference.seconds:
        return _sample_of(site, reference.sample_id, result)
    if ruling.sample is None:
        remedy = "discard it" if reference.seconds else "say which scan it is of with --result"
        raise NirwatchError(f"{what} is held because {ruling.reason}; {remedy}.")
    return ruling.sample


def _are_rivals(one: Reference, other: Reference) -> bool:
    """Of two values of one sample. An in-line window may have been sampled twice."""
    same_time = not one.seconds or one.sampled_at == other.sampled_at
    return one.id != other.id and one.property == other.property and same_time


def discard(site: Site, numbers: Sequence[int]) -> None:
    with site.db.writing():
        for reference, ruling in lab.references(site.db, ids=numbers, states=lab.CURRENT):
            rows = [ruling._replace(state="discarded", reason=None)]
            site.record(
                "discard",
                f"{describe(reference)} is discarded.",
                rows,
                reference.product,
                reference.sample_id,
            )
        watch_held(site)


def hold(site: Site, number: int, reason: str) -> bool:
    """Whether it was held: one that a person has vouched for is not."""
    with site.db.writing():
        for reference, ruling in (found := lab.references(site.db, ids=[number], states=["accepted"])):
            held = Ruled(reference, ruling._replace(state="held", reason=reason))
            site.record("held", why_held(held), [held.ruling], reference.product, reference.sample_id)
        watch_held(site)
    return bool(found)


def answered(site: Site, reference: Reference, sample: int | None) -> list[Request]:
    """The request that this value closes. In-line, someone has to walk there, so it may be a window late."""
    pending = lab.pending(site.db, reference.product)
    if reference.seconds and (sampled_at := reference.sampled_at):
        if any(r.product == reference.product for r, _ in lab.references(site.db, sampled_at=sampled_at)):
            return []  # the sample's first value has closed one
        gaps = [(abs(clock.seconds_between(r.measured_at, sampled_at)), r.sample) for r in pending]
        gap, nearest = min(gaps, default=(0, sample))
        sample = nearest if gap <= 3 * reference.seconds else sample
    return [request._replace(state="answered") for request in pending if request.sample == sample]


def watch_held(site: Site) -> None:
    if lab.references(site.db, states=["held"]):
        alarms.raise_(site, HELD, "Reference values are held; see `nirwatch lab list --held`.")
    else:
        alarms.clear(site, HELD, "No reference value is held.")


def describe(reference: Reference) -> str:
    return f"The {reference.property} of {reference.sample_id}, {reference.text},"


def why_held(one: Ruled) -> str:
    return f"{one.reference.sample_id} is held: {one.ruling.reason}."


def _sample_of(site: Site, sample_id: str, result: int) -> int:
    for scan in results.named(site.db, sample_id):
        if scan.id == result:
            return scan.sample
    raise NirwatchError(
        f"Result {result} is not a scan of {sample_id}; see `nirwatch history --sample {sample_id}`."
    )
