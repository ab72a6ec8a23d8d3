"""Which scanned sample the lab means."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from statistics import pstdev
from typing import NamedTuple
from unicodedata import normalize

from monitor.errors import NirwatchError, UnreadableError, listing
from monitor.formats import cells
from monitor.settings import DEFAULT_PRODUCT
from monitor.workflows import naming, samples
from monitor.workflows.lab_table import Entry
from monitor.workflows.site import Site, State
from storage import clock
from storage.queries import lab, results
from storage.queries.results import Scored
from storage.records import Result

DAY = 86400
# In-line predictions that scatter by more than this many expected errors show a process on the move.
UNSTEADY = 1.5


class Match(NamedTuple):
    sample_id: str
    product: str | None
    scans: list[Scored]  # none while it is not known which sample is meant
    sampled_at: str | None
    seconds: float | None = None  # in-line: the stretch of spectra
    doubt: str | None = None

    @property
    def sample(self) -> int | None:
        return self.scans[len(self.scans) // 2].result.sample if self.scans else None


def spellings(site: Site, entries: Sequence[Entry]) -> dict[str, str]:
    """The ids that were scanned, by how the lab wrote them."""
    requested = defaultdict(set)
    for request in lab.pending(site.db):
        requested[_loosely(request.sample_id)].add(request.sample_id)
    guesses = {}
    for written in {entry.sample_id for entry in entries}:
        bare = written.removeprefix("'")  # how a work list keeps a spreadsheet from running it
        asked = alike if len(alike := requested[_loosely(bare)]) == 1 else ()
        forms = [normalize(form, bare) for form in ("NFKC", "NFKD")]  # a Mac names its files in the second
        guesses[written] = [written, bare, *asked, *forms, bare.upper(), bare.lower()]
    scanned = lab.scanned(site.db, list({guess for each in guesses.values() for guess in each}))
    return {
        written: next(filter(scanned.__contains__, each))
        for written, each in guesses.items()
        if scanned & set(each)
    }


def _loosely(sample_id: str) -> str:
    """A lab may change an id's case, and a spreadsheet drops the zeros before a number."""
    return sample_id.lstrip("0") if sample_id.isdigit() else cells.folded(sample_id)


def may_inherit(site: Site, found: Match, reference: int) -> bool:
    """A value that has lost its scan goes to one that was given the id since, not to an older namesake."""
    if (former := lab.former_scan(site.db, reference)) is None:
        return True
    gap = abs(clock.seconds_between(former.measured_at, found.scans[0].result.measured_at))
    renamed = lab.is_amended_into(site.db, [one.result.id for one in found.scans])
    return renamed and gap <= DAY * site.settings.lab.keep_days


def match(site: Site, state: State, entry: Entry) -> Match | None:
    """None for a sample that was never scanned here."""
    active = state.active
    products = [name for name, (_, model) in active.items() if entry.values.keys() & set(model.properties)]
    named = _product(site, state, entry)
    products = [product for product in products if named in (None, product)]
    inline = [product for product in products if site.settings.product(product).inline]
    scanned = [r for r in results.named(site.db, entry.sample_id) if r.product in products]
    if discrete := [r for r in scanned if r.product not in inline and entry.result in (None, r.id, r.sample)]:
        return _by_id(site, entry, list({result.sample: result for result in discrete}.values()))
    if scanned:
        inline = [product for product in inline if product == scanned[0].product]
    elif not named and (
        (entry.product and DEFAULT_PRODUCT not in active) or (entry.sample_id and inline != products)
    ):
        return None  # a time alone must not attach what may be a sample of something else
    if not inline or not (entry.sampled or scanned):
        return None
    if isinstance(entry.when, UnreadableError):
        raise entry.when
    if not (entry.sampled and isinstance(entry.when, datetime)):
        raise UnreadableError(
            "an in-line sample needs the date and time that it was taken; give it as sampled_at"
        )
    return _by_time(site, entry, inline, clock.stamp(entry.when))


def _product(site: Site, state: State, entry: Entry) -> str | None:
    """A lab may have names of its own, and then the id has to do."""
    with suppress(NirwatchError):
        return entry.product and naming.product_of(
            site.settings, state.products(site.settings), entry.product
        )
    return None


def _by_id(site: Site, entry: Entry, found: list[Result]) -> Match | None:
    sampled_at = entry.stamp
    if sampled_at:  # a sample that the lab had long before any scan is another with the same number
        earliest = DAY * (site.settings.lab.keep_days + 1)
        if not (found := [r for r in found if clock.seconds_between(sampled_at, r.measured_at) <= earliest]):
            return None
    if len(found) > 1:
        found = _narrowed(site, found, sampled_at)
    first = found[0]
    if len(found) == 1:
        scans = results.of_samples(site.db, [first.sample])[first.sample]
        return Match(first.sample_id, first.product, scans, sampled_at)
    choices = listing(f"result {r.id} ({clock.local(r.measured_at)})" for r in found)
    product = first.product if all(r.product == first.product for r in found) else None
    return Match(first.sample_id, product, [], sampled_at, doubt=f"that id was used for {choices}")


def _narrowed(site: Site, found: list[Result], sampled_at: str | None) -> list[Result]:
    """By what tells samples with one id apart, the surest first."""
    keep, that_day = site.settings.lab.keep_days, []
    if sampled_at:
        later = {r.id: clock.seconds_between(sampled_at, r.measured_at) for r in found}
        found = [r for r in found if abs(later[r.id]) <= 60] or found
        found = [r for r in found if -DAY * keep <= later[r.id] <= DAY] or found
        that_day = [r for r in found if clock.local(r.measured_at)[:10] == clock.local(sampled_at)[:10]]
    pending = {request.sample for request in lab.pending(site.db)}
    requested = [r for r in found if r.sample in pending]
    if that_day and requested:  # the date may be that of the analysis, so neither overrules the other
        return [r for r in that_day if r in requested] or that_day + requested
    likely = that_day or requested or found
    likely = [r for r in likely if r.measured_at >= clock.now(days=-keep)] or likely
    return likely + [r for r in _overdue(site, found) if r not in likely]


def _overdue(site: Site, found: list[Result]) -> list[Result]:
    """Those that went to the lab and have lately expired there: it may be answering late."""
    samples, lately = [r.sample for r in found], clock.now(days=-site.settings.lab.keep_days)
    steps = [request for request, _ in lab.requests_of(site.db, samples)]
    owed = {r.sample for r in steps if r.state == "sent" and lately < r.expires_at <= clock.now()}
    owed -= lab.spent(site.db, samples)
    return [r for r in found if r.sample in owed]


def _by_time(site: Site, entry: Entry, products: list[str], sampled_at: str) -> Match | None:
    lengths = {product: 60 * site.settings.product(product).window_minutes for product in products}
    flowing = {p: scans for p in products if (scans := samples.around(site, p, sampled_at, lengths[p]))}
    if not flowing:
        return None
    if len(flowing) > 1:
        raise UnreadableError(
            f"{listing(flowing)} were all flowing at that time; add a column for the product"
        )
    ((product, scans),) = flowing.items()
    return Match(entry.name, product, scans, sampled_at, lengths[product], _unsteadiness(scans))


def _unsteadiness(scans: list[Scored]) -> str | None:
    for latest in scans[-1].predictions:
        values = [p.value for one in scans for p in one.predictions if p.property == latest.property]
        if pstdev(values) > UNSTEADY * latest.expected_error:
            return (
                f"the process was unsteady: {latest.property} ran from {min(values):.4g} to {max(values):.4g}"
            )
    return None
