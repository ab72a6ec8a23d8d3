"""The published update (Capron, Walczak, de Noord and Massart): add the samples, and fit PLS again."""

from dataclasses import replace

import numpy as np

from monitor.chemometrics import pls
from monitor.chemometrics.domain import Equation
from monitor.chemometrics.updating.ensemble import Fit, predict
from monitor.chemometrics.updating.lesson import Task
from monitor.chemometrics.updating.options import Criterion, Options
from monitor.spectrum import Array

MORE_FACTORS = 5  # than the calibration's, at most, for a criterion to choose from
FOLDS = 5


def fit(task: Task, options: Options, yardstick: Fit) -> Fit:
    """The recipe has no error of its own. It gets the default method's, plus its distance from that one."""
    equation, factors = regression(task, options)
    folds, held_out = np.arange(len(task.new_values)) % FOLDS, task.new_values.copy()
    for out in folds == np.unique(folds)[:, None]:
        rest = replace(task, new_spectra=task.new_spectra[~out], new_values=task.new_values[~out])
        without, _ = regression(replace(rest, factors=factors), replace(options, factors="kept"))
        held_out[out] -= predict([without], task.new_spectra[out])
    apart = predict([equation], task.typical) - predict(yardstick.equations, task.typical)
    error = float(np.sqrt(yardstick.error**2 + np.mean(apart**2)))
    method = (
        f"the samples joined the calibration with weight {options.weight:g}, in PLS with {factors} factors"
    )
    return Fit((equation,), error, held_out, method)


def regression(task: Task, options: Options) -> tuple[Equation, int]:
    """The equation, and its number of factors."""
    step, factors = task.preprocessing, task.factors
    x, y = step(np.vstack([task.spectra, task.new_spectra])), np.append(task.values, task.new_values)
    weights = np.append(task.weights, np.full(len(task.new_values), options.weight))
    if options.factors != "kept":
        most = max(1, min(factors + MORE_FACTORS, len(y) - 3, x.shape[1]))
        factors = int(criterion(options.factors, x, y, weights, step(task.typical), most).argmin()) + 1
    return pls.fit(x, y, factors, weights).equation(step), factors


def criterion(name: Criterion, x: Array, y: Array, weights: Array, typical: Array, most: int) -> Array:
    """For 1 to `most` factors; the least wins. `typical` are spectra of the new material."""
    model, counts = pls.fit(x, y, most, weights), np.arange(1, most + 1)
    samples, squares = len(y), np.average((y[:, None] - model.predict(x)) ** 2, axis=0, weights=weights)
    misfit = samples * np.log(np.maximum(squares, np.finfo(float).tiny))
    if name == "aic":
        return np.asarray(misfit + 2 * (counts + 1))
    if name == "icomp":
        # Scores are orthogonal, so the slopes' covariance is diagonal, and inverse to each factor's variance.
        variances = 1 / np.maximum(np.vecdot(model.loadings, model.loadings), 1e-100)
        return np.asarray(misfit + counts * np.log(variances.cumsum() / counts) - np.log(variances).cumsum())
    leverage = model.distances(typical)[1].mean(axis=0) / (model.samples - 1)
    return np.asarray(squares * samples / (samples - counts - 1) * (1 + leverage))
