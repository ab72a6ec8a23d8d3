"""Improved kernel PLS1 (Dayal and MacGregor 1997), with each step taken for many fits at once."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from monitor.spectrum import Array, Indices, Mask

# A factor's sum of squares is rounding error below this share of the spectra's...
EXHAUSTED = 1e-26
# ...and cannot be had from X'X or XX', which square the condition number, below this one.
FAINT = 1e-11

Product = Callable[[Array], tuple[Array, Array]]  # a row r per fit -> X'Xr and r'X'Xr, for that fit's X


@dataclass(frozen=True, eq=False)
class Fits:
    """The first dimension is the fit. Scores have unit length; a factor that the data lacks is zero."""

    centres: Array
    rotations: Array  # fits x factors x points
    loadings: Array  # the same
    samples: Array
    means: Array
    slopes: Array

    def predict(self, which: Indices | slice, x: Array) -> Array:
        """Fits x rows x counts of factors."""
        rotations = self.rotations[which]
        scores = x @ rotations.mT - np.matvec(rotations, self.centres[which])[:, None]
        predictions: Array = np.cumsum(scores * self.slopes[which, None], axis=2)
        return predictions + self.means[which, None, None]


def fit_all(x: Array, y: Array, factors: int, weights: Array) -> tuple[Array, Fits]:
    """One fit, and the origin of its coordinates."""
    origin, training = x.mean(axis=0), weights[None]
    floor = EXHAUSTED * float(np.vdot(x, x))
    x = x - origin
    return origin, _fit(x, y, factors, training, _direct(x, training), floor)


def fit_folds(
    x: Array, y: Array, factors: int, weights: Array, folds: Indices, left_out: Mask
) -> tuple[Fits, list[tuple[Indices, Array]]]:
    """A fit for each row of `left_out`, which has a column per fold; and each fold's rows and spectra.

    Fits and spectra are in coordinates of their own, which changes no prediction, Q or T².
    """
    order = np.argsort(folds, kind="stable")
    spans = [slice(*ends) for ends in pairwise([0, *np.bincount(folds).cumsum().tolist()])]
    x, y, weights = x[order], y[order], weights[order]
    training, origin = ~left_out[:, folds[order]] * weights, np.full(len(x), 1 / len(x)) @ x
    x -= origin
    squares = float(np.vdot(x, x))

    if shortcut := _shortcut(x, factors, training, weights, spans, left_out):
        fits = _fit(shortcut[0], y, factors, training, shortcut[1], FAINT * squares)
        if fits.slopes.all():
            return fits, [(order[span], shortcut[0][span]) for span in spans]
    floor = EXHAUSTED * float(squares + len(x) * origin @ origin)
    fits = _fit(x, y, factors, training, _direct(x, training), floor)
    return fits, [(order[span], x[span]) for span in spans]


def _fit(x: Array, y: Array, factors: int, training: Array, product: Product, floor: float) -> Fits:
    """`training` has a row of weights per fit."""
    count, samples = len(training), training.sum(axis=1)
    means = training @ y / samples
    sums = np.vstack([training / samples[:, None], training * (y - means[:, None])]) @ x
    centres, xy = sums[:count], sums[count:]
    rotations, loadings = np.empty((2, factors, count, x.shape[1]))
    slopes = np.empty((factors, count))
    possible = np.arange(factors)[:, None] < np.count_nonzero(training, axis=1) - 1
    explained = 1e-28 * np.vecdot(xy, xy)
    for a in range(factors):
        # For one property the weight vector w is the deflated X'y; r gives its scores from undeflated X.
        r = xy - np.vecmat(np.matvec(loadings[:a].swapaxes(0, 1), xy), rotations[:a].swapaxes(0, 1))
        p, tt = product(r)
        ww = np.vecdot(xy, xy)
        scale = np.where((tt > floor * ww) & (ww > explained) & possible[a], tt, np.inf)[:, None] ** -0.5
        np.multiply(r, scale, out=rotations[a])
        np.multiply(p, scale, out=loadings[a])
        np.vecdot(rotations[a], xy, out=slopes[a])
        xy -= slopes[a, :, None] * loadings[a]
    return Fits(centres, rotations.swapaxes(0, 1), loadings.swapaxes(0, 1), samples, means, slopes.T)


def _direct(x: Array, training: Array) -> Product:
    weights = np.ascontiguousarray(training.T)
    shares = weights / weights.sum(axis=0)

    def product(r: Array) -> tuple[Array, Array]:
        t = x @ r.T  # BLAS is faster with the large matrix first
        t -= np.einsum("ij,ij->j", t, shares)
        weighted = t * weights
        return (x.T @ weighted).T, np.einsum("ij,ij->j", weighted, t)

    return product


def _shortcut(
    x: Array, factors: int, training: Array, weights: Array, spans: list[slice], left_out: Mask
) -> tuple[Array, Product] | None:
    """Tall data is cheaper through X'X, and wide data through XX', unless there are few passes over it."""
    (rows, points), fits = x.shape, len(left_out)
    passes = 4 * factors * (fits + 6)  # the constants turn operations into time, as measured
    if (rows + fits * (12 * factors + 4 * len(spans))) * points < passes * rows:
        return x, _by_covariance(x, weights, spans, ~left_out)
    if (1.2 * points + 0.6 * rows + passes) * rows < passes * points:
        gram = x @ x.T
        gram[np.diag_indices(rows)] += 1e-15 * gram.trace()  # centring alone makes it singular
        try:
            rotated = np.asarray(np.linalg.cholesky(gram))
        except np.linalg.LinAlgError:
            return None
        return rotated, _direct(rotated, training)
    return None


def _by_covariance(x: Array, weights: Array, spans: list[slice], included: Mask) -> Product:
    """A fit's X'X is the sum of its folds'."""
    scaled = x if (weights == 1).all() else x * np.sqrt(weights)[:, None]
    squares = np.empty((len(spans), x.shape[1], x.shape[1]))
    for fold, span in enumerate(spans):
        np.matmul(scaled[span].T, scaled[span], out=squares[fold])
    samples = included @ np.array([weights[span].sum() for span in spans])
    offsets = included @ np.array([weights[span] @ x[span] for span in spans]) / np.sqrt(samples)[:, None]
    covariances = np.tensordot(included.astype(float), squares, 1)

    def product(r: Array) -> tuple[Array, Array]:
        p = np.matvec(covariances, r) - np.vecdot(offsets, r)[:, None] * offsets
        return p, np.vecdot(p, r)

    return product
