"""A result that was given the wrong sample id or product, or should not count at all."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.errors import NirwatchError, listing
from monitor.workflows import checks, references, rulings, scoring, stored, versions
from monitor.workflows.naming import Names
from monitor.workflows.scans import Scan
from monitor.workflows.site import Active, Site
from storage import clock
from storage.queries import lab, results
from storage.queries.results import Filter, Scored
from storage.records import Alarm, Amendment, Result, Row


def find(site: Site, sample_id: str, result: int | None = None) -> list[Scored]:
    """The scans of the one sample that has this id, or the one result."""
    found = results.latest(site.db, 1000, Filter(sample_id=sample_id, standing=True))[::-1]
    found = [one for one in found if result in (None, one.result.id)]
    if not found:
        which = f"Result {result} is not a standing result" if result else "There is no standing result"
        raise NirwatchError(f"{which} of {sample_id}; see `nirwatch history`.")
    if len({one.result.sample for one in found}) > 1:
        choices = listing(f"{one.result.id} ({clock.local(one.result.measured_at)})" for one in found[::-1])
        raise NirwatchError(f"{sample_id} has the results {choices}; name one with --result.")
    return found


def amend(
    site: Site, numbers: Sequence[int], sample_id: str | None = None, product: str | None = None
) -> list[Scored]:
    """Returns the results that take their place. With neither a new id nor a new product, they are voided."""
    if sample_id is not None and not (sample_id := sample_id.strip()):
        raise NirwatchError("The new sample id is empty; type one.")
    with site.db.writing():
        old = results.by_id(site.db, numbers)
        if len(old) < len(numbers) or any(one.amended for one in old):
            raise NirwatchError("That result does not stand any more; amend the one that replaced it.")
        product = product and site.product(product)
        samples = list({one.result.sample for one in old})
        # The means that later replicates were reported with hold the amended scans.
        others = [one for scans in results.of_samples(site.db, samples).values() for one in scans]
        later = [
            one for one in others if one.result.replicate and one.result.id > min(numbers) and one not in old
        ]
        moves = [(one, sample_id or one.result.sample_id, product or one.result.product) for one in old]
        moves = moves if sample_id or product else []
        if any((one.result.sample_id, one.result.product) == (name, kind) for one, name, kind in moves):
            raise NirwatchError("That is what the result says already; give another sample id or product.")
        moves += [(one, one.result.sample_id, one.result.product) for one in later]
        # All of them stop standing before any is scored again, or a scan would be its own replicate.
        successors = {one.result.id: n for n, (one, *_) in enumerate(moves, site.db.next_id(Result))}
        for result, *_ in [*old, *later]:
            _record(
                site,
                result,
                successors.get(result.id),
                *(() if result.id not in numbers else (sample_id, product)),
            )
        new = [_reissue(site, *move) for move in moves]
        _follow_with_references(site, samples, {one.result.sample_id for one in [*old, *new]})
    return new[: len(moves) - len(later)]


def _record(
    site: Site,
    result: Result,
    successor: int | None,
    sample_id: str | None = None,
    product: str | None = None,
) -> None:
    change = listing(filter(None, [sample_id and f"sample {sample_id}", product and f"product {product}"]))
    fate = f"replaced by result {successor}, with {change or 'a new mean'}" if successor else "void"
    text = f"Result {result.id} ({result.sample_id}) is {fate}."
    site.record("amendment", text, [Amendment(result.id, successor)], result.product, result.sample_id)


def _reissue(site: Site, old: Scored, sample_id: str, product: str) -> Scored:
    """Scored by the version that made it, where that still serves, so that its numbers stay."""
    result, state = old.result, site.state()
    version, model = site.active(product)
    if product == result.product and not old.withdrawn:
        version = versions.get(site, result.model).row
        model = site.model(version)
    failed = [Alarm("check:", "raised", "", product)] if result.reason == checks.FAILED else []
    then = replace(state, active={product: Active(version, model)}, alarms=failed)
    (spectrum,) = stored.load(site.db, [result.spectrum])
    spectrum.name, spectrum.instrument = result.name, result.instrument
    names = Names(sample_id, product, result.replicate)
    scan = Scan(spectrum, names, result.measured_at, result.source, result.source_hash, b"", alone=True)
    judged = scoring.judge(site, then, [scan], (site.db.next_id(Result), result.spectrum), product)
    if judged.refusals:
        raise NirwatchError(f"Result {result.id} cannot be scored as {product}: {judged.refusals[0].reason}.")
    (new,) = judged.results
    rows: list[Row] = [new.result, *new.predictions]
    site.append("results", rows)
    return new


def _follow_with_references(site: Site, samples: list[int], sample_ids: set[str]) -> None:
    """A reference value goes with its id, not with the spectrum that had the id by mistake."""
    gone = list(set(samples) - results.of_samples(site.db, samples).keys())
    for reference, ruling in lab.references(site.db, samples=gone, states=lab.CURRENT):
        held = lab.Ruled(reference, ruling._replace(state="held", sample=None, reason="its scan was amended"))
        site.record("held", rulings.why_held(held), [held.ruling], reference.product, reference.sample_id)
    for reference, ruling in lab.references(site.db, states=["held"]):
        if ruling.sample is None and reference.sample_id in sample_ids:
            references.reattach(site, reference)
    rulings.watch_held(site)
