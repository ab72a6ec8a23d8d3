"""One property's calibration: the rows that it uses, its equations, and how well they predict."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from monitor.chemometrics import outliers, search
from monitor.chemometrics.folds import Rows, rms
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.options import Options, describe
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.errors import NirwatchError
from monitor.spectrum import Array, Axis, Indices

FEWEST_SAMPLES = 10
PREDICTABLE = 0.9  # the largest expected error, as a share of the property's standard deviation


@dataclass(frozen=True)
class Dropped:
    row: int  # of the calibration's data
    id: str
    reason: str


@dataclass(frozen=True, eq=False)
class Fit:
    rows: Indices  # of the calibration's data, that were used
    samples: int  # among those rows
    dropped: tuple[Dropped, ...]
    choices: str  # in words
    members: tuple[search.Member, ...]
    rmsecv: float  # on the folds that made the choices, so it flatters
    expected_error: float  # this and the next three are from folds that had no say in them
    r2: float
    bias: float  # reference minus predicted
    predicted: Array  # for each of `rows`
    deviation: float  # the standard deviation of the reference values
    span: tuple[float, float]
    elimination: outliers.Elimination | None = None

    @property
    def preprocessing(self) -> Preprocessing:
        """Of the leading equation, which gives the property's Q and T²."""
        return self.members[0].preprocessing

    @property
    def factors(self) -> int:
        return self.members[0].factors

    @property
    def predictable(self) -> bool:
        return self.expected_error <= PREDICTABLE * self.deviation


def fit_property(
    name: str,
    data: Labelled,
    rows: Rows,
    unfit: dict[int, str],
    steps: list[Preprocessing],
    axis: Axis,
    options: Options,
    progress: Callable[[float], None],
) -> Fit:
    """`unfit` has the rows of the data that no property may use, with the reason."""
    protected = np.flatnonzero(np.isin(data.ids, options.keep))
    reasons = {row: reason for row, reason in unfit.items() if row in rows.numbers}
    rows = offered = _without(name, rows, reasons, options)
    found: dict[int, str] = {}
    if options.outliers != "keep":
        widest = [step for step in steps if (step.start, step.stop) == (steps[0].start, steps[0].stop)]
        found = outliers.faulty(rows, widest[::2], protected)
        rows = _without(name, offered, reasons | found, options)
    choice = search.search(rows, steps, options.factors, progress)
    elimination, least_error = None, 0.0
    if options.outliers == "published":
        # Dropping rows until the error is least lowers that error, but not the error on new samples.
        least_error, lead = float(rms(choice.honest_errors, rows.weights)), choice.members[0]
        found, elimination = outliers.eliminate(offered, lead.preprocessing, lead.factors, protected)
        rows = _without(name, offered, reasons | found, options)
        choice = search.search(rows, steps, options.factors, lambda _: None)

    weights, errors = rows.weights, choice.honest_errors
    rmsecv, error = float(rms(choice.errors, weights)), float(rms(errors, weights))
    spread = float(rms(rows.y - np.average(rows.y, weights=weights), weights))
    return Fit(
        rows=rows.numbers,
        samples=rows.samples,
        dropped=tuple(Dropped(row, data.ids[row], why) for row, why in sorted((reasons | found).items())),
        choices=_in_words(choice.members, axis),
        members=choice.members,
        rmsecv=rmsecv,
        expected_error=max(error, rmsecv, least_error, 1e-9 * spread),
        r2=1 - (error / spread) ** 2,
        bias=float(np.average(errors, weights=weights)),
        predicted=rows.y - errors,
        deviation=spread * (rows.samples / (rows.samples - 1)) ** 0.5,
        span=(float(rows.y.min()), float(rows.y.max())),
        elimination=elimination,
    )


def _without(name: str, rows: Rows, reasons: dict[int, str], options: Options) -> Rows:
    """What is left, if it is enough."""
    rows, dropped, factors = rows[~np.isin(rows.numbers, list(reasons))], len(reasons), options.factors
    left = f" once {dropped} {'row is' if dropped == 1 else 'rows are'} dropped" if dropped else ""
    if rows.samples < FEWEST_SAMPLES:
        raise NirwatchError(
            f"{name} has reference values for {rows.samples} different samples{left}, which is too few; "
            f"a calibration needs at least {FEWEST_SAMPLES}, and 50 or more are better."
        )
    if np.ptp(rows.y) <= 1e-12 * abs(rows.y[0]):
        raise NirwatchError(
            f"{name} is constant{left} (always {rows.y[0]:g}), so there is nothing to learn; "
            "add samples that span its range."
        )
    most = rows.samples * 9 // 10 - 2
    if factors and factors > most:
        raise NirwatchError(
            f"{factors} factors are too many for the {rows.samples} samples of {name}{left}; "
            f"use at most {most}."
        )
    return rows


def _in_words(members: tuple[search.Member, ...], axis: Axis) -> str:
    lead = members[0]
    words = f"{describe(lead.preprocessing, axis)}, {lead.factors} factor{'s' * (lead.factors > 1)}"
    others = len(members) - 1
    return f"{words}, averaged with {others} other equation{'s' * (others > 1)}" if others else words
