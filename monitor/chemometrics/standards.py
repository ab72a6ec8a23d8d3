"""What a change in a sealed standard's spectrum would do to a product's results."""

import numpy as np

from monitor.chemometrics.model import Model
from monitor.spectrum import Array

# In expected errors for a value. For Q and T², in limits: a difference of two scans has the noise of both.
ALLOWED = 2.0


def shift(model: Model, typical: Array, change: Array) -> float:
    """Above 1 fails. A standard lies outside every domain, so its change is added to a typical spectrum."""
    domain, pair = model.domains[0], np.array([typical, typical + change])
    before, after = domain.predict(pair)
    shares = list(np.abs(after - before) / [predictor.error for predictor in domain.predictors.values()])
    for envelope in domain.envelopes:
        scores, residuals = (np.diff(part, axis=0).ravel() for part in envelope.project(pair))
        shares += [residuals @ residuals / envelope.q.flag, scores @ scores / envelope.t2.flag]
    return float(max(shares)) / ALLOWED
