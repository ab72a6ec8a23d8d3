"""What a change in a sealed standard's spectrum would do to a product's results."""

import numpy as np

from monitor.chemometrics.model import Model
from monitor.spectrum import Array

# In expected errors for a value. For Q and T², in limits: a difference of two scans has the noise of both.
ALLOWED = 2.0


def shift(model: Model, typical: Array, change: Array) -> float:
    """Above 1 fails. A standard lies outside every domain, so its change is added to a typical spectrum."""
    pair, shares = np.array([typical, typical + change]), list[float]()
    for domain in model.domains:
        moves = zip(np.abs(np.diff(domain.predict(pair), axis=0)[0]), domain.predictors.values(), strict=True)
        shares += [move / predictor.error for move, predictor in moves if predictor.referenced]
    for envelope in model.domains[0].envelopes:
        scores, residuals = (np.diff(part, axis=0).ravel() for part in envelope.project(pair))
        shares += [np.sum(residuals**2) / envelope.q.flag, np.sum(scores**2) / envelope.t2.flag]
    return float(max(shares)) / ALLOWED
