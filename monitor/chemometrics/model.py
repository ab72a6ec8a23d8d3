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
        for index, rows, distances in self._place(x, sound, scores):
            _fill(scores, rows, self.domains[index], _some(x, rows), distances)
        return scores

    def _place(self, spectra: Array, rows: Indices, scores: Scores) -> list[tuple[int, Indices, Array]]:
        """Give each row to the first domain that accepts it, else the nearest, with its Q and T² there."""
        tried = []
        for index in self._preferred():
            if not len(rows):
                break
            domain, part = self.domains[index], _some(spectra, rows)
            distances = np.array([envelope.distances(part) for envelope in domain.envelopes]).T
            distance = (distances / domain.bounds.flag).max(axis=(1, 2))
            nearer = distance < scores.distance[rows]
            scores.domain[rows[nearer]], scores.distance[rows[nearer]] = index, distance[nearer]
            tried.append((index, rows, distances))
            rows = rows[distance > 1]
        return [
            (index, rows[won], distances[won])
            for index, rows, distances in tried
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


def _fill(scores: Scores, rows: Indices, domain: Domain, spectra: Array, distances: Array) -> None:
    """`distances` runs over rows, then Q and T², then envelopes."""
    bounds, value = domain.bounds, domain.predict(spectra)
    own = distances[:, :, bounds.own]
    half_width = np.sqrt(1 + own[:, 1] / bounds.freedom) * bounds.half_width
    scores.value[rows], scores.low[rows], scores.high[rows] = value, value - half_width, value + half_width

    # A property shows its own distance and limit, unless a watching envelope flags what its own does not.
    limit = bounds.flag[:, bounds.own]
    for n in bounds.watching:
        instead = (distances[:, :, [n]] > bounds.flag[:, [n]]) & (own <= limit)
        own, limit = (
            np.where(instead, distances[:, :, [n]], own),
            np.where(instead, bounds.flag[:, [n]], limit),
        )
    scores.q[rows], scores.t2[rows] = own[:, 0], own[:, 1]
    scores.q_limit[rows], scores.t2_limit[rows] = limit[..., 0, :], limit[..., 1, :]

    inside = distances <= bounds.flag
    in_range = ((value >= bounds.lowest) & (value <= bounds.highest) | ~bounds.referenced).all(axis=1)
    level = np.where((distances > bounds.warning).any(axis=(1, 2)), WARNING, OK)
    level[~(inside[:, 1].all(axis=1) & in_range)] = EXTRAPOLATION
    level[~inside[:, 0].all(axis=1)] = NEW_VARIANCE
    scores.level[rows], scores.usable[rows] = level, (level <= WARNING)[:, None] & bounds.referenced
