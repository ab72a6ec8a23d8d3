"""What a person can do, each as the form that asks for it. A form holds the very row that was chosen."""

from collections.abc import Callable, Sequence
from typing import Literal

from monitor.errors import NirwatchError
from monitor.tui import look
from monitor.tui.desk import Desk
from monitor.tui.form import Act, Done, Field, Form
from monitor.workflows import alarms, amend, audit, checks, episodes, queue, references, rulings, versions
from monitor.workflows.basis import findings_of
from monitor.workflows.episodes import Summary
from monitor.workflows.site import Site
from monitor.workflows.status import OpenAlarm
from storage import clock
from storage.queries.lab import Ruled
from storage.queries.results import Scored
from storage.records import Request, Result, Version

# The lab


def mark(desk: Desk, request: Request, state: Literal["sent", "cancelled"]) -> Form:
    name = look.brief(request.sample_id)
    verb, text, done = {
        "sent": (
            "Mark as sent",
            f"{name} has gone to the lab, so no better sample replaces it.",
            f"{name} is sent.",
        ),
        "cancelled": (
            "Cancel the request",
            f"{name} is gone. The next best sample takes its place.",
            f"The request for {name} is cancelled.",
        ),
    }[state]
    return Form(desk, verb, text, _then(lambda site, _: queue.mark(site, request.sample, state), done))


def enter(
    desk: Desk, sample_id: str, product: str, sample: int | None, sampled_at: str | None = None
) -> Form:
    """NIR's own number is not shown, so that nobody copies it."""
    settings = desk.site.settings.product(product)
    names = desk.now.properties.get(product, ()) if desk.now else ()
    fields = [Field(name, settings.property(name).unit) for name in names]
    if settings.inline:
        fields.append(Field("Sampled at", "2025-03-31 14:30", clock.local(sampled_at) if sampled_at else ""))

    def act(site: Site, typed: list[str]) -> Done:
        when, which = (typed[-1], None) if settings.inline else (None, sample)
        report = references.enter(
            site, sample_id, dict(zip(names, typed, strict=False)), when, product, which
        )
        return Done(" ".join([report.lines()[0], *report.held]), warning=bool(report.held))

    return Form(
        desk, "Record the value", f"The lab's reference value for {look.brief(sample_id)}.", act, fields
    )


def confirm(desk: Desk, held: Ruled) -> Form:
    what = rulings.describe(held.reference._replace(sample_id=look.brief(held.reference.sample_id)))
    fields = [Field("Result", "its number")] if held.ruling.sample is None else []

    def act(site: Site, typed: list[str]) -> str:
        if typed and not (typed[0].isdecimal() and len(typed[0]) < 18):
            raise NirwatchError("Type the number of the result that the lab measured.")
        rulings.confirm(site, [held.reference.id], int(typed[0]) if typed else None)
        return f"{what} is confirmed."

    text = f"{what} is held: {held.ruling.reason}. Once it is confirmed, the model may learn from it."
    return Form(desk, "Confirm", text, act, fields)


def discard(desk: Desk, value: Ruled) -> Form:
    what = rulings.describe(value.reference._replace(sample_id=look.brief(value.reference.sample_id)))
    act = _then(lambda site, _: rulings.discard(site, [value.reference.id]), f"{what} is discarded.")
    return Form(desk, "Discard", f"{what} will not be used. What was learnt from it is withdrawn.", act)


# Results


def amend_result(desk: Desk, result: Result, scans: Sequence[Scored]) -> Form:
    """`scans` go together: they are the replicates of one sample."""
    fields = [Field("Sample id", result.sample_id)]
    if desk.now and len(desk.now.products) > 1:
        fields.append(Field("Product", f"{result.product}; there are {', '.join(desk.now.products)}"))

    def act(site: Site, typed: list[str]) -> str:
        if not any(typed):
            raise NirwatchError(f"Type the right {' or '.join(field.label.lower() for field in fields)}.")
        new = amend.amend(site, [one.result.id for one in scans], *(text or None for text in typed))
        return f"{look.brief(result.sample_id)} is amended; result {new[-1].result.id} takes its place."

    which = f"All {len(scans)} scans" if len(scans) > 1 else f"Result {result.id}"
    text = f"{which} of {look.brief(result.sample_id)}. What was reported stays on record."
    return Form(desk, "Amend", text, act, fields)


