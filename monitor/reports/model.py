"""One page on a model version: where it came from, how good it is, and what it has learnt since."""

from dataclasses import dataclass

import numpy as np

from monitor.chemometrics.domain import Domain
from monitor.chemometrics.options import describe
from monitor.chemometrics.updating.lesson import Lesson
from monitor.chemometrics.version import Version
from monitor.reports import plots
from monitor.reports.calibration_plots import CalibrationPlots
from monitor.reports.page import BLUE, GREEN, GREY, RED, Plot, render
from monitor.spectrum import Array

MOST_ROWS = 200  # of reference values, in a table


@dataclass(frozen=True)
class _Learnt:
    """A domain that an update made or refitted."""

    domain: Domain
    lesson: Lesson
    references: list[tuple[str, str, float, float]]  # sample, property, reference value, this version's value
    plots: list[Plot]


def model_report(version: Version, facts: list[tuple[str, str]]) -> str:
    """`facts` are rows of label and text for the head of the page."""
    model, calibration = version.model, version.calibration
    centre = np.median(calibration.clean().spectra, axis=0)
    drawn = {name: CalibrationPlots(version, name).all() for name in calibration.fits}
    lessons = {lesson.episode: lesson for lesson in version.lessons}
    for domain in model.domains:
        if domain.episode == 0:
            for name in drawn:
                drawn[name].append(_regression_vector(version, domain, name, centre))
    return render(
        "model.html",
        title=f"Model report: {', '.join(model.properties)}",
        facts=facts,
        model=model,
        calibration=calibration,
        spectra=_spectra(version),
        drawn=drawn,
        learnt=[
            _learnt(version, d, lessons[d.episode], centre) for d in model.domains if d.episode in lessons
        ],
        describe=describe,
        most_rows=MOST_ROWS,
    )


def _spectra(version: Version) -> Plot:
    axis, data, fits = version.model.axis, version.calibration.data, version.calibration.fits.values()
    dropped = data.spectra[sorted({each.row for fit in fits for each in fit.dropped})]
    used = version.calibration.clean().spectra
    some = " An even selection is drawn." if len(used) >= plots.MOST_SPECTRA else ""
    plot = Plot("Calibration spectra", f"As measured, before any preprocessing.{some}", wide=True)
    with plot.axes(plots.axis_label(axis), axis.signal.capitalize()) as axes:
        plots.spectra(axes, axis, used, BLUE, f"used ({len(used)})")
        axes.set_ylim(axes.get_ylim())  # a wild spectrum must not flatten the others
        plots.spectra(axes, axis, dropped, RED, f"dropped for a property ({len(dropped)})", alpha=0.9)
    return plot


def _learnt(version: Version, domain: Domain, lesson: Lesson, centre: Array) -> _Learnt:
    axis, known, drawn = version.model.axis, lesson.references[-MOST_ROWS:], []
    predicted = domain.predict(known.spectra).T if len(known) else np.empty((len(domain.predictors), 0))
    references = [
        (sample, name, float(reference), float(value))
        for name, values in zip(domain.predictors, predicted, strict=True)
        for sample, reference, value in zip(known.ids, known.column(name), values, strict=True)
        if np.isfinite(reference)
    ]
    if len(lesson.spectra):
        caption = "Each spectrum less the calibration's median, which shows where the material differs."
        drawn.append(Plot("The new material", caption, wide=True))
        with drawn[0].axes(plots.axis_label(axis), f"Difference in {axis.signal}") as axes:
            plots.spectra(axes, axis, version.calibration.clean().spectra - centre, GREY, "calibration", 0.15)
            plots.spectra(axes, axis, lesson.spectra - centre, GREEN, "episode")
            plots.spectra(axes, axis, known.spectra - centre, RED, "with reference values", 0.8)
        names = [name for name, predictor in domain.predictors.items() if predictor.referenced]
        drawn += [_regression_vector(version, domain, name, lesson.spectra.mean(axis=0)) for name in names]
    return _Learnt(domain, lesson, references, drawn)


def _regression_vector(version: Version, domain: Domain, name: str, centre: Array) -> Plot:
    axis = version.model.axis
    caption = (
        f"How the predicted {name} of a typical spectrum responds to each point, through the preprocessing "
        "and all the equations together."
    )
    plot = Plot(f"Regression vector of {name}", caption, wide=True)
    with plot.axes(plots.axis_label(axis), f"Change per unit of {axis.signal}") as axes:
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.plot(axis.x, sensitivity(domain, centre)[:, list(domain.predictors).index(name)], linewidth=1)
        axes.margins(x=0)
    return plot


def sensitivity(domain: Domain, spectrum: Array) -> Array:
    """The gradient of the predictions: points x properties. For plain PLS it is the coefficients."""
    points, step = len(spectrum), 1e-4 * (np.ptp(spectrum) or 1.0)
    nudges = (step * np.eye(min(256, points - start), points, start) for start in range(0, points, 256))
    return np.vstack(
        [(domain.predict(spectrum + n) - domain.predict(spectrum - n)) / (2 * step) for n in nudges]
    )
