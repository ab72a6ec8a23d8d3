"""Mean-centred, unscaled PLS1, for one fit or for all the folds of a cross-validation at once.

A row's weight counts it as that many samples.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from monitor.chemometrics import kernel
from monitor.chemometrics.domain import Envelope, Equation, Limits
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.spectrum import Array, Indices

FOLDS_AT_ONCE = 256  # bounds the memory of leaving out one row at a time


@dataclass(frozen=True, eq=False)
class Projection:
    """X = TP' + E about a centre. Scores have unit variance; a factor that the data cannot supply is zero."""

    centre: Array
    rotation: Array  # points x factors
    loadings: Array  # factors x points
    samples: float

    def scores(self, x: Array) -> Array:
        return (x - self.centre) @ self.rotation

    def residuals(self, x: Array) -> Array:
        return x - self.centre - self.scores(x) @ self.loadings

    def distances(self, x: Array) -> tuple[Array, Array]:
        """Q and T², with a column for each count of factors."""
        scores, residuals = self.scores(x), self.residuals(x)
        # Built up from the last residual, as subtracting from the first would cancel most digits.
        overlap = np.triu(self.loadings @ self.loadings.T)
        overlap += np.triu(overlap, 1)
        taken = scores * (2 * residuals @ self.loadings.T + scores @ overlap.T)
        steps = np.column_stack([np.vecdot(residuals, residuals), taken[:, :0:-1]])
        return np.maximum(steps.cumsum(axis=1)[:, ::-1], 0), (scores**2).cumsum(axis=1)

    def envelope(self, preprocessing: Preprocessing, q: Limits, t2: Limits) -> Envelope:
        rotation, loadings = np.ascontiguousarray(self.rotation), np.ascontiguousarray(self.loadings)
        return Envelope(preprocessing, self.centre, rotation, loadings, round(self.samples), q, t2)


@dataclass(frozen=True, eq=False)
class Pls(Projection):
    mean: float
    slopes: Array  # of the property on each score

    def predict(self, x: Array) -> Array:
        """A column for each count of factors."""
        return np.cumsum(self.scores(x) * self.slopes, axis=1) + self.mean

    def equation(self, preprocessing: Preprocessing, weight: float = 1.0) -> Equation:
        coefficients = self.rotation @ self.slopes
        return Equation(preprocessing, coefficients, float(self.mean - self.centre @ coefficients), weight)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Each row under the fold that left it out, with a column for each count of factors."""

    predictions: Array
    q: Array
    t2: Array


def fit(x: Array, y: Array, factors: int, weights: Array | None = None) -> Pls:
    origin, fits = kernel.fit_all(x, y, factors, _or_ones(weights, y))
    return _one(fits, 0, origin)


def cross_validate(x: Array, y: Array, factors: int, folds: Indices, weights: Array | None = None) -> Array:
    """Held-out predictions, with a column for each count of factors."""
    predictions = np.empty((len(y), factors))
    for fits, n, rows, part in _each_fold(x, y, factors, folds, weights):
        predictions[rows] = fits.predict(slice(n, n + 1), part)
    return predictions


def held_out(x: Array, y: Array, factors: int, folds: Indices, weights: Array | None = None) -> HeldOut:
    predictions, q, t2 = np.empty((3, len(y), factors))
    for fits, n, rows, part in _each_fold(x, y, factors, folds, weights):
        pls = _one(fits, n)
        predictions[rows] = pls.predict(part)
        q[rows], t2[rows] = pls.distances(part)
    return HeldOut(predictions, q, t2)


def nested(x: Array, y: Array, factors: int, folds: Indices, weights: Array) -> Array:
    """For each fold 0, 1, 2 ..., the cross-validation of the other folds: folds x rows x counts of factors.

    A fold's own rows have their ordinary held-out predictions. The fit without two folds serves them both.
    """
    count = folds.max() + 1
    first, second = np.triu_indices(count)
    which = np.empty((count, count), np.intp)
    which[first, second] = which[second, first] = np.arange(len(first))
    alone = np.eye(count, dtype=bool)
    fits, parts = kernel.fit_folds(x, y, factors, weights, folds, alone[first] | alone[second])
    predictions = np.empty((count, len(y), factors))
    for fold, (rows, part) in enumerate(parts):
        predictions[:, rows] = fits.predict(which[fold], part)
    return predictions


def _each_fold(
    x: Array, y: Array, factors: int, folds: Indices, weights: Array | None
) -> Iterator[tuple[kernel.Fits, int, Indices, Array]]:
    names, numbers = np.unique(folds, return_inverse=True)
    for batch in np.array_split(np.arange(len(names)), -(-len(names) // FOLDS_AT_ONCE)):
        left_out = batch[:, None] == np.arange(len(names))
        fits, parts = kernel.fit_folds(x, y, factors, _or_ones(weights, y), numbers, left_out)
        for n, fold in enumerate(batch.tolist()):
            rows, part = parts[fold]
            yield fits, n, rows, part


def _one(fits: kernel.Fits, n: int, origin: Array | float = 0.0) -> Pls:
    spread = np.sqrt(max(fits.samples[n] - 1, 1))
    projection = origin + fits.centres[n], fits.rotations[n].T * spread, fits.loadings[n] / spread
    return Pls(*projection, float(fits.samples[n]), float(fits.means[n]), fits.slopes[n] / spread)


def _or_ones(weights: Array | None, y: Array) -> Array:
    return np.ones(len(y)) if weights is None else weights.astype(float)
