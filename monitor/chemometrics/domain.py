"""A domain: the region of spectra that a model knows, and the equations that hold there."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monitor.chemometrics.preprocessing import Preprocessing
from monitor.spectrum import Array, Indices, Mask

# How far past the calibrated range a value may lie, as a share of that range.
RANGE_MARGIN = 0.25


def blocks(spectra: Array) -> list[slice]:
    """Runs of rows that stay in the processor's cache, which halves the time for a large batch."""
    size = max(32_000 // spectra.shape[1], 1)
    return [slice(start, start + size) for start in range(0, len(spectra), size)]


@dataclass(frozen=True)
class Limits:
    warning: float
    flag: float


@dataclass(frozen=True, eq=False)
class Envelope:
    """X = TP' + E about a centre, by PLS or principal components, with limits on Q and T²."""

    preprocessing: Preprocessing
    centre: Array
    rotation: Array  # points x factors, scaled so that each score has unit variance
    loadings: Array  # factors x points, scaled to match
    samples: int  # how many it was fitted to
    q: Limits
    t2: Limits

    def project(self, spectra: Array) -> tuple[Array, Array]:
        """Scores and residuals."""
        residuals = self.preprocessing(spectra) - self.centre
        scores = residuals @ self.rotation
        residuals -= scores @ self.loadings
        return scores, residuals

    def distances(self, spectra: Array) -> tuple[Array, Array]:
        """Q and T²."""
        q, t2 = np.empty((2, len(spectra)))
        for rows in blocks(spectra):
            scores, residuals = self.project(spectra[rows])
            q[rows], t2[rows] = np.vecdot(residuals, residuals), np.vecdot(scores, scores)
        return q, t2


@dataclass(frozen=True, eq=False)
class Equation:
    preprocessing: Preprocessing
    coefficients: Array
    intercept: float
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class Predictor:
    """One property in one domain: the weighted sum of its equations."""

    equations: tuple[Equation, ...]
    envelope: int  # which of the domain's envelopes gives its Q, T² and leverage
    error: float  # the RMSEP to expect
    half_width: float  # of the 95 % prediction interval at the centre; it widens with sqrt(1 + leverage)
    span: tuple[float, float]  # of the reference values behind it
    referenced: bool = True  # False where the domain has no reference values for it: never usable


class Bounds(NamedTuple):
    """A domain's numbers as arrays, to judge many spectra and properties at once."""

    warning: Array  # of Q and T², by envelope
    flag: Array
    own: Indices  # each property's envelope
    watching: list[int]  # the envelopes that no property has
    freedom: Array  # the rest are by property
    half_width: Array
    lowest: Array
    highest: Array
    referenced: Mask


@dataclass(frozen=True, eq=False)
class Domain:
    """An envelope that no predictor names watches the whole axis on behalf of all of them."""

    envelopes: tuple[Envelope, ...]
    predictors: dict[str, Predictor]
    episode: int = 0  # that it was learnt from; 0 for the calibration
    provisional: bool = False

    def predict(self, spectra: Array) -> Array:
        """A column per property."""
        intercepts, terms = self._merged
        values: Array = intercepts + sum(step.corrected(spectra) @ columns for step, columns in terms)
        return values

    @cached_property
    def bounds(self) -> Bounds:
        predictors = self.predictors.values()
        own = [predictor.envelope for predictor in predictors]
        low, high = np.array([predictor.span for predictor in predictors]).T
        return Bounds(
            np.array([(e.q.warning, e.t2.warning) for e in self.envelopes]).T,
            np.array([(e.q.flag, e.t2.flag) for e in self.envelopes]).T,
            np.array(own),
            sorted(set(range(len(self.envelopes))) - set(own)),
            np.array([self.envelopes[n].samples - 1.0 for n in own]),
            np.array([predictor.half_width for predictor in predictors]),
            low - RANGE_MARGIN * (high - low),
            high + RANGE_MARGIN * (high - low),
            np.array([predictor.referenced for predictor in predictors]),
        )

    @cached_property
    def _merged(self) -> tuple[Array, list[tuple[Preprocessing, Array]]]:
        """Filters are linear, so all equations with one range and scatter correction are one product."""
        intercepts = np.zeros(len(self.predictors))
        terms: dict[object, tuple[Preprocessing, Array]] = {}
        for column, predictor in enumerate(self.predictors.values()):
            for equation in predictor.equations:
                step = equation.preprocessing
                coefficients = step.unfiltered(equation.coefficients)
                key = (step.scatter, step.start, step.stop, id(step.reference))
                _, columns = terms.setdefault(key, (step, np.zeros((len(coefficients), len(intercepts)))))
                columns[:, column] += equation.weight * coefficients
                intercepts[column] += equation.weight * equation.intercept
        return intercepts, list(terms.values())
