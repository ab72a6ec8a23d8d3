"""A result that was given the wrong sample id or product, or should not count at all."""

from collections.abc import Sequence
from dataclasses import replace

from monitor.errors import NirwatchError, listing
from monitor.workflows import references, rulings, samples, scoring, stored, verdicts, versions
from monitor.workflows.naming import Names
from monitor.workflows.scans import Scan
from monitor.workflows.site import Active, Site
from storage import clock
from storage.queries import lab, results
from storage.queries.lab import Known, Ruled
from storage.queries.results import Filter, Scored
from storage.records import Alarm, Amendment, Reference, Result, Row

AMENDED = "its scan was amended"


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
        moves = [(one, sample_id or one.result.sample_id, product or one.result.product) for one in old]
        moves = moves if sample_id or product else []
        if any((one.result.sample_id, one.result.product) == (name, kind) for one, name, kind in moves):
            raise NirwatchError("That is what the result says already; give another sample id or product.")
        values, later = _values_of(site, old), _later_replicates(site, old)
        reissues = moves + [(one, one.result.sample_id, one.result.product) for one in later]
        # All of them stop standing before any is scored again, or a scan would be its own replicate.
        successors = {one.result.id: n for n, (one, *_) in enumerate(reissues, site.db.next_id(Result))}
        for result, *_ in old:
            _record(site, result, successors.get(result.id), sample_id, product)
        for result, *_ in later:
            _record(site, result, successors[result.id])
        new = [_reissue(site, *reissue) for reissue in reissues]
        moved, rest = new[: len(moves)], new[len(moves) :]
        for value in values:
            _follow(site, value, rest)
        if moved:
            references.reattach(site, {one.result.sample_id for one in [*old, *moved]})
        rulings.watch_held(site)
    return moved


def _later_replicates(site: Site, old: list[Scored]) -> list[Scored]:
    """The means that they were reported with hold the amended scans."""
    return [
        one
        for scans in results.of_samples(site.db, list({one.result.sample for one in old})).values()
        for one in scans
        if one.result.replicate and one.result.id > old[0].result.id and one not in old
    ]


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
    # A check that has failed since says nothing about it, unless it comes before another model.
    failed = [] if version.id == result.model else state.alarms
    if result.reason == verdicts.FAILED_CHECK:
        failed = [Alarm("check:", "raised", "", product)]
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


def _values_of(site: Site, scans: list[Scored]) -> list[Ruled]:
    """The reference values that describe these scans."""

    def describes(value: Ruled, scan: Result) -> bool:
        reference = value.reference
        if not (reference.seconds and reference.sampled_at):
            return value.ruling.sample == scan.sample
        gap = abs(clock.seconds_between(reference.sampled_at, scan.measured_at))
        return reference.product == scan.product and gap <= reference.seconds / 2

    current = lab.references(site.db, states=lab.CURRENT)
    return [value for value in current if any(describes(value, one.result) for one in scans)]


def _follow(site: Site, value: Ruled, reissued: list[Scored]) -> None:
    """It stays with what is left of its sample, as a new value: what was learnt from the old one is wrong."""
    reference, ruling = value
    known = Known(reference, ruling.sample or 0, confirmed=False)
    same = [one for one in reissued if one.result.sample_id == reference.sample_id]
    if left := samples.scans_of(site, [known])[0] or same:
        number = site.db.next_id(Reference)
        rows: list[Row] = [
            ruling._replace(state="replaced", reason=AMENDED),
            reference._replace(id=number),
            ruling._replace(reference=number, sample=left[len(left) // 2].result.sample),
        ]
        text = f"{rulings.describe(reference)} stays with the other scans of its sample."
        site.record("reference", text, rows, reference.product, reference.sample_id)
    else:
        held = Ruled(reference, ruling._replace(state="held", sample=None, reason=AMENDED))
        site.record("held", rulings.why_held(held), [held.ruling], reference.product, reference.sample_id)
