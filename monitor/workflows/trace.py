"""The story of a sample: why it got its numbers, and what was done with it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from monitor.errors import listing
from monitor.workflows import wording
from monitor.workflows.basis import Basis, basis_of, findings_of
from monitor.workflows.site import Site
from storage import clock
from storage.database import Stamped
from storage.queries import events, lab, results, trace, versions
from storage.queries.results import Scored
from storage.records import Decision, Prediction, Record, Reference, Ruling, Version

TOLD = 3  # updates that get a step each. Under drift, every later one learns from the sample again.
REQUEST_STEPS = {
    "sent": "Sent to the lab.",
    "answered": "The request is answered.",
    "cancelled": "The request is cancelled.",
    "expired": "The request has expired.",
    "replaced": "The request is dropped: the sample is no longer needed.",
}


class Step(NamedTuple):
    record: Record
    kind: str
    lines: list[str]


class Archive:
    """What the stories of all samples draw on, read once."""

    def __init__(self, site: Site, sample_id: str) -> None:
        self.site, self.sample_id = site, sample_id
        self.versions = {one.row.id: one for one in versions.listed(site.db)}
        self.bases = {number: basis_of(one.row) for number, one in self.versions.items()}
        self.activations = [one for one in versions.decisions(site.db) if one.row.act == "activated"]
        self.notes = list(events.listed(site.db, events.Filter(kinds=["note"], sample_id=sample_id)))


class Story:
    def __init__(self, archive: Archive, sample: int) -> None:
        self._archive, self._site, self._db = archive, archive.site, archive.site.db
        self.sample, self.sample_id = sample, archive.sample_id
        self._logged = {one.id: record for one, record in trace.scans(self._db, sample, self.sample_id)}
        self.scans = results.by_id(self._db, list(self._logged))
        self._rulings = trace.rulings(self._db, sample, self.sample_id)
        self._requests = lab.requests_of(self._db, [sample])

    def steps(self) -> list[Step]:
        """In the order of the log, which no clock can upset."""
        parts = (self._models, self._results, self._amended, self._episodes, self._values, self._requested)
        found = [step for part in (*parts, self._updates, self._withdrawn, self._notes) for step in part()]
        return sorted(found, key=lambda step: step.record.seq)

    def as_json(self) -> dict[str, Any]:
        latest = {value.id: (value, step.row) for value, step in self._rulings}
        return {
            "sample_id": self.sample_id,
            "sample": self.sample,
            "product": self.scans[-1].result.product,
            "results": [
                wording.as_json(one)
                | {"source_hash": one.result.source_hash.hex(), "logged_at": self._logged[one.result.id].at}
                for one in self.scans
            ],
            "request": self._requests[-1].row.state if self._requests else None,
            "references": [v._asdict() | {"state": r.state, "reason": r.reason} for v, r in latest.values()],
            "learnt_by": list(self._learners),
            "story": [
                {"seq": r.seq, "at": r.at, "who": r.who, "why": r.why, "kind": kind, "text": " ".join(lines)}
                for r, kind, lines in self.steps()
            ],
        }

    def _models(self) -> Iterator[Step]:
        """The versions that scored it, and the decisions that made them active."""
        for number in dict.fromkeys(one.result.model for one in self.scans):
            version, record = self._archive.versions[number]
            lines = [f"Version {number} is made: {version.summary}"]
            lines += [f"From {version.source}, SHA-256 {version.source_hash}."] * bool(version.source)
            lines += [f"It failed a gate: {f.text}" for f in findings_of(version) if not f.passed]
            yield Step(record, "version", lines)
        used = (self._activation(one.result.model, self._logged[one.result.id].seq) for one in self.scans)
        for decision, record in dict.fromkeys(filter(None, used)):
            yield Step(record, "activation", [self._why_active(decision, record)])

    def _activation(self, number: int, before: int) -> Stamped[Decision] | None:
        earlier = (a for a in reversed(self._archive.activations) if a.record.seq < before)
        return next((a for a in earlier if a.row.version == number), None)

    def _why_active(self, decision: Decision, record: Record) -> str:
        version = self._archive.versions[decision.version].row
        before = [
            d.version for d, r in self._archive.activations if d.product == version.product and r < record
        ]
        if not before:
            return f"Version {version.id} becomes active, as the first model."
        how = ""
        if version.id in before:
            how = ", by a return to it"
        elif not version.passed:
            how = ", although it failed a gate"
        elif version.origin == "update":
            how = ", having passed its gates"
        return f"Version {version.id} becomes active in place of version {before[-1]}{how}."

    def _results(self) -> Iterator[Step]:
        for one in self.scans:
            then, result = Scored(one.result, one.predictions), one.result
            replicate = f", replicate {result.replicate}" if result.replicate else ""
            status = result.status + (f" ({result.reason})" if result.reason else "")
            domain = f", in the domain of episode {result.domain}" if result.domain else ""
            provisional = ", which is provisional" if result.provisional else ""
            lines = [
                f"Result {result.id}{replicate}: measured {clock.local(result.measured_at)}, "
                f"read from {result.source}.",
                f"The file's SHA-256 is {result.source_hash.hex()}.",
                f"Version {result.model} finds it {status}{domain}{provisional}.",
                *(_number(self._site, then, p) for p in one.predictions),
                f"The operator is told: {wording.instruction(then)}.",
                *["It is logged after the keeping time, so it raises nothing."] * result.late,
            ]
            yield Step(self._logged[result.id], "result", lines)

    def _amended(self) -> Iterator[Step]:
        for amendment, record in trace.amendments(self._db, self.sample):
            if amendment.result in self._logged or amendment.replacement in self._logged:
                yield self._as_recorded(record, "amendment")

    def _episodes(self) -> Iterator[Step]:
        for member, record in trace.memberships(self._db, self.sample):
            yield Step(record, "episode", [f"It joins episode {member.episode}: samples that changed alike."])
            for _, later in trace.episode_steps(self._db, member.episode):
                yield self._as_recorded(later, "episode")

    def _requested(self) -> Iterator[Step]:
        state = None
        for request, record in self._requests:
            if request.state != state:  # else it was only ranked again
                asked = f"Requested from the lab: {wording.purpose(self._site.settings, request)}."
                yield Step(record, "request", [REQUEST_STEPS.get(request.state, asked)])
            state = request.state

    def _values(self) -> Iterator[Step]:
        seen: set[int] = set()
        for value, (ruling, record) in self._rulings:
            yield Step(record, "reference", [_ruled(value, ruling, value.id not in seen)])
            seen.add(value.id)

    @cached_property
    def _learners(self) -> dict[int, str]:
        """By version, what it took from the sample. One that only kept its parent's domain took nothing."""
        values, bases, found = {value.id for value, _ in self._rulings}, self._archive.bases, {}
        for number, (version, _) in self._archive.versions.items():
            basis = bases[number]
            parent = bases[version.parent] if version.parent and version.base != number else Basis()
            new = [one for n, one in basis.domains.items() if one != parent.domains.get(n)]
            new = new if version.origin == "update" else []
            gathered = basis.gathered if basis.gathered != parent.gathered else []
            took = {
                "its spectrum": any(self.sample in one.samples for one in new),
                "its reference value": any(one.uses(values) for one in new)
                or not values.isdisjoint(gathered),
            }
            if any(took.values()):
                found[number] = listing(what for what, taken in took.items() if taken)
        return found

    def _updates(self) -> Iterator[Step]:
        numbers = list(self._learners)
        for number in numbers[:TOLD]:
            version, record = self._archive.versions[number]
            learnt = f"Version {number} learns from {self._learners[number]}. {version.summary}"
            yield Step(record, "update", [learnt, self._fate(version)])
        if rest := numbers[TOLD:]:
            record = self._archive.versions[rest[0]].record
            yield Step(record, "update", [f"From here on, version {listing(rest)} learn from it too."])

    def _fate(self, version: Version) -> str:
        for decision, record in self._archive.activations:
            if decision.version == version.id:
                return f"It was activated at {clock.local(record.at)}."
        return " ".join(
            ["It has not been activated.", *(f.text for f in findings_of(version) if not f.passed)]
        )

    def _withdrawn(self) -> Iterator[Step]:
        scored = {(one.result.model, one.result.domain) for one in self.scans}
        marks = trace.withdrawals(self._db, {*self._learners, *(number for number, _ in scored)})
        hit = {record for mark, record in marks if mark in scored}
        for record in hit | {record for mark, record in marks if mark.version in self._learners}:
            step = self._as_recorded(record, "withdrawal")
            step.lines.extend(["This sample's result can no longer be relied on."] * (record in hit))
            yield step

    def _notes(self) -> Iterator[Step]:
        for note in self._archive.notes:
            if trace.named_at(self._db, self.sample_id, note.seq) == self.sample:
                record = Record(note.seq, note.kind, note.at, note.who, note.why, "")
                yield Step(record, "note", [f"Note: {note.text}"])

    def _as_recorded(self, record: Record, kind: str) -> Step:
        return Step(record, kind, [trace.words(self._db, record.seq)])


def _number(site: Site, then: Scored, p: Prediction) -> str:
    number = wording.qualified(site.settings, then, p)
    number = number if p.usable else f"{number[1:-1]}, not usable"  # in place of a table's brackets
    distances = f"Q {p.q:.3g} (limit {p.q_limit:.3g}), T² {p.t2:.3g} (limit {p.t2_limit:.3g})"
    return f"{p.property} is {number}; {distances}."


def _ruled(value: Reference, ruling: Ruling, is_new: bool) -> str:
    if is_new:
        origin = f"from {value.source}" if value.source else "typed"
        taken = f", sampled {clock.local(value.sampled_at)}" if value.sampled_at else ""
        what = f"The lab's {value.property} is {value.text} ({origin}{taken}), and"
    else:
        what = f"The lab's {value.property}, {value.text},"
    reason = (
        ""
        if not ruling.reason
        else f" {ruling.reason}"
        if ruling.state == "replaced"
        else f": {ruling.reason}"
    )
    return f"{what} is {ruling.state}{reason}."
