"""A range of the axis, then a scatter correction, then a Savitzky-Golay filter."""

from dataclasses import dataclass, replace
from functools import cache
from math import factorial
from typing import Literal

import numpy as np

from monitor.spectrum import Array

Scatter = Literal["none", "snv", "msc", "detrend"]
FAST_TAPS = 11  # numpy correlates five times faster with no more than this


@dataclass(frozen=True, eq=False)
class Preprocessing:
    scatter: Scatter = "none"
    derivative: int = 0
    width: int = 1  # points in the filter: odd, and 1 for no filter
    start: int = 0
    stop: int | None = None
    reference: Array | None = None  # what MSC corrects towards, over the whole axis

    def fitted(self, spectra: Array) -> "Preprocessing":
        return replace(self, reference=spectra.mean(axis=0)) if self.scatter == "msc" else self

    def __call__(self, spectra: Array) -> Array:
        return savitzky_golay(self.corrected(spectra), self.width, self.derivative)

    def corrected(self, spectra: Array) -> Array:
        """Everything but the filter."""
        part = spectra[:, self.start : self.stop]
        match self.scatter:
            case "none":
                return part
            case "snv":
                return snv(part)
            case "detrend":
                return detrend(snv(part))
            case "msc":
                assert self.reference is not None, "MSC is fitted before it is applied"
                return msc(part, self.reference[self.start : self.stop])

    def unfiltered(self, coefficients: Array) -> Array:
        """Coefficients that give on `corrected` spectra what these give on filtered ones."""
        return np.convolve(coefficients, _kernel(self.width, self.derivative))

    def points(self, x: Array) -> Array:
        """The axis of preprocessed spectra: the filter drops half its width at each end."""
        part, edge = x[self.start : self.stop], self.width // 2
        return part[edge : len(part) - edge]


def snv(spectra: Array) -> Array:
    """Standard normal variate (Barnes, Dhanoa and Lister 1989)."""
    centred: Array = spectra - spectra.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.vecdot(centred, centred) / (spectra.shape[1] - 1))
    centred /= _nonzero(spread)[:, None]
    return centred


def detrend(spectra: Array) -> Array:
    """What a parabola over the points leaves."""
    basis = _parabolas(spectra.shape[1])
    return spectra - (spectra @ basis) @ basis.T


def msc(spectra: Array, reference: Array) -> Array:
    """Multiplicative scatter correction: (x - a) / b, from x = a + b * reference."""
    shape = reference - reference.mean()
    centred = spectra - spectra.mean(axis=1, keepdims=True)
    slope = centred @ shape / _nonzero(shape @ shape)
    corrected: Array = centred / _nonzero(slope)[:, None] + reference.mean()
    return corrected


def savitzky_golay(spectra: Array, width: int, derivative: int) -> Array:
    """Quadratic, per point. Written here because scipy.signal takes half a second to import."""
    if width == 1:
        return spectra
    rows, points = spectra.shape
    # All rows are filtered as one long signal; the outputs that straddle two rows are then dropped.
    signal, filtered = spectra.ravel(), np.zeros(rows * points)
    length = len(signal) - width + 1
    for start in range(0, width if rows else 0, FAST_TAPS):
        taps = _kernel(width, derivative)[start : start + FAST_TAPS]
        filtered[:length] += np.correlate(signal[start : start + length + len(taps) - 1], taps)
    return filtered.reshape(rows, points)[:, : points - width + 1]


@cache
def _kernel(width: int, derivative: int) -> Array:
    powers = np.vander(np.arange(width, dtype=float) - width // 2, 3, increasing=True)
    kernel: Array = np.linalg.pinv(powers)[derivative] * factorial(derivative)
    return kernel


@cache
def _parabolas(points: int) -> Array:
    return np.asarray(np.linalg.qr(np.vander(np.linspace(-1, 1, points), 3)).Q, dtype=float)


def _nonzero(divisor: Array) -> Array:
    """A flat spectrum has nothing to scale, and stays flat."""
    return np.where(divisor == 0, 1.0, divisor)
