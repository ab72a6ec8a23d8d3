"""Building the candidates that are due."""

from dataclasses import replace

from msgspec import structs

from monitor.chemometrics import updating
from monitor.chemometrics.model import Model
from monitor.chemometrics.updating import Candidate, Lesson
from monitor.workflows import rulings, samples, versions, withdrawal
from monitor.workflows.basis import Basis, Finding, Learnt, basis_of
from monitor.workflows.learning import trials
from monitor.workflows.outlook import Course, Outlook
from monitor.workflows.site import Site
from storage.queries import versions as queries
from storage.records import Version

# A confirmed domain is refined whenever its reference values have grown by this share.
GROWTH = 0.25


def make_those_due(site: Site, product: str) -> None:
    """Each act changes what is due, so the outlook is taken afresh after it."""
    while True:
        outlook = Outlook(site, product)
        courses = list(reversed(outlook.courses.values()))
        if not (
            any(trials.judge(course) for course in courses)
            or any(_build(outlook, course) for course in courses if _is_due(outlook, course))
        ):
            return
        withdrawal.withdraw_spoilt(site, product)  # a value that a gate has held may be in the active model


def _is_due(outlook: Outlook, course: Course) -> bool:
    if course.dismissed:
        wanted = False
    elif course.domain is None:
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
    if (last := course.last_update) is None:
        return False
    then = basis_of(last).domains[course.episode]
    if (course.ids, course.vouched, course.confirmed) != (then.references, then.vouched, then.confirmed):
        return False
    if not last.passed or last == active:
        return True
    moved_on = last.parent != active.id
    if queries.withdrawals(db, last.id):
        # On the same parent and with the same values from elsewhere, it would only be withdrawn again.
        standing = {number for other in outlook.courses.values() for number in other.ids}
        return not moved_on and standing.issuperset(then.others)
    return queries.is_decided(db, last.id) or not moved_on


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
        _decide(outlook, version, candidate)
    return True


def _decide(outlook: Outlook, version: Version, candidate: Candidate) -> None:
    """Activates it, holds the values that it doubts, or calls a person."""
    site = outlook.site
    everyone = [known for course in outlook.courses.values() for known in course.references]
    held = [
        rulings.hold(site, known.reference.id, suspect.reason)
        for suspect in candidate.suspects
        for known in everyone
        if (samples.label(known), known.reference.property) == (suspect.id, suspect.property)
    ]
    overruled = queries.was_overruled(site.db, version.base, version.episode or 0)
    if version.passed and site.settings.update.activate == "auto" and not overruled:
        versions.activate(site, version.id)
    elif not any(held):
        versions.call_for_decision(site, version)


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
            trials={name: trial.version.id for name, trial in course.trials.items()},
            confirmed=course.confirmed,
        )
    return structs.replace(outlook.basis, domains=learnt, drifting=outlook.basis.drifting or candidate.drift)
