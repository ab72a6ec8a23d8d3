"""Which rows a calibration should do without, and why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from monitor.chemometrics import limits, pls
from monitor.chemometrics.folds import Rows, rms
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.chemometrics.search import fewest_factors, kept, most_factors
from monitor.spectrum import Array, Indices

MISFIT = 4.5  # robust standard deviations between a reference value and its prediction
FOREIGN = 300  # times the median Q or T²
MOST_DROPPED = 0.15  # of the rows: more than that is a population, not a few faults
ROUNDS = 5
ELIMINATION_STEPS = 100  # at most; a large table loses several rows a step


@dataclass(frozen=True, eq=False)
class Elimination:
    """The published method's cross-validated error, as the farthest rows are dropped."""

    dropped: Indices
    rmsecv: Array

    @property
    def best(self) -> int:
        return int(self.dropped[np.argmin(self.rmsecv)])


def faulty(rows: Rows, steps: Sequence[Preprocessing], protected: Indices) -> dict[int, str]:
    """Clearly faulty rows, by number.

    A fault spoils the predictions of sound rows too, so each round fits without the suspects of the round
    before, and judges every row afresh.
    """
    pilots = [step.fitted(rows.spectra) for step in steps]
    reasons: dict[int, str] = {}
    for _ in range(ROUNDS):
        weights = rows.weights * ~np.isin(rows.numbers, list(reasons))
        before, reasons = reasons, _suspects(rows, *_pilot(rows, pilots, weights), protected)
        if reasons.keys() == before.keys():
            break
    return reasons


def _pilot(rows: Rows, steps: Sequence[Preprocessing], weights: Array) -> tuple[Array, Array, Array]:
    """Held-out predictions, Q and T² of the best quick model, by an error that faults sway little."""
    trials = []
    for step in steps:
        factors = min(most_factors(rows.samples), kept(step) - 1)
        predictions = pls.cross_validate(step(rows.spectra), rows.y, factors, rows.folds(), weights)
        trials.append((weights @ np.abs(rows.y[:, None] - predictions), step))
    curve, step = min(trials, key=lambda trial: trial[0].min())
    held = pls.held_out(step(rows.spectra), rows.y, int(fewest_factors(curve)), rows.folds(), weights)
    return held.predictions[:, -1], held.q[:, -1], held.t2[:, -1]


def _suspects(rows: Rows, predictions: Array, q: Array, t2: Array, protected: Indices) -> dict[int, str]:
    errors = rows.y - predictions
    errors -= np.median(errors)
    # An extreme sample is predicted less well without being faulty, and the calibration needs it.
    misfit = np.abs(errors) / np.sqrt(1 + t2 / rows.samples)
    misfit /= max(1.4826 * np.median(misfit), 1e-6 * rows.y.std())
    distance = np.maximum(q / max(np.median(q), 1e-300), t2 / max(np.median(t2), 1))
    # With few samples, the standard deviation is itself uncertain.
    excess = np.maximum(misfit / (MISFIT * (1 + 8 / rows.samples)), distance / FOREIGN)
    excess[np.isin(rows.numbers, protected)] = 0
    worst = np.argsort(-excess)[: int(MOST_DROPPED * len(excess))]
    return {
        int(
            rows.numbers[row]
        ): f"its spectrum is unlike the others ({distance[row]:,.0f} times the usual Q or T²)"
        if distance[row] > FOREIGN
        else f"its reference value is {rows.y[row]:.4g}, but its spectrum predicts {predictions[row]:.4g} "
        f"({misfit[row]:.1f} times the usual error)"
        for row in sorted(worst[excess[worst] > 1])
    }


def eliminate(
    rows: Rows, step: Preprocessing, factors: int, protected: Indices
) -> tuple[dict[int, str], Elimination]:
    """The published method: drop by distance in the Q-T² plot, as many as give the least RMSECV."""
    x, folds = step(rows.spectra), rows.folds()
    q, t2 = (each[:, -1] for each in pls.fit(x, rows.y, factors, rows.weights).distances(x))
    q_limit = max(limits.percentile(q, 0.95), 1e-300)
    distance = np.hypot(q / q_limit, t2 / limits.hotelling(rows.samples, factors, 0.95))
    order = np.argsort(-distance, kind="stable")
    order = order[~np.isin(rows.numbers[order], protected)][: int(MOST_DROPPED * len(order))]
    counts = np.unique(np.linspace(0, len(order), ELIMINATION_STEPS + 1).astype(np.intp))
    errors = []
    for count in counts:
        weights = rows.weights * ~np.isin(np.arange(len(x)), order[:count])
        errors.append(rms(rows.y - pls.cross_validate(x, rows.y, factors, folds, weights)[:, -1], weights))
    curve = Elimination(counts, np.array(errors))
    return {
        int(
            rows.numbers[row]
        ): f"eliminated: number {rank} by distance in the Q-T² plot ({distance[row]:.2f} limits out)"
        for rank, row in enumerate(order[: curve.best], 1)
    }, curve
