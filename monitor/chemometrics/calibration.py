"""From labelled spectra to a model, and the record of how it was reached."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from monitor.chemometrics import pls, search
from monitor.chemometrics.domain import Domain, Predictor
from monitor.chemometrics.folds import deal, replicate_weights, rms
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.limits import held_out_limits
from monitor.chemometrics.model import Model
from monitor.chemometrics.options import Options, describe
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.chemometrics.scans import ScanTest
from monitor.errors import NirwatchError
from monitor.spectrum import Axis, Indices

__all__ = ["Calibration", "Dropped", "Fit", "Options", "calibrate"]


@dataclass(frozen=True)
class Dropped:
    row: int
    id: str
    reason: str


@dataclass(frozen=True, eq=False)
class Fit:
    """How one property was calibrated."""

    rows: Indices  # of the calibration's data, that were used
    samples: int  # among those rows
    dropped: tuple[Dropped, ...]
    choices: str  # in words
    preprocessing: Preprocessing
    factors: int
    rmsecv: float
    expected_error: float  # from folds that had no say in the choices
    r2: float
    bias: float
    span: tuple[float, float]
    predictable: bool


@dataclass(frozen=True, eq=False)
class Calibration:
    data: Labelled
    options: Options
    fits: dict[str, Fit]

    def clean(self) -> Labelled:
        """The rows that some property used. A value that was dropped is NaN."""
        used = {name: np.isin(np.arange(len(self.data)), fit.rows) for name, fit in self.fits.items()}
        values = {name: np.where(rows, self.data.values[name], np.nan) for name, rows in used.items()}
        return Labelled(self.data.ids, self.data.spectra, values)[np.any(list(used.values()), axis=0)]


def calibrate(
    data: Labelled, axis: Axis, options: Options, progress: Callable[[float], None] = lambda _: None
) -> tuple[Model, Calibration]:
    fits, projections, distances = {}, [], []
    for name, values in data.values.items():
        rows = np.flatnonzero(np.isfinite(values))
        part, y = data[rows], values[rows]
        weights, folds, samples = replicate_weights(part.ids), deal(part.ids, 10), len(set(part.ids))
        if samples < 10 or not np.ptp(y):
            raise NirwatchError(f"{name} needs at least 10 samples whose values differ; add samples.")
        counts = range(options.factors or 1, (options.factors or min(20, samples // 2)) + 1)
        choice = search.search(
            part.spectra, y, weights, folds, search.candidates(axis, options), counts, progress
        )
        step = choice.preprocessing.fitted(part.spectra)
        x = step(part.spectra)
        held = pls.held_out(x, y, choice.factors, folds, weights)
        errors, error = y - held.predictions[:, -1], float(rms(choice.errors, weights))
        rmsecv, span = float(rms(errors, weights)), (float(y.min()), float(y.max()))
        fits[name] = Fit(
            rows,
            samples,
            (),
            f"{describe(step, axis)}, {choice.factors} factors",
            step,
            choice.factors,
            rmsecv,
            error,
            float(1 - rmsecv**2 / y.var()),
            float(errors.mean()),
            span,
            bool(error <= 0.9 * y.std()),
        )
        projections.append(pls.fit(x, y, choice.factors, weights))
        both = np.full((2, len(data)), np.nan)
        both[:, rows] = held.q[:, -1], held.t2[:, -1]
        distances += list(both)
    limits, envelopes, predictors = held_out_limits(distances, options.levels), [], {}
    for n, ((name, fit), projection) in enumerate(zip(fits.items(), projections, strict=True)):
        envelopes.append(projection.envelope(fit.preprocessing, *limits[2 * n : 2 * n + 2]))
        equations = (projection.equation(fit.preprocessing),)
        predictors[name] = Predictor(equations, n, fit.expected_error, 2 * fit.expected_error, fit.span)
    model = Model(axis, ScanTest.fit(data.spectra), (Domain(tuple(envelopes), predictors),))
    return model, Calibration(data, options, fits)
