"""The questions of Capron, Walczak, de Noord and Massart, asked of labelled old and new material."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from monitor.chemometrics import calibration, components, updating
from monitor.chemometrics.domain import Equation
from monitor.chemometrics.folds import sample_numbers
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import BAD_SCAN, WARNING, Model
from monitor.chemometrics.updating import Lesson, Options, ensemble, published
from monitor.chemometrics.updating.lesson import Task, locate
from monitor.chemometrics.updating.options import Criterion, Method, Selection
from monitor.errors import NirwatchError
from monitor.spectrum import Array, Axis

ADDED = range(1, 9)
USUAL = Options.references  # added samples, wherever their number is not the question
WEIGHTS = (1, 2, 5, 10, 20, 50)
FEWEST_OLD, FEWEST_NEW = 20, 16
MOST_CANDIDATES = 500


@dataclass(frozen=True)
class Recipe:
    method: Method | Literal["none"]
    selection: Selection | None = None
    samples: int = 0
    weight: int | None = None
    factors: Criterion | None = None


NO_UPDATE = Recipe("none")
DEFAULT = Recipe("default", "informative", USUAL)
PUBLISHED = Recipe("published", "kennard-stone", USUAL, 1, "kept")
SELECTIONS: tuple[Selection, ...] = ("kennard-stone", "duplex", "mahalanobis")
CRITERIA: tuple[Criterion, ...] = get_args(Criterion)


@dataclass(frozen=True)
class Errors:
    """Of one equation on both materials, as in the paper."""

    old: float
    new: float
    factors: int | None = None


@dataclass(frozen=True)
class Outcome:
    """Of a whole model as a plant would have it, in which old material may keep its own equation."""

    old: float
    new: float
    expected: float
    flagged: float  # this and the next are shares of the new material
    covered: float
    passed: bool


@dataclass(frozen=True, eq=False)
class Split:
    """No test sample is in the calibration or among the candidates, as either material."""

    calibration: Labelled
    old: Labelled
    candidates: Labelled
    new: Labelled


@dataclass(frozen=True, eq=False)
class Trial:
    split: Split
    errors: dict[Recipe, Errors]
    outcomes: dict[Recipe, Outcome]  # of NO_UPDATE, PUBLISHED and DEFAULT
    predicted: dict[Recipe, tuple[Array, Array]]  # likewise, for the old and the new test samples
    added: dict[Recipe, Labelled]


@dataclass(frozen=True, eq=False)
class Study:
    name: str
    trials: list[Trial]

    def errors(self, recipe: Recipe) -> Errors:
        """Means over the splits, and the median number of factors."""
        found = [trial.errors[recipe] for trial in self.trials]
        old, new = np.mean([(errors.old, errors.new) for errors in found], axis=0).tolist()
        counts = sorted(errors.factors for errors in found if errors.factors)
        return Errors(old, new, counts[len(counts) // 2] if counts else None)

    def mean(self, recipe: Recipe, figure: str) -> float:
        """Of a field of the outcomes."""
        return float(np.mean([getattr(trial.outcomes[recipe], figure) for trial in self.trials]))

    def scores(self, spectra: Array) -> Array:
        """On the first two principal components of both materials."""
        split = self.trials[0].split
        basis = components.fit(np.vstack([split.calibration.spectra, split.candidates.spectra]), 2)
        return np.asarray(basis.scores(spectra) * np.linalg.norm(basis.loadings, axis=1))


def study(
    old: Labelled,
    new: Labelled,
    axis: Axis,
    name: str,
    splits: int,
    progress: Callable[[float], None] = lambda _: None,
) -> Study:
    """Each split is calibrated afresh. The same data always gives the same splits."""
    old, new = (Labelled(d.ids, d.spectra, {name: d.column(name)}).having(name) for d in (old, new))
    for which, data, fewest in ("old", old, FEWEST_OLD), ("new", new, FEWEST_NEW):
        if (count := len(set(data.ids))) < fewest:
            raise NirwatchError(
                f"The {which} material has {count} samples with a value for {name}, and a study needs "
                f"{fewest}; add samples."
            )
    trials = []
    for seed in range(splits):
        trials.append(_trial(random_split(old, new, np.random.default_rng(seed)), axis, name))
        progress((seed + 1) / splits)
    return Study(name, trials)


def random_split(old: Labelled, new: Labelled, rng: np.random.Generator) -> Split:
    """A quarter of the old samples and up to half of the new are for testing. One id is one sample."""
    old_ids, new_ids = (rng.permutation(sorted(set(data.ids))) for data in (old, new))
    both = new_ids[np.isin(new_ids, old_ids)]
    new_test = np.append(new_ids[~np.isin(new_ids, both)], both[: len(both) // 3])[: len(new_ids) // 2]
    # The old test samples are those same ones, and then such as could not be candidates anyway.
    old_test = old_ids[np.lexsort([np.isin(old_ids, new_ids), ~np.isin(old_ids, new_test)])]
    old_test = old_test[: max(len(old_ids) // 4, np.isin(old_ids, new_test).sum())]
    candidates = new[~np.isin(new.ids, np.append(new_test, old_test))]
    first_scans = np.unique(sample_numbers(candidates.ids), return_index=True)[1]
    tested = np.isin(old.ids, old_test)
    candidates = candidates[np.sort(rng.permutation(first_scans)[:MOST_CANDIDATES])]
    return Split(old[~tested], old[tested], candidates, new[np.isin(new.ids, new_test)])


def _trial(split: Split, axis: Axis, name: str) -> Trial:
    model, record = calibration.calibrate(split.calibration, axis, calibration.Options())
    parts = (
        part[model.score(part.spectra).level < BAD_SCAN] for part in (split.old, split.candidates, split.new)
    )
    split, known = Split(split.calibration, *parts), record.clean()
    pool = split.candidates
    if len(pool) < ADDED[-1] or not (len(split.old) and len(split.new)):
        raise NirwatchError(
            f"A split leaves {len(pool)} sound new samples to choose from and {len(split.new)} to test on, "
            "which is too few; add samples, and check that both files have the same kind of spectra."
        )

    def errors(equations: Sequence[Equation], factors: int | None = None) -> Errors:
        old, new = (
            _rms(d.column(name) - ensemble.predict(equations, d.spectra)) for d in (split.old, split.new)
        )
        return Errors(old, new, factors)

    unlabelled = Lesson(1, pool.spectra, pool[:0])
    orders = {
        way: updating.rank(
            model, known, [], unlabelled, pool.spectra, pool.spectra[:0], ADDED[-1], Options(selection=way)
        )
        for way in get_args(Selection)
    }

    def lesson(recipe: Recipe) -> Lesson:
        return replace(unlabelled, references=pool[np.sort(orders[recipe.selection][: recipe.samples])])

    setting = locate(model, known, [], unlabelled)

    def task(recipe: Recipe) -> Task:
        return replace(setting, followed=(lesson(recipe),)).task(name)

    found = {NO_UPDATE: errors(model.domains[0].predictors[name].equations, record.fits[name].factors)}
    members = ensemble.gather(task(DEFAULT))
    for count in ADDED:
        given = task(recipe := replace(DEFAULT, samples=count))
        found[recipe] = errors(ensemble.learn(members, given, ensemble.weigh(members, given)).equations)
    for recipe in _published_recipes():
        options = Options(weight=recipe.weight or 1, factors=recipe.factors or "kept")
        equation, factors = published.regression(task(recipe), options)
        found[recipe] = errors([equation], factors)

    trial = Trial(
        split, found, {}, {}, {recipe: lesson(recipe).references for recipe in (PUBLISHED, DEFAULT)}
    )
    _record(trial, NO_UPDATE, model, name, True)
    for recipe, options in (PUBLISHED, Options("published")), (DEFAULT, Options()):
        candidate = updating.build(model, known, [], lesson(recipe), options)
        _record(trial, recipe, candidate.model, name, candidate.passed)
    return trial


def _published_recipes() -> Iterator[Recipe]:
    yield from (replace(PUBLISHED, selection=way, samples=count) for way in SELECTIONS for count in ADDED)
    yield from (replace(PUBLISHED, weight=weight) for weight in WEIGHTS)
    yield from (replace(PUBLISHED, factors=criterion) for criterion in CRITERIA)


def _record(trial: Trial, recipe: Recipe, model: Model, name: str, passed: bool) -> None:
    old, new, truth = (
        model.score(trial.split.old.spectra),
        model.score(trial.split.new.spectra),
        trial.split.new.column(name),
    )
    trial.predicted[recipe] = old.value[:, 0], new.value[:, 0]
    trial.outcomes[recipe] = Outcome(
        _rms(trial.split.old.column(name) - old.value[:, 0]),
        _rms(truth - new.value[:, 0]),
        model.domains[-1].predictors[name].error,
        float(np.mean(new.level > WARNING)),
        float(np.mean((new.low[:, 0] <= truth) & (truth <= new.high[:, 0]))),
        passed,
    )


def _rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(errors**2)))
