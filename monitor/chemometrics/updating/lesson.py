"""What there is to learn from, and which of it bears on a domain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from monitor.chemometrics.domain import Domain
from monitor.chemometrics.folds import replicate_weights
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import Model
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.spectrum import Array

DRIFT = 2.0  # an episode whose median Q or T² is under this many limits; a changed instrument gives 5 or more
LATEST = 200  # reference values of a property that are followed one by one; older ones join the calibration
TYPICAL = 100  # spectra that stand for the material when its error is estimated


@dataclass(frozen=True, eq=False)
class Lesson:
    """One episode, or with episode 0 the routine checks of the calibration's domain.

    Once an episode has a domain, routine checks of samples that the domain scored are among its references.
    """

    episode: int
    spectra: Array  # a row per sample, in order of measurement; episode 0 needs none
    references: Labelled  # accepted values: a row per sample, in order of measurement
    vouched: tuple[str, ...] = ()  # ids whose values a person has confirmed, and are never suspects again


@dataclass(frozen=True, eq=False)
class Task:
    """Learning one property: from what was known before, and from reference values of the new material."""

    spectra: Array
    values: Array
    weights: Array  # replicates count once
    new_ids: tuple[str, ...]
    new_spectra: Array
    new_values: Array
    typical: Array  # spectra of the new material, which the equation is for
    preprocessing: Preprocessing  # that the calibration chose
    factors: int  # likewise
    drifting: bool
    routine: bool  # the new values are routine checks


@dataclass(frozen=True, eq=False)
class Setting:
    """Where a lesson stands in a model."""

    model: Model
    calibration: Labelled
    lesson: Lesson
    earlier: tuple[Lesson, ...]  # of older domains with equations of their own
    followed: tuple[Lesson, ...]  # of the domains that share the equations to be learnt, oldest first
    sharing: tuple[int, ...]  # the episodes of those domains, this lesson's among them
    nearest: Domain  # where the material belongs but for this lesson

    @property
    def drift(self) -> bool:
        return len(self.sharing) > 1 or self.lesson.episode == 0

    def task(self, name: str) -> Task:
        new = reduce(add, [lesson.references for lesson in self.followed]).having(name)
        old = self.calibration.having(name)
        known = reduce(add, [old, *(lesson.references for lesson in self.earlier), new[:-LATEST]])
        known, new = known.having(name), new[-LATEST:]
        weights = np.concatenate([replicate_weights(old.ids), np.ones(len(known) - len(old))])
        material = [self.lesson.spectra, new.spectra] if self.drift else [self.lesson.spectra]
        first = self.model.domains[0]
        envelope = first.envelopes[first.predictors[name].envelope]
        return Task(
            known.spectra,
            known.column(name),
            weights,
            new.ids,
            new.spectra,
            new.column(name),
            np.vstack([thinned(spectra, TYPICAL) for spectra in material if len(spectra)] or [old.spectra]),
            envelope.preprocessing,
            envelope.rotation.shape[1],
            self.drift,
            self.lesson.episode == 0,
        )


def locate(model: Model, calibration: Labelled, others: Sequence[Lesson], lesson: Lesson) -> Setting:
    episodes = [domain.episode for domain in model.domains]
    if lesson.episode in episodes:
        place = episodes.index(lesson.episode)
        sharing = _sharing(model, model.domains[place])
        nearest, _ = _nearest(replace(model, domains=model.domains[: max(place, 1)]), lesson.spectra)
    else:
        nearest, drifted = _nearest(model, lesson.spectra)
        sharing = [*(_sharing(model, nearest) if drifted else []), lesson.episode]
        episodes.append(lesson.episode)
    lessons = {each.episode: each for each in [*others, lesson]}
    earlier = tuple(lessons[n] for n in episodes[: episodes.index(sharing[0])] if n in lessons)
    followed = tuple(lessons[n] for n in sharing if n in lessons)
    return Setting(model, calibration, lesson, earlier, followed, tuple(sharing), nearest)


def thinned(rows: Array, most: int) -> Array:
    """Evenly spaced."""
    return rows.take(np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int), axis=0)


def _nearest(model: Model, spectra: Array) -> tuple[Domain, bool]:
    """The domain that most of these spectra fall to, and whether they have only drifted from it.

    Material whose values lie beyond the domain's is another grade, however near: the old one may come back.
    """
    if not len(spectra):
        return model.domains[0], False
    scores = model.score(spectra)
    domain = model.domains[np.bincount(scores.domain).argmax()]
    low, high = np.array([predictor.span for predictor in domain.predictors.values()]).T
    within = np.mean((low <= scores.value) & (scores.value <= high), axis=0) >= 0.5
    return domain, bool(np.median(scores.distance) < DRIFT and within.all())


def _sharing(model: Model, domain: Domain) -> list[int]:
    """The episodes of the domains that have an equation in common with this one, its own included."""

    def marks(domain: Domain) -> set[bytes]:
        return {p.equations[0].coefficients.tobytes() for p in domain.predictors.values() if p.referenced}

    return [other.episode for other in model.domains if other is domain or marks(other) & marks(domain)]
