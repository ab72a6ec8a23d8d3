"""From a lesson to the next version of a model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.chemometrics.domain import Domain, Predictor
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.limits import student
from monitor.chemometrics.model import Model
from monitor.chemometrics.updating import ensemble, envelope, gates, local, published
from monitor.chemometrics.updating.ensemble import Fit
from monitor.chemometrics.updating.gates import Gate, Suspect
from monitor.chemometrics.updating.lesson import Lesson, Setting, Task, locate
from monitor.chemometrics.updating.options import Options


@dataclass(frozen=True, eq=False)
class Candidate:
    model: Model
    gates: tuple[Gate, ...]
    suspects: tuple[Suspect, ...]  # in a drift, they may be among the references of `others`
    drift: bool  # whether older domains take its equations, or it refits the calibration's
    method: str  # in words

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)


def build(
    parent: Model, calibration: Labelled, others: Sequence[Lesson], lesson: Lesson, options: Options
) -> Candidate:
    """The parent with a provisional domain for the lesson's episode, or with that domain built again.

    A domain that is built again keeps its place, and stays as provisional as it was. Episode 0 refits the
    equations of the calibration's domain and keeps its envelopes. `calibration` is `Calibration.clean()`.
    `others` are the other lessons, in any order; those without a domain in the parent are ignored.
    A property with fewer than `options.references` values is not usable in the episode's domain.
    """
    setting = locate(parent, calibration, others, lesson)
    counts = {name: len(lesson.references.having(name)) for name in parent.properties}
    predictors, found, suspects, methods = {}, list[Gate](), list[Suspect](), dict[str, list[str]]()
    for name in parent.properties:
        task = setting.task(name)
        if len(task.new_values) >= options.references:
            fit, verdicts, doubted = _learn(name, setting, task, options)
            predictors[name] = _predictor(fit, task)
            found += verdicts
            suspects += doubted
            methods.setdefault(fit.method, []).append(name)
    referenced = {name for name, count in counts.items() if count >= options.references}
    if not (predictors if lesson.episode == 0 else referenced):
        name = max(counts, key=counts.__getitem__)
        finding = f"An update needs {options.references} reference values of {name}, and has {counts[name]}."
        return Candidate(
            parent, (Gate("enough", name, False, finding),), (), setting.drift, "Nothing was learnt."
        )

    domains = {domain.episode: domain for domain in parent.domains}
    if lesson.episode:
        old = domains.get(lesson.episode)
        domains[lesson.episode] = _domain(setting, referenced, options, not old or old.provisional)
    for episode in setting.sharing:
        domains[episode] = _with(domains[episode], predictors)
    sentences = [f"For {', '.join(names)}, {method}." for method, names in methods.items()]
    if len(setting.sharing) > 1:
        sentences.append(
            "The change is a slow drift, so the domain that it left takes the new equations too."
        )
    model = replace(parent, domains=tuple(domains.values()))
    return Candidate(model, tuple(found), tuple(suspects), setting.drift, " ".join(sentences))


def _learn(
    name: str, setting: Setting, task: Task, options: Options
) -> tuple[Fit, list[Gate], list[Suspect]]:
    fitted = ensemble.gather(task)
    evidence = ensemble.weigh(fitted, task)
    fit = ensemble.learn(fitted, task, evidence)
    if options.method == "published":
        fit = published.fit(task, options, fit)
    # A shared equation also serves the old material, of which the domain's own samples say too little.
    if not setting.drift and (own := local.fit(task)) and own.error < np.sqrt(np.mean(fit.held_out**2)):
        fit = own

    old = setting.nearest.predictors[name]
    before = task.new_values - ensemble.predict(old.equations, task.new_spectra)
    vouched = {sample for lesson in setting.followed for sample in lesson.vouched}
    plausible, suspects = gates.plausible(name, task, evidence, vouched)
    spread = float(np.nanstd(setting.calibration.column(name), ddof=1))
    verdicts = [
        plausible,
        gates.not_worse(name, fit, before, old.error if setting.drift else fit.error),
        gates.acceptable(name, fit, spread, options.max_error.get(name)),
    ]
    return fit, verdicts, suspects


def _predictor(fit: Fit, task: Task) -> Predictor:
    values = np.append(task.values, task.new_values)
    half_width = fit.error * student(0.975, ensemble.SURE + len(task.new_values))
    return Predictor(
        fit.equations, 0, fit.error, float(half_width), (float(values.min()), float(values.max()))
    )


def _domain(setting: Setting, referenced: set[str], options: Options, provisional: bool) -> Domain:
    """With the equations of the nearest domain, until it gets its own."""
    lesson = setting.lesson
    predictors = {
        name: replace(predictor, envelope=0, referenced=name in referenced)
        for name, predictor in setting.nearest.predictors.items()
    }
    whole, *parts = envelope.fit(setting.calibration.spectra, lesson.spectra, options.levels)
    if not setting.drift:
        for old in setting.calibration.spectra, *(e.spectra for e in setting.earlier if len(e.spectra)):
            whole = envelope.apart(whole, old)
    return Domain((whole, *parts), predictors, lesson.episode, provisional)


def _with(domain: Domain, learnt: dict[str, Predictor]) -> Domain:
    predictors = {
        name: replace(learnt.get(name, old), envelope=old.envelope, referenced=old.referenced)
        for name, old in domain.predictors.items()
    }
    return replace(domain, predictors=predictors)
