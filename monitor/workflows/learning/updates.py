"""Building the candidates that are due, and judging provisional domains."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from monitor.chemometrics import updating
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import Model
from monitor.chemometrics.updating import Candidate, Lesson
from monitor.workflows import alarms, rulings, samples, versions, withdrawal
from monitor.workflows.basis import Basis, Finding, Learnt, basis_of
from monitor.workflows.outlook import CONFIRMING, Course, Outlook
from monitor.workflows.site import Site
from storage.queries import lab
from storage.queries import versions as queries
from storage.queries.lab import Known
from storage.records import EpisodeStep

# Later values from which a provisional domain can be refuted. With fewer, one wrong value could do it.
REFUTING = 3
# A confirmed domain is refined whenever its reference values have grown by this share.
GROWTH = 0.25


def make_those_due(site: Site, product: str) -> None:
    """Each act changes what is due, so the outlook is taken afresh after it."""
    while True:
        outlook = Outlook(site, product)
        courses = list(reversed(outlook.courses.values()))
        if not (
            any(_judge(outlook, course) for course in courses if course.on_trial)
            or any(_build(outlook, course) for course in courses if _is_due(outlook, course))
        ):
            return
        withdrawal.withdraw_spoilt(site, product)  # a value that a gate has held may be in the active model


def _is_due(outlook: Outlook, course: Course) -> bool:
    if course.domain is None:
        wanted = course.episode != 0 and course.count >= course.needed
    elif course.confirmed and course.domain.provisional:
        wanted = True
    elif (course.ids, course.vouched) == (course.learnt.references, course.learnt.vouched):
        wanted = False
    else:
        unreferenced = [name for name, p in course.domain.predictors.items() if not p.referenced]
        gained = any(course.counts[name] >= outlook.site.settings.update.references for name in unreferenced)
        grown = course.confirmed and len(course.ids) >= (1 + GROWTH) * len(course.learnt.references)
        wanted = outlook.following or gained or grown
    return wanted and not _was_tried(outlook, course)


def _was_tried(outlook: Outlook, course: Course) -> bool:
    """With the same values. It is tried again only if it was sound, and lost through no fault of its own."""
    db, active = outlook.site.db, outlook.version
    last = queries.last_update(db, active.base, course.episode)
    if last is None:
        return False
    learnt = basis_of(last).domains[course.episode]
    if (course.ids, course.vouched, course.confirmed) != (
        learnt.references,
        learnt.vouched,
        learnt.confirmed,
    ):
        return False
    orphaned = not queries.is_decided(db, last.id) and last.parent != active.id
    return not (last.passed and (orphaned or (queries.withdrawals(db, last.id) and last.id != active.id)))


def _build(outlook: Outlook, course: Course) -> bool:
    """Whether anything came of it."""
    site, parent = outlook.site, outlook.version
    lesson, others = outlook.lessons(course)
    candidate = updating.build(outlook.model, outlook.calibration, others, lesson, outlook.options)
    if any(gate.name == "enough" for gate in candidate.gates):
        return False
    model = _with_stage(candidate.model, course)
    with site.db.writing():
        if not outlook.still_holds():
            return True
        version = versions.add(
            site,
            parent.product,
            "update",
            f"{_occasion(course, lesson)} {candidate.method}",
            model,
            parent,
            basis=_basis(outlook, course, candidate),
            findings=[
                Finding(gate.name, gate.property, gate.passed, gate.finding) for gate in candidate.gates
            ],
            episode=course.episode,
        )
        everyone = [known for each in outlook.courses.values() for known in each.references]
        for suspect in candidate.suspects:
            _hold(site, everyone, suspect.id, suspect.property, suspect.reason)
        overruled = queries.was_overruled(site.db, parent.base, course.episode)
        if version.passed and site.settings.update.activate == "auto" and not overruled:
            versions.activate(site, version.id)
        elif not candidate.suspects:
            what = "is waiting for approval" if version.passed else "failed a gate, and is held"
            text = f"An update {what}; see `nirwatch model list`."
            alarms.raise_(site, versions.candidate_alarm(parent.product), text, parent.product)
    return True


def _with_stage(model: Model, course: Course) -> Model:
    provisional = course.episode != 0 and not course.confirmed
    staged = (
        replace(d, provisional=provisional) if d.episode == course.episode else d for d in model.domains
    )
    return replace(model, domains=tuple(staged))


def _occasion(course: Course, lesson: Lesson) -> str:
    values = f"the reference values of {len(lesson.references)} samples"
    if course.episode == 0:
        return f"Refitted to follow the lab, with {values} from routine checks."
    if course.domain is None:
        return f"Learnt episode {course.episode} from {len(lesson.spectra)} spectra and {values}."
    return f"Refined the domain of episode {course.episode} with {values}."


def _basis(outlook: Outlook, built: Course, candidate: Candidate) -> Basis:
    """A domain with new equations has seen the values of every domain up to the newest that shares them."""
    before, domains = {domain.episode: domain for domain in outlook.model.domains}, candidate.model.domains
    order = [domain.episode for domain in domains]
    changed = [domain.episode for domain in domains if domain is not before.get(domain.episode)]
    seen = [outlook.courses[n] for n in order[: order.index(changed[-1]) + 1]]
    learnt = dict(outlook.basis.domains)
    for course in (outlook.courses[n] for n in changed):
        learnt[course.episode] = Learnt(
            samples=[lead.sample for lead in course.kept] if course is built else course.learnt.samples,
            references=course.ids,
            vouched=course.vouched,
            others=[number for other in seen if other is not course for number in other.ids],
            shares=changed,
            trial=course.trial.id if course.on_trial else None,
            confirmed=course.confirmed,
        )
    return structs.replace(outlook.basis, domains=learnt, drifting=outlook.basis.drifting or candidate.drift)


def _judge(outlook: Outlook, course: Course) -> bool:
    """A provisional domain, by values that it had not seen. Whether anything came of it."""
    site, product = outlook.site, outlook.version.product
    if course.later_count < REFUTING:
        return False
    model = site.model(course.trial)
    later = samples.labelled(site, course.later, model.axis)
    verdicts = updating.confirm(model, course.episode, later)
    refuted = [v for v in verdicts.values() if not v.confirmed and v.values >= REFUTING]
    usable = [name for name, p in model.domain(course.episode).predictors.items() if p.referenced]
    if not refuted and not all(
        name in verdicts and verdicts[name].values >= CONFIRMING and verdicts[name].confirmed
        for name in usable
    ):
        return False
    with site.db.writing():
        if not outlook.still_holds():
            return True
        if not refuted:
            text = f"Episode {course.episode} is confirmed. {' '.join(v.finding for v in verdicts.values())}"
            site.record(
                "confirmed", text, [EpisodeStep(course.episode, "confirmed", None, course.count)], product
            )
        elif not _hold_lone_dissenter(site, course, model, later, refuted[0].property):
            text = f"Episode {course.episode} is refuted. {refuted[0].finding}"
            site.record(
                "refuted", text, [EpisodeStep(course.episode, "refuted", None, course.count)], product
            )
            withdrawal.withdraw_refuted(site, product, course.episode, refuted[0].finding)
    return True


def _hold_lone_dissenter(site: Site, course: Course, model: Model, later: Labelled, name: str) -> bool:
    """Where one value alone refutes the domain, the value is in doubt first. That is allowed once."""
    kept = [lead.sample for lead in course.kept]
    if lab.references(site.db, samples=kept, states=["held", "confirmed"]):
        return False
    known = later.having(name)
    predicted = model.domain(course.episode).predict(known.spectra)[:, model.properties.index(name)]
    worst = int(np.abs(known.column(name) - predicted).argmax())
    if not updating.confirm(model, course.episode, known[np.arange(len(known)) != worst])[name].confirmed:
        return False
    value = known.column(name)[worst]
    reason = f"{name} is {value:g}, but the update, which other values bear out, gives {predicted[worst]:.4g}"
    _hold(site, course.later, known.ids[worst], name, reason)
    return True


def _hold(site: Site, among: list[Known], label: str, name: str, reason: str) -> None:
    for known in among:
        if (samples.label(known), known.reference.property) == (label, name):
            rulings.hold(site, known.reference.id, reason)
