"""What a candidate must show before it is used. scipy is imported late, to keep it off the scoring path."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from monitor.chemometrics.updating.ensemble import Evidence, Fit
from monitor.chemometrics.updating.lesson import Task
from monitor.spectrum import Array, Indices

FALSE_ALARMS = 0.001  # the share of honest sets of values in which one is a suspect, if the members are right
HARMLESS = 0.65  # a gap's sigma is at least this share of the property's spread, over the root of their count
OWN_SCATTER = 6  # values from which their own scatter is believed, where it exceeds the calibration's


@dataclass(frozen=True)
class Gate:
    name: Literal["enough", "plausible", "not worse", "acceptable"]
    property: str
    passed: bool
    finding: str


@dataclass(frozen=True)
class Suspect:
    id: str
    property: str
    reason: str


def plausible(
    name: str, task: Task, evidence: Evidence, vouched: Collection[str]
) -> tuple[Gate, list[Suspect]]:
    """Do the values agree with each other? All may be far from the old model: that is new material."""
    from scipy.special import ndtri

    count, suspects = len(task.new_ids), []
    rows, limit = np.arange(count), -ndtri(FALSE_ALARMS / 2 / count)
    doubtable = np.array([sample not in vouched for sample in task.new_ids])
    while len(rows) > 1:
        gaps, sizes = _against_the_rest(evidence, rows)
        # A very precise calibration is often far less so on new material, which a few values cannot show.
        sizes = np.minimum(sizes, np.abs(gaps) * np.sqrt(count) / (HARMLESS * task.values.std()))
        if len(rows) >= OWN_SCATTER:
            sizes /= max(1.0, float(np.median(sizes)) / 0.6745)
        if not doubtable[rows[sizes.argmax()]]:
            rows = np.delete(rows, sizes.argmax())
            continue
        if sizes.max() <= limit:
            break
        # Of two that disagree, either may be the wrong one.
        worst = np.flatnonzero(doubtable[rows]) if len(rows) == 2 else sizes.argmax(keepdims=True)
        for row, gap in zip(rows[worst], gaps[worst], strict=True):
            value = task.new_values[row]
            reason = f"{name} is {value:g}, but its spectrum and the other values point to {value - gap:.4g}"
            suspects.append(Suspect(task.new_ids[row], name, reason))
        rows = np.delete(rows, worst)
    finding = f"The {count} reference values of {name} agree with each other, given their spectra."
    if suspects:
        ids = ", ".join(suspect.id for suspect in suspects)
        finding = f"The {count} reference values of {name} do not agree, given their spectra; check {ids}."
    return Gate("plausible", name, not suspects, finding), suspects


def _against_the_rest(evidence: Evidence, rows: Indices) -> tuple[Array, Array]:
    """How far each value is from what the rest predict, given any common offset: plainly, and in sigmas."""
    precision = np.linalg.inv(evidence.covariance[:, rows[:, None], rows])
    sums = precision.sum(axis=2)
    precision -= sums[:, :, None] * sums[:, None, :] / sums.sum(axis=1)[:, None, None]
    diagonal = np.diagonal(precision, axis1=1, axis2=2)
    gaps = np.matvec(precision, evidence.residuals[:, rows]) / diagonal
    # All members count alike: those that were best before the change are often the most surprised by it.
    return gaps.mean(axis=0), np.abs(np.mean(gaps * np.sqrt(diagonal / evidence.noise[:, None]), axis=0))


def not_worse(name: str, fit: Fit, before: Array, promised: float) -> Gate:
    """`before` are the old model's residuals. A few values may miss `promised` by chance."""
    from scipy.special import chdtri

    old, new = (float(np.sqrt(np.mean(residuals**2))) for residuals in (before, fit.held_out))
    limit = max(old, promised) * np.sqrt(chdtri(len(before), 0.05) / len(before))
    finding = (
        f"Each left out in turn, the reference values of {name} are missed by {new:.3g} (RMS); "
        f"the model before missed them by {old:.3g}, and up to {limit:.3g} passes."
    )
    return Gate("not worse", name, bool(new <= limit), finding)


def acceptable(name: str, fit: Fit, spread: float, max_error: float | None) -> Gate:
    """An error above the property's own spread is no better than quoting its mean."""
    limit, source = (
        (spread, "the spread of the calibration") if max_error is None else (max_error, "max_error")
    )
    passed = fit.error <= limit
    finding = (
        f"The expected error of {name} is {fit.error:.3g}, {'within' if passed else 'more than'} "
        f"the {limit:.3g} that {source} allows."
    )
    return Gate("acceptable", name, passed, finding)
