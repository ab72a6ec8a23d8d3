"""The envelope of a new domain, from as few as ten of its spectra.

Ten spectra say where the material lies, but not all the ways in which it varies. The calibration lends those.
"""

import numpy as np

from monitor.chemometrics import components
from monitor.chemometrics.domain import Envelope
from monitor.chemometrics.limits import Levels, held_out_limits
from monitor.chemometrics.pls import Projection
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.chemometrics.updating.lesson import thinned
from monitor.errors import NirwatchError
from monitor.spectrum import Array

FEWEST = 3  # spectra
MOST = 200  # of the calibration's spectra, and of the episode's
FOLDS = 10
FACTORS = 8
STEP = Preprocessing("none", 1, 15)
BORROW = 20


def fit(calibration: Array, spectra: Array, levels: Levels) -> Envelope:
    _, first = np.unique(spectra, axis=0, return_index=True)
    if len(first) < FEWEST:
        raise NirwatchError(
            f"A domain needs the spectra of at least {FEWEST} samples, and this episode has {len(first)}; "
            "measure more of the material."
        )
    step = STEP if spectra.shape[1] >= 4 * STEP.width else Preprocessing()
    old, new = step(thinned(calibration, MOST)), step(thinned(spectra[np.sort(first)], MOST))
    factors = max(1, min(FACTORS, old.shape[1] // 3, len(old) // 3))

    # Folds are runs: neighbours in time are often near copies, which would vouch for each other.
    folds_old, folds_new = (np.arange(len(x)) * min(FOLDS, len(new)) // len(x) for x in (old, new))
    held_old, held_new = np.empty((2, len(old))), np.empty((2, len(new)))
    for fold in np.unique(folds_new):
        out_old, out_new = folds_old == fold, folds_new == fold
        projection = _pooled(old[~out_old], new[~out_new], factors)
        moved = old[out_old] - old[~out_old].mean(axis=0) + projection.centre
        held_old[:, out_old] = np.array(projection.distances(moved))[..., -1]
        held_new[:, out_new] = np.array(projection.distances(new[out_new]))[..., -1]
    middle_old, middle_new = (np.median(held, axis=1, keepdims=True) for held in (held_old, held_new))
    held_new = held_new * np.maximum(1, middle_old / middle_new)
    lent = thinned((held_old * np.maximum(1, middle_new / middle_old)).T, BORROW).T
    q, t2 = held_out_limits(list(np.hstack([held_new, lent])), levels)
    return _pooled(old, new, factors).envelope(step, q, t2)


def _pooled(old: Array, new: Array, factors: int) -> Projection:
    """Principal components of both sets, moved onto the new one's centre and weighing the same."""
    x = np.vstack([old - old.mean(axis=0) + new.mean(axis=0), new])
    weights = np.repeat([1 / len(old), 1 / len(new)], [len(old), len(new)]) * len(x) / 2
    return components.fit(x, factors, weights)
