"""What a candidate must show before it is used. scipy is imported late, to keep it off the scoring path."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np

from monitor.chemometrics.updating.ensemble import Evidence, Fit
from monitor.chemometrics.updating.lesson import Task
from monitor.errors import listing
from monitor.spectrum import Array

FALSE_ALARMS = 0.001  # the share of honest sets of values in which one is a suspect, if the members are right
HARMLESS = 0.8  # a gap's sigma is at least this share of the property's spread, over the root of the count
OWN_SCATTER = 5  # values from which their own scatter is believed, where it exceeds the calibration's
MOST_HIDDEN = 5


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
    suspects = []
    for row, gap in _dissenters(evidence, float(task.values.std())):
        if task.new_ids[row] not in vouched:
            value = task.new_values[row]
            reason = f"{name} is {value:g}, but its spectrum and the other values point to {value - gap:.4g}"
            suspects.append(Suspect(task.new_ids[row], name, reason))
    subject = f"The {len(task.new_ids)} reference values of {name}"
    finding = f"{subject} agree with each other, given their spectra."
    if suspects:
        finding = f"{subject} do not agree, given their spectra; check {listing(s.id for s in suspects)}."
    return Gate("plausible", name, not suspects, finding), suspects


def _dissenters(evidence: Evidence, spread: float) -> list[tuple[int, float]]:
    """Rows, and how far each is from what the rest predict, whatever their common offset.

    The worst is set aside several times over, as in Rosner's test, because one wrong value hides another.
    All members count alike: those that were best before the change are often the most surprised by it.
    """
    from scipy.special import ndtri

    count, noise = evidence.residuals.shape[1], evidence.noise[:, None]
    limit, rest = -ndtri(FALSE_ALARMS / 2 / count), list(range(count))
    precision = _ignoring(np.linalg.inv(evidence.covariance).astype(float), np.ones(count))
    aside, wrong = list[tuple[int, float]](), 0
    while len(rest) > 1 and len(aside) - wrong < np.clip(count // 3, 1, MOST_HIDDEN):
        sureness = np.diagonal(precision, axis1=1, axis2=2)[:, rest]
        gaps = np.matvec(precision, evidence.residuals)[:, rest] / sureness
        sizes, gaps = np.abs(np.mean(gaps * np.sqrt(sureness / noise), axis=0)), gaps.mean(axis=0)
        worst = int(sizes.argmax())
        # Of two that disagree, either may be the wrong one.
        aside += [(rest[n], float(gaps[n])) for n in ([0, 1] if len(rest) == 2 else [worst])]
        precision = _ignoring(precision, np.eye(count)[rest.pop(worst)])
        scatter = 1.0
        if len(rest) >= OWN_SCATTER:
            misfit = np.vecdot(evidence.residuals, np.matvec(precision, evidence.residuals) / noise)
            scatter = max(1.0, np.sqrt(np.abs(misfit) / (len(rest) - 1)).mean())
        # A very precise calibration is often far less so on new material, which a few values cannot show.
        if sizes[worst] > limit * scatter and abs(gaps[worst]) > limit * HARMLESS * spread / np.sqrt(count):
            wrong = len(aside)
    return aside[:wrong]


def _ignoring(precision: Array, pattern: Array) -> Array:
    """The precision of residuals to which any multiple of this pattern may have been added."""
    pull = precision @ pattern
    return np.asarray(precision - pull[:, :, None] * pull[:, None, :] / (pull @ pattern)[:, None, None])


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
