"""Reference values from the lab: imported or typed, screened, and corrected."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from statistics import fmean

from monitor.chemometrics import updating
from monitor.errors import NirwatchError, UnreadableError, listing, naming
from monitor.formats import cells
from monitor.workflows import attaching, lab_table, rulings
from monitor.workflows.attaching import DAY, Match
from monitor.workflows.lab_table import Cell, Entry
from monitor.workflows.site import Site, State
from storage import clock
from storage.queries import lab
from storage.queries.lab import Ruled
from storage.records import Reference, Row, Ruling

MOST_NEW = 5000  # values in one import, which keeps the daemon from logging while it lasts


@dataclass
class Report:
    accepted: int = 0
    corrections: int = 0
    unchanged: int = 0
    held: list[str] = field(default_factory=list)  # each with its reason
    unknown: list[str] = field(default_factory=list)  # samples that were never scanned

    def lines(self) -> list[str]:
        counts = {"accepted": self.accepted, "held": len(self.held), "known already": self.unchanged}
        summary = ", ".join(f"{count} {what}" for what, count in counts.items() if count) or "none"
        corrections = f" (corrections: {self.corrections})" if self.corrections else ""
        unknown = [f"Never scanned here, so left out: {listing(self.unknown)}."] if self.unknown else []
        remedy = ["Correct a held value, or see `nirwatch lab confirm --help`."] if self.held else []
        return [f"Reference values: {summary}{corrections}.", *unknown, *self.held, *remedy]


@dataclass
class _Import:
    state: State  # read once, since each record would have it read again
    source: str | None  # None if it was typed
    first: int  # the id of its first value
    meant: bool  # even if it repeats a value that was corrected, which a lab's export may do unawares
    report: Report = field(default_factory=Report)


def import_table(site: Site, data: bytes, source: str) -> Report:
    """All of it or, on an error, nothing."""
    inline = any(product.inline for product in site.settings.products.values())
    names = properties(site)
    with naming(source):
        entries = lab_table.entries(data, names, site.settings.files.product_column, inline)
        if not entries:
            raise NirwatchError(f"it holds no values; fill in {listing(names)}")
        return _take(site, entries, source)


def enter(
    site: Site,
    sample_id: str,
    typed: Mapping[str, str],
    sampled_at: str | None = None,
    product: str | None = None,
    result: int | None = None,
) -> Report:
    """Values by property, and a time, as a person typed them."""
    names, values = {cells.key(name): name for name in properties(site)}, {}
    for name, text in typed.items():
        if cells.key(name) not in names:
            raise NirwatchError(
                f"{name or text} is not a property's value; give one for {listing(names.values())}."
            )
        if (value := cells.numbers([text])[0]) is not None:
            values[names[cells.key(name)]] = Cell(text.strip(), value)
    if not values:
        raise NirwatchError(f"No value was given; type one for {listing(names.values())}.")
    (when,) = cells.moments([sampled_at or ""])
    if isinstance(when, UnreadableError):
        raise when
    return _take(site, [Entry(sample_id, values, when, bool(when), product, result)], None)


def reattach(site: Site, sample_ids: Collection[str]) -> None:
    """After an amendment: a value goes with its id, not with the spectrum that had the id by mistake."""
    state = site.state()
    for held, ruling in lab.references(site.db, states=["held"]):
        if ruling.sample or held.sample_id not in sample_ids or held.value is None or held.seconds:
            continue
        cell, when = Cell(held.text, held.value), held.sampled_at and datetime.fromisoformat(held.sampled_at)
        found = attaching.match(site, state, Entry(held.sample_id, {held.property: cell}, when or None))
        if found and found.sample and attaching.may_inherit(site, found, held.id):
            taking = _Import(state, held.source, site.db.next_id(Reference), meant=True)
            _take_value(site, found, held.property, cell, taking)


def properties(site: Site) -> list[str]:
    active = site.state().active.values() or [site.active()]
    return list(dict.fromkeys(name for _, model in active for name in model.properties))


def _take(site: Site, entries: Sequence[Entry], source: str | None) -> Report:
    report, spelt = Report(), attaching.spellings(site, entries)
    inline = any(product.inline for product in site.settings.products.values())
    # An export may list years of samples. Those with no news are sifted out before the database is locked.
    ours = []
    for entry in entries:
        if entry.sample_id in spelt or (inline and entry.sampled):
            ours.append(entry._replace(sample_id=spelt.get(entry.sample_id, entry.sample_id)))
        else:
            report.unknown.append(entry.name)
    news = _without_old_values(site, ours, report) if source else ours
    if (count := sum(len(entry.values) for entry in news)) > MOST_NEW:
        raise NirwatchError(f"it has {count:,} new values, and the limit is {MOST_NEW:,}; split it")
    with site.db.writing():
        state, first = site.state(), site.db.next_id(Reference)
        taking = _Import(state, source, first, source is None, report)
        for entry in news:
            with naming(entry.place or entry.sample_id):
                if (found := attaching.match(site, state, entry)) is None:
                    report.unknown.append(entry.name)
                    continue
                wanted = state.active[found.product].model.properties if found.product else entry.values
                for name in filter(entry.values.__contains__, wanted):
                    _take_value(site, found, name, entry.values[name], taking)
        if len(report.unknown) == len(entries):
            raise NirwatchError(
                f"no scanned sample matches {listing(report.unknown, 4)}; "
                "check the ids against `nirwatch queue` or `nirwatch history`"
            )
        report.held = [
            rulings.why_held(one)
            for one in lab.references(site.db, states=["held"])
            if one.reference.id >= first
        ]
        report.accepted = site.db.next_id(Reference) - first - len(report.held)
        rulings.watch_held(site)
    return report


def _without_old_values(site: Site, entries: list[Entry], report: Report) -> list[Entry]:
    """Only a time tells an old row from a new sample that has the same id and the same value."""
    old = {
        (one.sample_id, one.property, one.text if one.value is None else one.value, time)
        for one in lab.imported(site.db, list({entry.name for entry in entries}))
        for time in (None, one.sampled_at)
    }
    news = []
    for entry in entries:
        name, stamp = entry.name, entry.stamp
        values = {
            prop: cell
            for prop, cell in entry.values.items()
            if (name, prop, cell.text if cell.censored else cell.value, stamp) not in old
        }
        report.unchanged += len(entry.values) - len(values)
        if values:
            news.append(entry._replace(values=values))
    return news


def _take_value(site: Site, found: Match, name: str, cell: Cell, taking: _Import) -> None:
    if isinstance(cell.value, UnreadableError) and not cell.censored:
        raise UnreadableError(f"{name}: {cell.value}")
    value = None if isinstance(cell.value, UnreadableError) else cell.value
    new = Reference(
        site.db.next_id(Reference),
        found.sample_id,
        found.product,
        name,
        cell.text,
        value,
        found.sampled_at,
        found.seconds,
        taking.source,
    )
    earlier = _earlier(site, new)
    current = [
        one for one in earlier if one.ruling.state in lab.CURRENT and one.ruling.sample == found.sample
    ]
    # A value that is meant also settles which of two is right.
    repeatable = earlier if not taking.meant else current if len(current) == 1 else []
    if any(_is_repeat(new, found, one) for one in repeatable):
        taking.report.unchanged += 1
        return
    doubt, changes, corrected = found.doubt or _doubt(taking.state, found, new), list[Ruling](), None
    if twins := [one for one in current if one.reference.id >= taking.first]:
        doubt = f"the table gives {name} as both {twins[0].reference.text} and {cell.text}"
        changes = [one.ruling._replace(state="held", reason=doubt) for one in twins]
    elif found.sample and (misfit := _misfit(site, new, found, current)):
        doubt = misfit
    elif found.sample:
        waiting = [one for one in earlier if one.ruling.sample is None and one.ruling.state == "held"]
        replaced = current + [one for one in waiting if one.reference.value == value]
        changes = [one.ruling._replace(state="replaced", reason=f"by {cell.text}") for one in replaced]
        corrected = current[-1].reference if current else None
    taking.report.corrections += bool(corrected)
    _record(
        site, new, Ruling(new.id, "held" if doubt else "accepted", found.sample, doubt), changes, corrected
    )


def _record(
    site: Site, new: Reference, ruling: Ruling, changes: list[Ruling], corrected: Reference | None
) -> None:
    text = f"{new.property} of {new.sample_id} is {new.text}"
    text += f", not {corrected.text}" if corrected else ""
    text += f" (from {new.source})" if new.source else " (typed)"
    text += f"; it is held: {ruling.reason}." if ruling.reason else "."
    rows: list[Row] = [new, *changes, ruling, *rulings.answered(site, new, ruling.sample)]
    site.record("correction" if corrected else "reference", text, rows, new.product, new.sample_id)


def _earlier(site: Site, new: Reference) -> list[Ruled]:
    """The values of this property that may be of the same sample. In-line, its time is what names it."""
    if new.seconds:
        same = [
            r
            for r in lab.references(site.db, sampled_at=new.sampled_at)
            if r.reference.product == new.product
        ]
    else:
        same = lab.references(site.db, sample_id=new.sample_id)
    return [one for one in same if one.reference.property == new.property]


def _is_repeat(new: Reference, found: Match, earlier: Ruled) -> bool:
    """The same value for the same sample, or for one that no time tells from it."""
    old, sample = earlier.reference, earlier.ruling.sample
    if old.value != new.value or (new.value is None and old.text != new.text):
        return False
    return sample == found.sample or (old.sampled_at is None and sample is not None)


def _misfit(site: Site, new: Reference, found: Match, current: list[Ruled]) -> str | None:
    """Why it may be a ticket number that has come round again, of a sample that was not scanned."""
    if not new.sampled_at:
        return None
    kept = DAY * site.settings.lab.keep_days
    dates = filter(None, (one.reference.sampled_at for one in current))
    if any(abs(clock.seconds_between(date, new.sampled_at)) > kept for date in dates):
        return "its date is far from that of the value which this sample has already"
    scanned = found.scans[-1].result.measured_at
    if clock.seconds_between(scanned, new.sampled_at) > 2 * kept + DAY:  # at the plant, then at the lab
        return f"its date is long after the scan with that id, on {clock.local(scanned)[:10]}"
    return None


def _doubt(state: State, found: Match, new: Reference) -> str | None:
    if new.value is None:
        return f"{new.text} is a bound, not a number"
    reported = [p for one in found.scans for p in one.predictions if p.property == new.property]
    # A provisional domain is what the value is to judge, so it may not judge the value.
    trusted = reported and all(p.usable for p in reported)
    trusted = trusted and not any(one.withdrawn or one.result.provisional for one in found.scans)
    return updating.doubt(
        state.active[found.scans[0].result.product].model,
        new.property,
        new.value,
        fmean(p.value for p in reported) if reported else None,
        (reported[-1].high - reported[-1].low) / 2 if trusted else None,
    )