def void(desk: Desk, result: Result) -> Form:
    text = f"Result {result.id} of {look.brief(result.sample_id)} will not count at all. It stays on record."
    return Form(
        desk, "Void", text, _then(lambda site, _: amend.amend(site, [result.id]), "The result is void.")
    )


# Models


def activate(desk: Desk, version: Version, state: versions.State) -> Form:
    """Overruling a gate or a withdrawal takes more than one key."""
    doubts = [finding.text for finding in findings_of(version) if not finding.passed]
    doubts = ["It has been withdrawn."] if state == "withdrawn" else doubts
    text = f"Version {version.id} will score from the next spectrum on."
    text += f" It is in doubt: {doubts[0]}" if doubts else f" {version.summary}"

    def act(site: Site, typed: list[str]) -> str:
        if doubts and typed[0].lower() != "yes":
            raise NirwatchError("Type yes to activate it in spite of that.")
        return f"Version {versions.activate(site, version.id, force=bool(doubts)).id} is active."

    verb = "Approve" if state in ("candidate", "held") else "Bring back"
    return Form(desk, verb, text, act, [Field("Anyway?", "type yes")] if doubts else [])


def reject(desk: Desk, version: Version) -> Form:
    act = _then(lambda site, _: versions.reject(site, version.id), f"Version {version.id} is rejected.")
    return Form(desk, "Reject", f"Version {version.id} will not be used. {version.summary}", act)


def roll_back(desk: Desk, active: Version, previous: Version) -> Form:
    def act(site: Site, _: list[str]) -> str:
        with site.db.writing():
            if (site.active(active.product).version, versions.previous(site, active.product)) != (
                active,
                previous,
            ):
                raise NirwatchError("The model has changed meanwhile; go back and look again.")
            return f"Version {versions.roll_back(site, active.product).id} is active."

    text = f"Version {previous.id} takes the place of version {active.id}. {previous.summary}"
    return Form(desk, "Roll back", text, act)


def name_cause(desk: Desk, episode: Summary) -> Form:
    number = episode.episode
    text = f"The change behind episode {number} is real, and what is learnt from it may stand."
    act = _then(lambda site, typed: episodes.name_cause(site, number, typed[0]), "The cause is on record.")
    return Form(desk, "Name the cause", text, act, [Field("Cause", "a new supplier, a new lamp")])


def dismiss(desk: Desk, episode: Summary) -> Form:
    number = episode.episode
    text = (
        f"Episode {number} was a fault. It raises no more requests, and what was learnt from it is withdrawn."
    )
    act = _then(
        lambda site, typed: episodes.dismiss(site, number, typed[0] or None),
        f"Episode {number} is dismissed.",
    )
    return Form(desk, "Dismiss", text, act, [Field("Fault", "optional: a fouled window")])


# Alarms and events


def acknowledge(desk: Desk, alarm: OpenAlarm) -> Form:
    act = _then(lambda site, _: alarms.acknowledge(site, alarm.key), "The alarm is acknowledged.")
    return Form(desk, "Acknowledge", look.alarm(alarm.text), act)


def override(desk: Desk, product: str) -> Form:
    text = f"Results of {product} will be usable from the next one on, although a check sample has failed."
    act = _then(lambda site, _: checks.override(site, product), "The failed check is overridden.")
    return Form(desk, "Override", text, act)


def note(desk: Desk) -> Form:
    act = _then(lambda site, typed: audit.note(site, typed[0], desk.product), "The note is on record.")
    return Form(desk, "Add a note", "For the record.", act, [Field("Note", "a lamp change, a service visit")])


def _then(do: Callable[[Site, list[str]], object], done: str) -> Act:
    def act(site: Site, typed: list[str]) -> str:
        do(site, typed)
        return done

    return act
