"""Does NIR still agree with the lab? An error is always reference minus predicted."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

import numpy as np

from monitor.chemometrics.folds import sample_numbers
from monitor.chemometrics.limits import fisher, student
from monitor.spectrum import Array, Indices

FEWEST_FOR_BIAS = 10
FEWEST_FOR_SEP = 20  # and for the slope

CLIP, ALLOWANCE, SIGNAL = 2.5, 1.0, 4.0  # of the CUSUM, in expected errors


@dataclass(frozen=True)
class Validation:
    """A figure that so few samples cannot give is None, and so is a test that they cannot decide."""

    n: int
    expected_error: float
    rmsep: float | None = None
    bias: float | None = None
    bias_limit: float | None = None
    sep: float | None = None
    sep_limit: float | None = None
    slope: float | None = None  # of reference on predicted
    intercept: float | None = None
    slope_t: float | None = None
    slope_t_limit: float | None = None

    @property
    def bias_ok(self) -> bool | None:
        return self._within(self.bias, self.bias_limit, FEWEST_FOR_BIAS)

    @property
    def sep_ok(self) -> bool | None:
        return self._within(self.sep, self.sep_limit, FEWEST_FOR_SEP)

    @property
    def slope_ok(self) -> bool | None:
        return self._within(self.slope_t, self.slope_t_limit, FEWEST_FOR_SEP)

    @property
    def passed(self) -> bool | None:
        return None if self.bias_ok is None else False not in (self.bias_ok, self.sep_ok, self.slope_ok)

    @property
    def verdict(self) -> str:
        if self.passed is None:
            far = self.rmsep and self.rmsep > 3 * self.expected_error
            return (
                f"Too few samples to judge: {self.n}, where the bias needs {FEWEST_FOR_BIAS} and the SEP "
                f"{FEWEST_FOR_SEP}." + (" Their error is over three times the expected one." if far else "")
            )
        findings = []
        if not self.bias_ok and self.bias:
            findings.append(
                f"it reads {abs(self.bias):.3g} too {'low' if self.bias > 0 else 'high'} on average"
            )
        if self.sep_ok is False:
            findings.append(
                f"it scatters more than expected (SEP {self.sep:.3g}, limit {self.sep_limit:.3g})"
            )
        if self.slope_ok is False:
            findings.append(f"the slope is {self.slope:.3f}, not 1")
        untested = f" The SEP and the slope need {FEWEST_FOR_SEP} samples." if self.sep_ok is None else ""
        if findings:
            return f"NIR disagrees with the lab: {'; '.join(findings)}.{untested}"
        return f"NIR shows no significant bias.{untested}" if untested else "NIR agrees with the lab."

    def _within(self, figure: float | None, limit: float | None, fewest: int) -> bool | None:
        return None if figure is None or limit is None or self.n < fewest else abs(figure) <= limit


@dataclass(frozen=True, eq=False)
class Comparison:
    """One property's rows, in order of measurement, and what `validate` made of them with these ids."""

    name: str
    ids: Sequence[str]
    reference: Array
    predicted: Array
    validation: Validation


def paired(reference: Array, predicted: Array, ids: Sequence[str]) -> tuple[list[str], Array, Array]:
    """Without the rows that lack either value. Rows with one id become their mean."""
    known = np.isfinite(reference) & np.isfinite(predicted)
    names = [name for name, wanted in zip(ids, known, strict=True) if wanted]
    samples = sample_numbers(names)
    means = (np.bincount(samples, values[known]) / np.bincount(samples) for values in (reference, predicted))
    return list(dict.fromkeys(names)), next(means), next(means)


def validate(
    reference: Array,
    predicted: Array,
    expected_error: float,
    freedom: float | None = None,
    ids: Sequence[str] | None = None,
) -> Validation:
    """`freedom` is the expected error's: samples - factors - 1. Without it that error counts as exact."""
    rows = [str(row) for row in range(len(reference))] if ids is None else ids
    _, reference, predicted = paired(reference, predicted, rows)
    errors, n = reference - predicted, len(reference)
    figures: dict[str, float] = {}
    if n >= 1:
        figures |= {"rmsep": np.sqrt(np.mean(errors**2)), "bias": errors.mean()}
    if n >= 2:
        sep = errors.std(ddof=1)
        ratio = fisher(0.95, n - 1, 1e9 if freedom is None else max(freedom, 1))
        figures |= {"sep": sep, "sep_limit": expected_error * ratio**0.5}
        figures["bias_limit"] = student(0.975, n - 1) * max(sep, 1e-9 * expected_error) / n**0.5
    if n >= 2 and np.ptp(predicted) > 0:
        spread = predicted - predicted.mean()
        slope = 1 + spread @ errors / (spread @ spread)
        figures |= {"slope": slope, "intercept": reference.mean() - slope * predicted.mean()}
        if n >= 3:
            residuals = errors - errors.mean() - (slope - 1) * spread
            scatter = max(np.sqrt(residuals @ residuals / (n - 2)), 1e-9 * expected_error)
            figures["slope_t"] = abs(slope - 1) * np.sqrt(spread @ spread) / scatter
            figures["slope_t_limit"] = student(0.975, n - 2)
    return Validation(n, expected_error, **{name: float(value) for name, value in figures.items()})


@dataclass(frozen=True, eq=False)
class Cusum:
    """After each check, in expected errors. A sum starts again from zero after it has signalled."""

    upper: Array  # grows while the lab reads higher than NIR
    lower: Array
    signals: Indices  # the checks at which either sum passed SIGNAL


def cusum(errors: Array, expected_error: Array | float) -> Cusum:
    """Errors are in order of measurement. They are clipped, so that no single typo can signal."""
    steps = np.clip(np.asarray(errors) / expected_error, -CLIP, CLIP)
    sums, upper, lower = np.zeros((2, len(steps))), 0.0, 0.0
    for check, step in enumerate(steps.tolist()):
        if max(upper, lower) > SIGNAL:
            upper = lower = 0.0
        if not isnan(step):
            upper, lower = max(0.0, upper + step - ALLOWANCE), max(0.0, lower - step - ALLOWANCE)
        sums[:, check] = upper, lower
    return Cusum(sums[0], sums[1], np.flatnonzero((sums > SIGNAL).any(axis=0)))
