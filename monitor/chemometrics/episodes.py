"""Which flagged spectra belong together: those that left the model in the same direction."""

import numpy as np

from monitor.chemometrics.domain import Domain
from monitor.chemometrics.model import Model
from monitor.spectrum import Array, Indices

STRAY = -1
ALIKE = 0.5  # the least cosine between the directions of one change


def window(size: int) -> int:
    """The run of samples in which `size` alike flags open an episode. Without it, chance flags add up."""
    return 5 * size


def directions(model: Model, spectra: Array) -> Array:
    """A unit row per spectrum. Rows from one model compare with each other; those from two do not.

    A row is as long as all the model's envelopes together, so pass a backlog a few thousand at a time.
    """
    departures = [_departure(domain, spectra) for domain in model.domains]
    lengths = np.maximum([np.linalg.norm(part, axis=1) for part in departures], 1e-100)
    reach = lengths / np.sqrt([[len(domain.envelopes)] for domain in model.domains])
    # The nearest domain speaks for a spectrum: seen from afar, all that is near another domain looks alike.
    # It does so by degrees, or a change that lies between two domains would split in two.
    shares = (reach.min(axis=0) / reach) ** 4
    shares /= np.linalg.norm(shares, axis=0) * lengths
    return np.hstack([part * share[:, None] for part, share in zip(departures, shares, strict=True)])


def _departure(domain: Domain, spectra: Array) -> Array:
    """Scores and residuals in units of their limits, and the side on which each value is out of range."""
    parts = []
    for envelope in domain.envelopes:
        scores, residuals = envelope.project(spectra)
        parts += [scores / np.sqrt(envelope.t2.flag), residuals / np.sqrt(envelope.q.flag)]
    bounds, values = domain.bounds, domain.predict(spectra)
    side = np.sign(values - np.clip(values, bounds.lowest, bounds.highest))
    return np.hstack([*parts, side * bounds.referenced])


def assign(directions: Array, positions: Indices, known: Array, size: int) -> Indices:
    """The episode of each flagged spectrum: STRAY, a row of `known`, or len(known) + k for the k-th new one.

    `directions` are in order of measurement, and `positions` are their places among all samples, flagged or
    not. A row of `known` is the plain mean of the directions of an episode's spectra; do not normalise it.
    It is short once the model has learnt the episode, which then attracts nothing. To go on from an earlier
    call, pass the strays of its last `window(size)` samples again, ahead of the new spectra.
    """
    episodes, closest = np.full(len(directions), STRAY), np.full(len(directions), ALIKE)

    def attract(mean: Array, episode: int, start: int) -> None:
        if (length := np.linalg.norm(mean)) >= ALIKE:
            cosines = directions[start:] @ mean / length
            nearer = start + np.flatnonzero(cosines >= closest[start:])
            episodes[nearer], closest[nearer] = episode, cosines[nearer - start]

    for episode, mean in enumerate(known):
        attract(mean, episode, 0)
    count, strays = len(known), np.zeros(0, np.intp)
    for row in np.flatnonzero(episodes == STRAY).tolist():
        if episodes[row] != STRAY:
            continue
        strays = np.append(strays[positions[strays] > positions[row] - window(size)], row)
        if len(strays) < size:
            continue
        recent = directions[strays]
        alike = recent @ recent.T >= ALIKE
        group = alike[alike.sum(axis=1).argmax()]
        if group.sum() >= size:
            mean = recent[group].mean(axis=0)
            group |= recent @ mean >= ALIKE * np.linalg.norm(mean)
            episodes[strays[group]], strays = count, strays[~group]
            attract(mean, count, row + 1)
            count += 1
    return episodes
