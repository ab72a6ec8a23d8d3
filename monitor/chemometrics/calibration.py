"""From labelled spectra to a model, and the record of how it was reached."""

from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from monitor.chemometrics.first_domain import first_domain
from monitor.chemometrics.fit import FEWEST_SAMPLES, Dropped, Fit, fit_property
from monitor.chemometrics.folds import Rows
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import Model
from monitor.chemometrics.options import Options
from monitor.chemometrics.scans import ScanTest
from monitor.chemometrics.search import candidates
from monitor.chemometrics.soundness import check_preprocessing, require, require_numbers
from monitor.errors import NirwatchError
from monitor.spectrum import Axis, Mask

__all__ = ["Calibration", "Dropped", "Fit", "Options", "calibrate"]

LARGEST = 1e30  # no measurement is this large, and past it sums of squares overflow


@dataclass(frozen=True, eq=False)
class Calibration:
    data: Labelled  # every row that was offered
    options: Options
    fits: dict[str, Fit]

    def clean(self) -> Labelled:
        """The rows that some property used. A value that was dropped is NaN."""
        used = {name: np.isin(np.arange(len(self.data)), fit.rows) for name, fit in self.fits.items()}
        values = {name: np.where(rows, self.data.values[name], np.nan) for name, rows in used.items()}
        return Labelled(self.data.ids, self.data.spectra, values)[np.any(list(used.values()), axis=0)]

    def check(self, model: Model) -> None:
        """Raises UnreadableError unless the parts fit together, and fit the model. For one from elsewhere."""
        count, points = len(self.data), len(model.axis.x)
        require(self.data.spectra.shape == (count, points), "its spectra do not match its ids and axis")
        require(list(self.fits) == list(self.data.values) == list(model.properties), "its properties differ")
        for name, fit in self.fits.items():
            rows, values = fit.rows, self.data.values[name]
            require(values.shape == (count,), "its reference values do not match its ids")
            require(rows.ndim == 1 and 1 < fit.samples <= rows.size <= count, "it used too few or many rows")
            numbers = [rows.min(), rows.max(), *(dropped.row for dropped in fit.dropped)]
            require(all(0 <= row < count for row in numbers), "it names a row that it lacks")
            for what in fit.predicted, values[rows]:
                require_numbers(what, rows.shape, "a column of values")
            require_numbers(self.data.spectra[rows], (len(rows), points), "the table of spectra")
            require(fit.members and fit.deviation > 0, "a property was not fitted")
            for member in fit.members:
                check_preprocessing(member.preprocessing, points)
                require_numbers(member.curve, (member.curve.size,), "a curve")
                require(1 <= member.factors <= member.curve.size, "a count of factors is impossible")
            if curve := fit.elimination:
                require(curve.dropped.ndim == 1 and curve.dropped.size, "a curve is empty")
                require_numbers(curve.rmsecv, curve.dropped.shape, "a curve")


def calibrate(
    data: Labelled, axis: Axis, options: Options, progress: Callable[[float], None] = lambda _: None
) -> tuple[Model, Calibration]:
    """Every property of the data is calibrated. `progress` is told the share of the work that is done."""
    numeric = np.abs(data.spectra).max(axis=1, initial=0) < LARGEST
    _require_usable(data, numeric, options)
    steps, scan_test = candidates(axis, options), ScanTest.fit(data.spectra[numeric])
    if not scan_test.contrast:
        raise NirwatchError("A fifth or more of the spectra are flat; remove those rows from the table.")
    unfit = _unfit(data, numeric, scan_test, options)
    table = Rows(np.arange(len(data)), _samples(data), data.spectra, np.zeros(len(data)))

    def report(share: float) -> None:
        progress(0.95 * (len(fits) + share) / len(data.values))

    fits: dict[str, Fit] = {}
    for name, values in data.values.items():
        rows = table.with_values(values)[~np.isnan(values)]
        fits[name] = fit_property(name, data, rows, unfit, steps, axis, options, report)
    domain = first_domain(table, data.values, fits, options)
    progress(1.0)
    return Model(axis, scan_test, (domain,)), Calibration(data, options, fits)


def _require_usable(data: Labelled, numeric: Mask, options: Options) -> None:
    if not data.values:
        raise NirwatchError("There is no property to calibrate; name at least one.")
    if unknown := sorted({*options.keep, *options.drop} - set(data.ids)):
        raise NirwatchError(f"No sample is called {unknown[0]!r}; keep and drop samples by the table's ids.")
    if numeric.sum() < FEWEST_SAMPLES:
        raise NirwatchError(
            f"There are {numeric.sum()} complete spectra, which is too few; "
            f"a calibration needs at least {FEWEST_SAMPLES} samples, and 50 or more are better."
        )
    for name, values in data.values.items():
        if (wild := np.flatnonzero(np.abs(values) >= LARGEST)).size:
            raise NirwatchError(
                f"{name} of sample {data.ids[wild[0]]} is {values[wild[0]]:g}; correct it or leave it empty."
            )


def _unfit(data: Labelled, numeric: Mask, scan_test: ScanTest, options: Options) -> dict[int, str]:
    """The rows that no property uses, with the reason."""
    reasons = {}
    for row, (name, fault) in enumerate(zip(data.ids, scan_test.faults(data.spectra), strict=True)):
        if name in options.drop:
            reasons[row] = "dropped by hand"
        elif not numeric[row] or (fault and options.outliers != "keep" and name not in options.keep):
            reasons[row] = f"a bad scan: {fault}"
    return reasons


def _samples(data: Labelled) -> tuple[str, ...]:
    """The ids, but a copy of a spectrum is the same sample: from another fold it would predict itself."""
    owners: dict[bytes, str] = {}
    same: dict[str, str] = {}
    for name, spectrum in zip(data.ids, data.spectra, strict=True):
        same.setdefault(name, owners.setdefault(sha256(spectrum.tobytes()).digest(), same.get(name, name)))
    return tuple(same[name] for name in data.ids)
