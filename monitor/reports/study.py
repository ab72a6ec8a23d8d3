"""The page of an updating study."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes

from monitor.chemometrics.study import (
    ADDED,
    CRITERIA,
    DEFAULT,
    NO_UPDATE,
    PUBLISHED,
    SELECTIONS,
    USUAL,
    WEIGHTS,
    Recipe,
    Study,
)
from monitor.reports import plots
from monitor.reports.page import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY, Plot, render

NAMES = {"aic": "AIC", "icomp": "ICOMP", "h-error": "H-error type", "kept": "As calibrated"}
METHODS = {NO_UPDATE: "No update", PUBLISHED: "Published update", DEFAULT: "Default update"}


def study_report(study: Study, facts: Sequence[tuple[str, str]]) -> str:
    split = study.trials[0].split
    sizes = (len(set(part.ids)) for part in (split.calibration, split.old, split.candidates, split.new))
    described = "{} old samples to calibrate and {} to test; {} new ones to choose from and {} to test"
    errors = np.array([[t.outcomes[recipe].new for t in study.trials] for recipe in (DEFAULT, PUBLISHED)])
    return render(
        "study.html",
        title=f"Updating study: {study.name}",
        facts=[
            *facts,
            ("Splits", f"{len(study.trials)} at random. The first has {described.format(*sizes)}."),
        ],
        study=study,
        usual=USUAL,
        methods=METHODS,
        ratio=study.mean(DEFAULT, "new") / study.mean(PUBLISHED, "new"),
        wins=int(np.sum(errors[0] < errors[1])),
        first=[_scores(study), *(_predicted(study, recipe) for recipe in METHODS)],
        added=[_against_samples(study, material) for material in ("new", "old")],
        weights=[_against_weight(study, material) for material in ("new", "old")],
        criteria=[(NAMES[name], study.errors(replace(PUBLISHED, factors=name))) for name in CRITERIA],
    )


def _scores(study: Study) -> Plot:
    trial = study.trials[0]
    plot = Plot(
        "Scores", "Principal components of the plain spectra, and the samples that each method chose."
    )
    with plot.axes("Component 1", "Component 2") as axes:
        for data, colour, label in (
            (trial.split.calibration, BLUE, "old"),
            (trial.split.candidates, RED, "new"),
        ):
            x, y = study.scores(data.spectra).T
            plots.dots(axes, x, y, colour, label)
        for recipe, marker, label in (PUBLISHED, "s", "Kennard-Stone"), (DEFAULT, "o", "default"):
            x, y = study.scores(trial.added[recipe].spectra).T
            axes.plot(x, y, marker, color="black", fillstyle="none", markersize=9, label=label)
    return plot


def _predicted(study: Study, recipe: Recipe) -> Plot:
    trial = study.trials[0]
    outcome, (old, new) = trial.outcomes[recipe], trial.predicted[recipe]
    plot = Plot(METHODS[recipe], f"RMSEP {outcome.new:.3g} on new material, and {outcome.old:.3g} on old.")
    with plot.axes(f"Measured {study.name}", f"Predicted {study.name}") as axes:
        plots.dots(axes, trial.split.old.column(study.name), old, BLUE, "old")
        plots.dots(axes, trial.split.new.column(study.name), new, RED, "new")
        plots.diagonal(axes)
    return plot


def _against_samples(study: Study, material: str) -> Plot:
    plot = Plot(f"{material.title()} material")
    with plot.axes("Added samples", "RMSEP") as axes:
        for recipe, colour, label in _curves():
            errors = [getattr(study.errors(replace(recipe, samples=count)), material) for count in ADDED]
            axes.plot(ADDED, errors, "o-", color=colour, label=label)
        _finish(axes, plot, study, material)
    return plot


def _curves() -> Iterator[tuple[Recipe, str, str]]:
    for way, colour in zip(SELECTIONS, (ORANGE, SKY, PINK), strict=True):
        yield replace(PUBLISHED, selection=way), colour, f"published, {way.title()}"
    yield DEFAULT, GREEN, "default"


def _against_weight(study: Study, material: str) -> Plot:
    plot = Plot(f"{material.title()} material")
    with plot.axes("Weight of each added sample", "RMSEP") as axes:
        errors = [getattr(study.errors(replace(PUBLISHED, weight=weight)), material) for weight in WEIGHTS]
        axes.semilogx(WEIGHTS, errors, "o-", color=ORANGE, label="published, Kennard-Stone")
        axes.axhline(
            getattr(study.errors(DEFAULT), material), color=GREEN, label="default, which has no weight"
        )
        axes.set_xticks(WEIGHTS, map(str, WEIGHTS))
        axes.minorticks_off()
        _finish(axes, plot, study, material)
    return plot


def _finish(axes: Axes, plot: Plot, study: Study, material: str) -> None:
    """The error without an update is drawn only where it would not flatten the curves."""
    before = getattr(study.errors(NO_UPDATE), material)
    if before <= 1.5 * axes.get_ylim()[1]:
        axes.axhline(before, color=GREY, linestyle="--", label="no update")
    axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
    plot.caption = f"Without an update: {before:.3g}."
