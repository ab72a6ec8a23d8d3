"""The default method: each member learns from the new reference values, and the surest count most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.chemometrics.domain import Equation
from monitor.chemometrics.updating import offset, optics
from monitor.chemometrics.updating.lesson import Task
from monitor.chemometrics.updating.members import Member, merged, train
from monitor.spectrum import Array

TRUST = 2.0  # the calibration's word on a member's error counts as this many new reference values
SURE = 8  # the expected error is as sure as one measured on the new values and this many more
LONG_RUN = 10  # values from which a bias is looked for, unless routine checks have pointed to one


@dataclass(frozen=True, eq=False)
class Fit:
    """A property's new equation, by whichever method."""

    equations: tuple[Equation, ...]
    error: float  # the RMSEP to expect
    held_out: Array  # each new reference value, less its prediction by a fit without it
    method: str


def predict(equations: Sequence[Equation], spectra: Array) -> Array:
    parts = [e.weight * (e.preprocessing(spectra) @ e.coefficients + e.intercept) for e in equations]
    return np.asarray(np.sum(parts, axis=0))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The new reference values as the members see them before learning. The first axis runs over members."""

    noise: Array
    residuals: Array
    covariance: Array  # of the residuals, in units of the noise
    bias: Array  # likewise, of today's bias with each residual and, last, with itself


def gather(task: Task) -> list[Member]:
    """A sudden change may be the instrument's. A second set of members assumes so; the values will tell."""
    calibrations = [task.spectra]
    if not task.drifting and task.spectra.shape[1] >= optics.FEWEST_POINTS:
        calibrations.append(optics.transferred(task.spectra, task.typical))
    return [m for x in calibrations for m in train(x, task.values, task.weights, task.preprocessing)]


def weigh(members: Sequence[Member], task: Task) -> Evidence:
    views = [member.view(task.new_spectra) for member in members]
    noise, count = np.array([member.noise for member in members]), len(task.new_values)
    residuals = task.new_values - np.array([predicted for predicted, _ in views])
    covariance = np.array([doubts @ doubts.T for _, doubts in views]) + np.eye(count)
    bias = np.zeros((count + 1, count + 1))
    if task.routine or count >= LONG_RUN:
        merit = shares(np.array([member.scatter(task.typical) for member in members]), 3)
        unit = merit @ noise
        expected = np.tensordot(merit * noise / unit, covariance, 1)
        bias = unit * offset.covariance(merit @ residuals / np.sqrt(unit), expected, task.routine)
    biases = bias / noise[:, None, None]
    return Evidence(noise, residuals, covariance + biases[:, :-1, :-1], biases[:, -1])


def learn(members: Sequence[Member], task: Task, evidence: Evidence) -> Fit:
    count = len(task.new_values)
    precision = np.linalg.inv(evidence.covariance)
    pulls = np.matvec(precision, evidence.residuals)
    learnt, variances = [], []
    for member, inverse, pull, now in zip(members, precision, pulls, evidence.bias, strict=True):
        (_, seen), (_, doubts) = member.view(task.new_spectra), member.view(task.typical)
        shared = doubts @ seen.T + now[:-1]
        learnt.append(member.moved(pull @ seen, now[:-1] @ pull))
        variances.append(
            np.mean(1 + now[-1] + np.vecdot(doubts, doubts) - np.vecdot(shared @ inverse, shared))
        )

    misfit = np.vecdot(evidence.residuals, pulls)
    errors = np.array(variances) * (TRUST * evidence.noise + misfit) / (TRUST + count)
    weights = shares(errors, 3)
    held_out = weights @ (pulls / np.diagonal(precision, axis1=1, axis2=2))
    # Flatter weights than the equation's: the members that look surest are in part the luckiest.
    error = float(np.sqrt(shares(errors, 2) @ errors))
    method = f"{len(members)} ridge regressions, each updated with the reference values, were averaged"
    return Fit(merged(learnt, weights, task.spectra.shape[1]), error, held_out, method)


def shares(errors: Array, power: int) -> Array:
    """Members' weights, from their squared errors."""
    weights = (errors.min() / errors) ** power
    return np.asarray(weights / weights.sum())
