"""A model of the domain's own samples alone: the remedy where the response is not linear."""

import numpy as np

from monitor.chemometrics.domain import Equation
from monitor.chemometrics.updating import members
from monitor.chemometrics.updating.ensemble import Fit, predict, shares
from monitor.chemometrics.updating.lesson import Task
from monitor.spectrum import Mask

FEWEST = 20  # reference values
FOLDS = 5


def fit(task: Task) -> Fit | None:
    """None if the values are too few, or too alike to say how the property follows the spectrum."""
    x, y = task.new_spectra, task.new_values
    if len(y) < FEWEST or len(np.unique(y)) <= len(y) / FOLDS + 2:
        return None

    def equations(rows: Mask) -> tuple[Equation, ...]:
        fitted = members.train(x[rows], y[rows], np.ones(rows.sum()), task.preprocessing)
        weights = shares(np.array([member.scatter(task.typical) for member in fitted]), 2)
        return members.merged(fitted, weights, x.shape[1])

    folds, held_out = np.arange(len(y)) % FOLDS, np.empty(len(y))
    for fold in range(FOLDS):
        out = folds == fold
        held_out[out] = y[out] - predict(equations(~out), x[out])
    method = "a model of the domain's own samples was kept, because it cross-validated better"
    return Fit(equations(folds >= 0), float(np.sqrt(np.mean(held_out**2))), held_out, method)
