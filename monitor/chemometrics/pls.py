"""Mean-centred, unscaled PLS1, for one fit or for all the folds of a cross-validation at once.

A row's weight counts it as that many samples.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from monitor.chemometrics.domain import Envelope, Equation, Limits
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.spectrum import Array, Indices, Mask

# A factor's sum of squares is rounding error below this share of the spectra's...
EXHAUSTED = 1e-26
# ...and cannot be had from X'X or XX', which square the condition number, below this one.
FAINT = 1e-11

Product = Callable[[Array], tuple[Array, Array]]  # a row r per fold -> X'Xr and r'X'Xr of its training rows


@dataclass(frozen=True, eq=False)
class Projection:
    """X = TP' + E about a centre. Scores have unit variance; a factor that the data cannot supply is zero."""

    centre: Array
    rotation: Array  # points x factors
    loadings: Array  # factors x points
    samples: float

    def scores(self, x: Array) -> Array:
        return (x - self.centre) @ self.rotation

    def distances(self, x: Array) -> tuple[Array, Array]:
        """Q and T², with a column for each count of factors."""
        scores = self.scores(x)
        residuals = x - self.centre - scores @ self.loadings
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
    training = np.ones((1, len(y))) if weights is None else weights[None].astype(float)
    centre = training[0] @ x / training.sum()
    x = x - centre
    (pls,) = _fit(x, y, factors, training, _direct(x, training), EXHAUSTED * _size(x, centre))
    return Pls(centre + pls.centre, pls.rotation, pls.loadings, pls.samples, pls.mean, pls.slopes)


def cross_validate(x: Array, y: Array, factors: int, folds: Indices, weights: Array | None = None) -> Array:
    """Held-out predictions, with a column for each count of factors."""
    predictions = np.empty((len(y), factors))
    for rows, pls, part in leave_out(x, y, factors, folds == np.unique(folds)[:, None], weights):
        predictions[rows] = pls.predict(part)
    return predictions


def held_out(x: Array, y: Array, factors: int, folds: Indices, weights: Array | None = None) -> HeldOut:
    predictions, q, t2 = np.empty((3, len(y), factors))
    for rows, pls, part in leave_out(x, y, factors, folds == np.unique(folds)[:, None], weights):
        predictions[rows] = pls.predict(part)
        q[rows], t2[rows] = pls.distances(part)
    return HeldOut(predictions, q, t2)


def leave_out(
    x: Array, y: Array, factors: int, left_out: Mask, weights: Array | None = None
) -> Iterator[tuple[Mask, Pls, Array]]:
    """For each row of `left_out`: that mask, the fit without those rows, and their spectra.

    The fit and the spectra may be in rotated coordinates, which changes no prediction, Q or T².
    """
    weights = np.ones(len(y)) if weights is None else weights
    training, centre = ~left_out * weights.astype(float), x.mean(axis=0)
    x = x - centre
    fits, size = [], _size(x, centre)
    if shortcut := _shortcut(x, factors, left_out, weights):
        rotated, product = shortcut
        fits = _fit(rotated, y, factors, training, product, FAINT * float(np.vdot(x, x)))
    if fits and all(pls.slopes[-1] for pls in fits):
        x = rotated
    else:
        fits = _fit(x, y, factors, training, _direct(x, training), EXHAUSTED * size)
    return ((rows, pls, x[rows]) for rows, pls in zip(left_out, fits, strict=True))


def _size(centred: Array, centre: Array) -> float:
    return float(np.vdot(centred, centred) + len(centred) * centre @ centre)


def _fit(x: Array, y: Array, factors: int, training: Array, product: Product, floor: float) -> list[Pls]:
    """Improved kernel PLS (Dayal and MacGregor 1997), with each step taken for all rows of `training`."""
    samples = training.sum(axis=1)
    means = training @ y / samples
    sums = np.vstack([training / samples[:, None], training * (y - means[:, None])]) @ x
    centres, xy = sums[: len(training)], sums[len(training) :]
    rotations, loadings = np.zeros((2, len(training), factors, x.shape[1]))
    slopes = np.zeros((len(training), factors))
    rank, fitted = np.count_nonzero(training, axis=1) - 1, 1e-28 * np.vecdot(xy, xy)
    for a in range(factors):
        # For one property the weight vector w is the deflated X'y; r gives its scores from undeflated X.
        r = xy - np.vecmat(np.matvec(loadings[:, :a], xy), rotations[:, :a])
        p, tt = product(r)
        ww = np.vecdot(xy, xy)
        scale = np.where((tt > floor * ww) & (ww > fitted) & (a < rank), tt, np.inf)[:, None] ** -0.5
        rotations[:, a] = r = r * scale
        loadings[:, a] = p = p * scale
        slopes[:, a] = q = np.vecdot(r, xy)
        xy -= q[:, None] * p
    spread = np.sqrt(samples - 1)[:, None]
    rotations *= spread[:, None]
    loadings /= spread[:, None]
    parts = centres, rotations.mT, loadings, samples.tolist(), means.tolist(), slopes / spread
    return [Pls(*fold) for fold in zip(*parts, strict=True)]


def _direct(x: Array, training: Array) -> Product:
    shares = training / training.sum(axis=1, keepdims=True)

    def product(r: Array) -> tuple[Array, Array]:
        t = r @ x.T
        t -= np.vecdot(t, shares)[:, None]
        weighted = t * training
        return weighted @ x, np.vecdot(weighted, t)

    return product


def _shortcut(x: Array, factors: int, left_out: Mask, weights: Array) -> tuple[Array, Product] | None:
    """Tall data is cheaper through X'X, and wide data through XX', unless there are few passes over it."""
    (rows, points), folds = x.shape, len(left_out)
    direct = 4 * factors * (folds + 8) * rows * points  # operations; reading X costs as much as 8 folds
    if (rows + 30 * factors * folds) * points**2 < direct and (left_out.sum(axis=0) == 1).all():
        return x, _by_covariance(x, left_out, weights)
    if (points + 2 * rows + 4 * factors * (folds + 8)) * rows**2 < direct:
        gram = x @ x.T
        gram[np.diag_indices(rows)] += 1e-15 * gram.trace() + np.finfo(float).tiny
        try:
            rotated = np.asarray(np.linalg.cholesky(gram))
        except np.linalg.LinAlgError:
            return None
        return rotated, _direct(rotated, ~left_out * weights.astype(float))
    return None


def _by_covariance(x: Array, left_out: Mask, weights: Array) -> Product:
    """Each fold's X'X is the whole one less its own rows' (Engstrøm and Jensen's fast cross-validation)."""
    squares = np.empty((len(left_out), x.shape[1], x.shape[1]))
    sums, roots = np.empty(squares.shape[:2]), np.sqrt(weights)
    for fold, rows in enumerate(left_out):
        part = x[rows]
        part *= roots[rows, None]
        np.matmul(part.T, part, out=squares[fold])
        sums[fold] = roots[rows] @ part
    np.subtract(squares.sum(axis=0), squares, out=squares)
    offsets = (sums.sum(axis=0) - sums) / np.sqrt(~left_out @ weights)[:, None]

    def product(r: Array) -> tuple[Array, Array]:
        p = np.matvec(squares, r) - np.vecdot(offsets, r)[:, None] * offsets
        return p, np.vecdot(p, r)

    return product
