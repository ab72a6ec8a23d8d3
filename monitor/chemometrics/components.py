"""Principal components, for an envelope that serves no one property."""

import numpy as np

from monitor.chemometrics.kernel import FAINT
from monitor.chemometrics.pls import Projection
from monitor.spectrum import Array, Indices


def fit(x: Array, factors: int, weights: Array | None = None) -> Projection:
    weights = np.ones(len(x)) if weights is None else weights
    samples = float(weights.sum())
    centre = weights @ x / samples
    x = (x - centre) * np.sqrt(weights / (samples - 1))[:, None]
    wide = len(x) < x.shape[1]
    variances, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    found = min(factors, int((variances > FAINT * variances.sum()).sum()))
    spreads, vectors = np.sqrt(variances[::-1][:found]), vectors[:, ::-1][:, :found]
    rotation, loadings = np.zeros((x.shape[1], factors)), np.zeros((factors, x.shape[1]))
    loadings[:found] = vectors.T @ x if wide else (vectors * spreads).T
    rotation[:, :found] = loadings[:found].T / spreads**2
    return Projection(centre, rotation, loadings, samples)


def held_out(x: Array, factors: int, folds: Indices, weights: Array | None = None) -> tuple[Array, Array]:
    """Each row's Q and T² under the fold that left it out, with a column for each count of factors."""
    q, t2 = np.empty((2, len(x), factors))
    for fold in np.unique(folds):
        out = folds == fold
        q[out], t2[out] = fit(x[~out], factors, None if weights is None else weights[~out]).distances(x[out])
    return q, t2
