"""The latest results, and whether the newest may be acted on now."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from monitor.errors import listing
from monitor.settings import Settings
from monitor.workflows import verdicts, wording
from monitor.workflows.site import Site, no_model
from monitor.workflows.status import Status
from storage import clock
from storage.queries import events, overview, results
from storage.queries.results import Scored
from storage.records import Prediction, Refusal

LATEST = 100
OLD_MINUTES = 60  # unless the settings say how long the instrument may be silent
INTERRUPTIONS = {
    "folder": "The instrument's folder cannot be read; see the alarm",
    "database": "Results cannot be stored; see the alarm",
}

Tone = Literal["good", "partial", "out", "bad", "stale"]


class Verdict(NamedTuple):
    tone: Tone
    instruction: str
    instead: str | None = None  # the words that stand in the number's place
    note: str = ""


@dataclass(frozen=True)
class Latest:
    results: list[Scored] = field(default_factory=list)  # newest first; of replicates, the last
    refusal: Refusal | None = None  # of a file that is newer than all of them
    uncalibrated: str | None = None  # a product that has no model


class Window:
    """Follows the end of the log, reading only what is new."""

    def __init__(self, site: Site, product: str | None = None) -> None:
        self.site, self.product = site, product
        self._newest: list[tuple[str, int]] = []
        self._through = 0
        self._read: dict[int, Scored] = {}
        self._events = 0

    def read(self) -> Latest:
        db = self.site.db
        with db.snapshot():
            state = self.site.state()
            new = overview.newest(db, LATEST, self.product, self._through)
            newest = sorted([*self._newest, *new], reverse=True)[:LATEST]
            # An amendment or a withdrawal changes results that were read before, and each has an event.
            read = dict(self._read) if events.last_seq(db) == self._events else {}
            missing = [number for _, number in newest if number not in read]
            read |= {one.result.id: one for one in results.by_id(db, missing)}
            self._through, self._events = overview.last_result(db), events.last_seq(db)
            self._newest, self._read = newest, {number: read[number] for _, number in newest}
            scans = list(self._read.values())
            products = [self.product] if self.product else state.products(self.site.settings)
            return Latest(
                self._after_checks(_by_sample(scans), verdicts.holds(state)),
                overview.refusal_after(db, scans[0].result if scans else None),
                None if state.active.keys() & products else products[0],
            )

    def _after_checks(self, rows: list[Scored], holds: Collection[str]) -> list[Scored]:
        """A check sample that fails puts each product's newest result in doubt, although it came first."""
        newest = {one.result.product: one.result for one in reversed(rows) if one.predictions}
        doubted = [
            r for r in newest.values() if r.product in holds or overview.check_failed_after(self.site.db, r)
        ]
        return [
            verdicts.unusable(one, verdicts.FAILED_CHECK) if one.result in doubted else one for one in rows
        ]


def not_live(status: Status) -> str | None:
    """Why a newer spectrum might be missing from the log."""
    if status.daemon == "stopped":
        return "Nothing is being scored; start `nirwatch run`"
    if status.daemon == "silent":
        return "The daemon does not answer; restart it"
    return next((INTERRUPTIONS[alarm.key] for alarm in status.alarms if alarm.key in INTERRUPTIONS), None)


def now(settings: Settings, latest: Latest, not_live: str | None) -> Verdict:
    """What the operator is told."""
    if latest.uncalibrated:
        return Verdict("stale", "Calibrate first", "NO MODEL", no_model(latest.uncalibrated))
    if refusal := latest.refusal:
        told = "The newest file gave no result; scan again, or call the chemist"
        return Verdict("bad", told, "NO RESULT", refusal.reason)
    if not latest.results:
        return Verdict(
            "stale", not_live or "Scan a sample", "NO DATA", f"Spectra are read from {settings.watch}"
        )
    one = latest.results[0]
    verdict = of(one)
    if not_live:
        return Verdict("stale", not_live, "NOT LIVE", _as_it_was(verdict))
    if verdict.tone != "bad" and _is_old(settings, one):
        return Verdict("stale", "This result is old; scan again for a current one", None, _as_it_was(verdict))
    return verdict


def of(one: Scored, superseded: bool = False) -> Verdict:
    """On a result by itself, whenever it was measured."""
    result, told = one.result, wording.instruction(one)
    usable = [p for p in one.predictions if wording.is_usable(one, p)]
    if not usable:
        note = wording.MEANINGS.get(result.sample_status, "")
        if result.status == "bad_scan":
            return Verdict("bad", told, "BAD SCAN", f"It is a bad scan: {result.reason}.")
        return Verdict("bad", told, "DO NOT USE", note)
    if superseded:
        return Verdict("stale", "A later replicate holds this sample's result")
    note = "Provisional: the lab has yet to confirm the update behind it." if result.provisional else ""
    if out := [p.property for p in usable if p.specification == "out"]:
        return Verdict("out", f"{told}; OUT OF SPECIFICATION: {listing(out, 3)}", None, note)
    return Verdict("good" if len(usable) == len(one.predictions) else "partial", told, None, note)


def value(prediction: Prediction) -> float:
    """The sample's, which is the mean where it has replicates."""
    return prediction.value if prediction.mean is None else prediction.mean


def sample_key(one: Scored) -> tuple[str, int]:
    """What its row stands for. Replicates share one."""
    alone = one.result.replicate is None or one.amended
    return ("result", one.result.id) if alone else ("sample", one.result.sample)


def _by_sample(scans: Sequence[Scored]) -> list[Scored]:
    """The replicate that was logged last holds the mean, though it may not be the last measured."""
    rows: dict[tuple[str, int], Scored] = {}
    for one in scans:
        if one.result.id >= rows.get(key := sample_key(one), one).result.id:
            rows[key] = one
    return list(rows.values())


def _is_old(settings: Settings, one: Scored) -> bool:
    product = settings.product(one.result.product)
    minutes = product.window_minutes if product.inline else settings.alarms.silence_minutes or OLD_MINUTES
    return one.result.measured_at < clock.now(minutes=-minutes)


def _as_it_was(verdict: Verdict) -> str:
    return verdict.note if verdict.tone == "good" else f"{verdict.instruction}."
