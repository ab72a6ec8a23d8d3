"""The envelope of a new domain, from as few as ten of its spectra.

Ten spectra say where the material lies, but not all the ways in which it varies. The calibration lends those.
"""

from dataclasses import replace

import numpy as np

from monitor.chemometrics import components
from monitor.chemometrics.domain import Envelope, Limits
from monitor.chemometrics.limits import Levels, held_out_limits
from monitor.chemometrics.pls import Projection
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.chemometrics.updating.lesson import thinned
from monitor.errors import NirwatchError
from monitor.spectrum import Array

FEWEST = 3  # spectra
MOST = 200  # of the calibration's spectra, and of the episode's
FOLDS = 10
FACTORS = 15
STEP = Preprocessing(derivative=1, width=15)  # without SNV, which would hide a change of path length
LENT = 20  # the calibration's held-out distances count as this many of the episode's, for the limits' width
BORDER = 0.7  # of the way from new material to old, where a domain that would reach the old is stopped
NARROWEST = 4.0  # standard deviations of the new material, which that border must leave inside
NOISY = 10.0  # times the median noise along the axis
FOREIGN = 2.0  # limits from the rest of its episode: a spectrum that is something else, and is left out


def fit(calibration: Array, spectra: Array, levels: Levels) -> tuple[Envelope, ...]:
    """One for the whole axis and, if noisy ends would drown a foreign band there, one without them.

    `spectra` are the episode's, in order of measurement.
    """
    distinct = sorted({row.tobytes(): n for n, row in enumerate(spectra)}.values())
    if len(distinct) < FEWEST:
        raise NirwatchError(
            f"A domain needs the spectra of at least {FEWEST} samples, and this episode has {len(distinct)}; "
            "measure more of the material."
        )
    old, new, steps = thinned(calibration, MOST), thinned(spectra[distinct], MOST), [Preprocessing()]
    if spectra.shape[1] >= 4 * STEP.width:
        steps = [STEP, *_without_noisy_ends(new)]
    warning, flag = (level ** (1 / len(steps)) for level in levels)
    return tuple(_envelope(step, step(old), step(new), (warning, flag)) for step in steps)


def _without_noisy_ends(spectra: Array) -> list[Preprocessing]:
    noise = np.diff(spectra, 2).std(axis=0)
    noisy, points = np.flatnonzero(noise > NOISY * np.median(noise)), spectra.shape[1]
    start = int(noisy[noisy < points // 5].max(initial=-2)) + 2
    stop = int(noisy[noisy > points - points // 5].min(initial=points))
    return [replace(STEP, start=start, stop=stop)] if stop - start < points else []


def _envelope(step: Preprocessing, old: Array, new: Array, levels: Levels) -> Envelope:
    factors = max(1, min(FACTORS, old.shape[1] // 3, (len(old) + len(new)) // 4))
    q, t2, reach = _limits(old, new, factors, levels)
    if FEWEST <= np.sum(reach <= FOREIGN) < len(new):
        new = new[reach <= FOREIGN]
        q, t2, _ = _limits(old, new, factors, levels)
    return _pooled(old, new, factors).envelope(step, q, t2)


def apart(envelope: Envelope, old: Array) -> Envelope:
    """Narrowed on the line from the old material, if it would otherwise take that from its own equation.

    Lent variation can reach all the way back. One more score, which T² counts and Q does not, stops it.
    """
    scores, residuals = envelope.project(thinned(old, MOST))
    taken = (np.vecdot(residuals, residuals) <= envelope.q.flag) & (
        np.vecdot(scores, scores) <= envelope.t2.flag
    )
    if not taken.any() or np.linalg.norm(way := scores.mean(axis=0)) <= NARROWEST:
        return envelope
    stretch = np.sqrt(envelope.t2.flag) / max(NARROWEST, BORDER * np.linalg.norm(way))
    rotation = np.column_stack([envelope.rotation, envelope.rotation @ way / np.linalg.norm(way) * stretch])
    return replace(envelope, rotation=rotation, loadings=np.vstack([envelope.loadings, 0 * envelope.centre]))


def _limits(old: Array, new: Array, factors: int, levels: Levels) -> tuple[Limits, Limits, Array]:
    """On Q and T², and how far towards the nearer of them each new spectrum reaches when it is held out."""
    # Folds are runs: neighbours in time are often near copies, which would vouch for each other.
    folds_old, folds_new = (np.arange(len(x)) * min(FOLDS, len(new)) // len(x) for x in (old, new))
    held_old, held_new = np.empty((len(old), 2)), np.empty((len(new), 2))
    for fold in np.unique(folds_new):
        out_old, out_new = folds_old == fold, folds_new == fold
        projection = _pooled(old[~out_old], new[~out_new], factors)
        moved = old[out_old] - old[~out_old].mean(axis=0) + projection.centre
        held_old[out_old] = np.transpose(projection.distances(moved))[-1]
        held_new[out_new] = np.transpose(projection.distances(new[out_new]))[-1]

    # One lot, scanned again and again, must not make a domain too narrow for the next lot.
    middles = np.maximum([np.median(held_old, axis=0), np.median(held_new, axis=0)], 1e-150)
    lift_old, lift_new = middles.max(axis=0) / middles
    distances = np.vstack([thinned(held_old, LENT) * lift_old, held_new * lift_new])
    q, t2 = held_out_limits(list(distances.T), levels)
    return q, t2, np.max(held_new / [q.flag, t2.flag], axis=1)


def _pooled(old: Array, new: Array, factors: int) -> Projection:
    """Principal components of both sets, moved onto the new one's centre and weighing the same."""
    x = np.vstack([old - old.mean(axis=0) + new.mean(axis=0), new])
    weights = np.repeat([1 / len(old), 1 / len(new)], [len(old), len(new)]) * len(x) / 2
    return components.fit(x, factors, weights)
