"""A model is an axis and its domains. Scoring knows nothing else."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from monitor.chemometrics.domain import Domain
from monitor.chemometrics.scans import ScanTest
from monitor.chemometrics.soundness import check_model
from monitor.errors import MismatchError
from monitor.spectrum import Array, Axis, Indices, Mask

Status = Literal["ok", "warning", "extrapolation", "new_variance", "bad_scan"]
STATUSES: tuple[Status, ...] = ("ok", "warning", "extrapolation", "new_variance", "bad_scan")  # best first
OK, WARNING, EXTRAPOLATION, NEW_VARIANCE, BAD_SCAN = range(5)

# How far past the calibrated range a value may lie, as a share of that range.
RANGE_MARGIN = 0.25


@dataclass(frozen=True, eq=False)
class Scores:
    """A row per spectrum and, where there are two dimensions, a column per property. NaN for a bad scan."""

    level: Indices  # into STATUSES
    fault: list[str | None]  # why it is a bad scan
    domain: Indices  # into the model's domains
    distance: Array  # from that domain: the largest Q or T² over its limit
    value: Array
    low: Array
    high: Array
    q: Array
    q_limit: Array
    t2: Array
    t2_limit: Array
    usable: Mask

    @property
    def status(self) -> list[Status]:
        return [STATUSES[level] for level in self.level.tolist()]


@dataclass(frozen=True, eq=False)
class Model:
    axis: Axis
    scan_test: ScanTest
    domains: tuple[Domain, ...]  # oldest first

    @property
    def properties(self) -> tuple[str, ...]:
        return tuple(self.domains[0].predictors)

    def domain(self, episode: int) -> Domain:
        return next(domain for domain in self.domains if domain.episode == episode)

    def check(self) -> None:
        """Raises UnreadableError unless the parts fit together. For a model from elsewhere."""
        check_model(self.axis, self.scan_test, self.domains)

    def score(self, spectra: ArrayLike) -> Scores:
        """Spectra are rows, on the model's axis."""
        x = np.atleast_2d(np.asarray(spectra, dtype=float))
        if x.shape[1:] != self.axis.x.shape:
            raise MismatchError(
                f"The spectra have the shape {x.shape}; give a row for each, "
                f"with the {len(self.axis.x)} points of the model's axis."
            )
        count, shape, faults = len(x), (len(x), len(self.properties)), self.scan_test.faults(x)
        level, domain, distance = np.full(count, BAD_SCAN), np.zeros(count, np.intp), np.full(count, np.inf)
        value, low, high, q, q_limit, t2, t2_limit = np.full((7, *shape), np.nan)
        usable = np.zeros(shape, bool)
        scores = Scores(level, faults, domain, distance, value, low, high, q, q_limit, t2, t2_limit, usable)
        sound = np.flatnonzero([fault is None for fault in faults])
        for index, rows, q, t2 in self._place(x, sound, scores):
            _fill(scores, rows, self.domains[index], _some(x, rows), q, t2)
        return scores

    def _place(
        self, spectra: Array, rows: Indices, scores: Scores
    ) -> list[tuple[int, Indices, Array, Array]]:
        """Give each row to the first domain that accepts it, else the nearest, with its Q and T² there."""
        tried = []
        for index in self._preferred():
            if not len(rows):
                break
            envelopes, part = self.domains[index].envelopes, _some(spectra, rows)
            q, t2 = np.array([envelope.distances(part) for envelope in envelopes]).transpose(1, 2, 0)
            q_limit, t2_limit = np.array([(e.q.flag, e.t2.flag) for e in envelopes]).T
            distance = np.maximum(q / q_limit, t2 / t2_limit).max(axis=1)
            nearer = distance < scores.distance[rows]
            scores.domain[rows[nearer]], scores.distance[rows[nearer]] = index, distance[nearer]
            tried.append((index, rows, q, t2))
            rows = rows[distance > 1]
        return [
            (index, rows[won], q[won], t2[won])
            for index, rows, q, t2 in tried
            if (won := scores.domain[rows] == index).any()
        ]

    def _preferred(self) -> list[int]:
        """Newest first, but a domain that lacks a property never takes spectra from one that has it."""

        def merit(index: int) -> tuple[int, int]:
            return sum(p.referenced for p in self.domains[index].predictors.values()), index

        return sorted(range(len(self.domains)), key=merit, reverse=True)


def _some(spectra: Array, rows: Indices) -> Array:
    """Without a copy, in the usual case that they are all."""
    return spectra if len(rows) == len(spectra) else spectra[rows]


def _fill(scores: Scores, rows: Indices, domain: Domain, spectra: Array, q: Array, t2: Array) -> None:
    """Q and T² have a column per envelope."""
    predictors, envelopes = domain.predictors.values(), domain.envelopes
    own = [predictor.envelope for predictor in predictors]
    value = domain.predict(spectra)
    leverage = t2[:, own] / [envelopes[n].samples - 1 for n in own]
    half_width = np.sqrt(1 + leverage) * [predictor.half_width for predictor in predictors]
    scores.value[rows], scores.low[rows], scores.high[rows] = value, value - half_width, value + half_width

    q_limit, t2_limit = np.array([(e.q.flag, e.t2.flag) for e in envelopes]).T
    scores.q[rows], scores.q_limit[rows] = _reported(q, q_limit, own)
    scores.t2[rows], scores.t2_limit[rows] = _reported(t2, t2_limit, own)

    lowest, highest = np.array([predictor.span for predictor in predictors]).T
    margin = RANGE_MARGIN * (highest - lowest)
    in_range = (value >= lowest - margin) & (value <= highest + margin)
    referenced = np.array([predictor.referenced for predictor in predictors])
    level = np.full(len(rows), OK)
    q_warning, t2_warning = np.array([(e.q.warning, e.t2.warning) for e in envelopes]).T
    level[((q > q_warning) | (t2 > t2_warning)).any(1)] = WARNING
    level[~((t2 <= t2_limit).all(1) & (in_range | ~referenced).all(1))] = EXTRAPOLATION
    level[~(q <= q_limit).all(1)] = NEW_VARIANCE
    scores.level[rows] = level
    scores.usable[rows] = (level <= WARNING)[:, None] & referenced


def _reported(distance: Array, limit: Array, own: list[int]) -> tuple[Array, Array]:
    """Each property's own distance and limit, unless a watching envelope flags what its own does not."""
    shown, shown_limit = distance[:, own], np.broadcast_to(limit[own], (len(distance), len(own)))
    for watcher in sorted(set(range(len(limit))) - set(own)):
        instead = (distance[:, [watcher]] > limit[watcher]) & (shown <= shown_limit)
        shown = np.where(instead, distance[:, [watcher]], shown)
        shown_limit = np.where(instead, limit[watcher], shown_limit)
    return shown, shown_limit
