"""Judging a provisional domain by reference values that it had not seen."""

import numpy as np

from monitor.chemometrics import updating
from monitor.workflows import rulings, samples, withdrawal
from monitor.workflows.outlook import CONFIRMING, REFUTING, Course
from storage.records import EpisodeStep


def judge(course: Course) -> bool:
    """Whether anything came of it. Every usable property has to be confirmed, and any can refute."""
    site, product = course.outlook.site, course.outlook.version.product
    verdicts = []
    for name, trial in course.trials.items():
        if trial.count >= REFUTING:
            model = site.model(trial.version)
            later = samples.labelled(site, trial.later, model.axis)
            verdicts.append(updating.confirm(model, course.episode, later)[name])
    refuted = next((verdict for verdict in verdicts if not verdict.confirmed), None)
    complete = verdicts and all(trial.count >= CONFIRMING for trial in course.trials.values())
    if not (refuted or complete):
        return False
    with site.db.writing():
        if not course.outlook.still_holds():
            return True
        if not refuted:
            text = f"Episode {course.episode} is confirmed. {' '.join(v.finding for v in verdicts)}"
            step = EpisodeStep(course.episode, "confirmed", None, course.count)
            site.record("confirmed", text, [step], product)
        elif not _hold_lone_dissenter(course, refuted.property):
            step = EpisodeStep(course.episode, "refuted", None, course.count)
            site.record("refuted", f"Episode {course.episode} is refuted. {refuted.finding}", [step], product)
            withdrawal.withdraw_episode(site, product, course.episode, refuted.finding)
    return True


def _hold_lone_dissenter(course: Course, name: str) -> bool:
    """Where one value alone refutes the domain, the value is in doubt first. That is allowed once."""
    site, trial = course.outlook.site, course.trials[name]
    doubted = {ruling.state for reference, ruling in course.answers if reference.property == name}
    if not doubted.isdisjoint(["held", "confirmed"]):
        return False
    model = site.model(trial.version)
    later = samples.labelled(site, trial.later, model.axis)
    values = later.column(name)
    predicted = model.domain(course.episode).predict(later.spectra)[:, model.properties.index(name)]
    worst = int(np.abs(values - predicted).argmax())
    if not updating.confirm(model, course.episode, later[np.arange(len(later)) != worst])[name].confirmed:
        return False
    dissenter = next(known for known in trial.later if samples.label(known) == later.ids[worst])
    gives = f"the update, which other values bear out, gives {predicted[worst]:.4g}"
    return rulings.hold(site, dissenter.reference.id, f"{name} is {values[worst]:g}, but {gives}")
