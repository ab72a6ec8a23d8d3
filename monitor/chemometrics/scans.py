"""Is it a spectrum of a sample at all? Distance does not say, since an instrument can change."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from monitor.spectrum import Array

FAULTS = (
    "it has values that are missing or out of all range",
    "it shows almost no signal, as from an empty cup",
    "it is mostly noise, as from a dead lamp",
    "part of it is cut off level, as by a saturated detector",
)


class _Features(NamedTuple):
    contrast: Array  # the standard deviation along the axis
    likeness: Array  # the correlation with the usual shape
    roughness: Array  # 0 for a smooth curve, 1 for white noise
    floor: Array  # the share of points that equal the lowest
    ceiling: Array  # that equal the highest
    plateau: Array  # that are within a hair of the highest


@dataclass(frozen=True, eq=False)
class ScanTest:
    """What the calibration's spectra usually show. A bad scan is far from it, as no material is."""

    shape: Array  # centred, of unit length
    contrast: float
    roughness: float
    floor: float
    ceiling: float
    plateau: float

    @classmethod
    def fit(cls, spectra: Array) -> "ScanTest":
        """A few bad scans among the spectra do no harm."""
        spectra = spectra[np.isfinite(spectra).all(axis=1)]
        shape = np.median(spectra, axis=0)
        shape -= shape.mean()
        shape /= np.linalg.norm(shape) or 1
        usual = _Features(*np.nan_to_num(_features(spectra, shape)))
        # An export with few decimals makes a quiet baseline level, and that is not saturation.
        coarse = _features(np.round(spectra / (0.005 * np.median(usual.contrast) or 1)), shape)
        upper = np.quantile([usual.roughness, coarse.floor, coarse.ceiling, usual.plateau], 0.8, axis=1)
        return cls(shape, float(np.quantile(usual.contrast, 0.2)), *upper.tolist())

    def faults(self, spectra: Array) -> list[str | None]:
        """Why each is a bad scan, or None."""
        scan, margin = _features(spectra, self.shape), max(0.03, 4 / len(self.shape))
        faint = scan.contrast <= self.contrast * np.where(scan.likeness > 0.5, 1 / 30, 1 / 6)
        noisy = scan.roughness > self.roughness + max(0.25, self.roughness)
        clipped = (scan.floor > 2 * self.floor + margin) | (scan.ceiling > 2 * self.ceiling + margin)
        level = clipped | (scan.plateau > 2 * self.plateau + 0.25)
        found = np.array([~(scan.contrast <= 1e9 * self.contrast), faint, noisy, level])
        return [FAULTS[n] if n >= 0 else None for n in np.where(found.any(0), found.argmax(0), -1).tolist()]


def _features(spectra: Array, shape: Array) -> _Features:
    points = spectra.shape[1]
    with np.errstate(all="ignore"):
        centred = spectra - spectra.sum(axis=1, keepdims=True) / points
        squares = np.vecdot(centred, centred)
        roughness = 1 - np.vecdot(centred[:, 1:], centred[:, :-1]) / squares
        low, high = spectra.min(axis=1, keepdims=True), spectra.max(axis=1, keepdims=True)
        at_ends = spectra == low, spectra == high, spectra >= high - 0.003 * (high - low)
        floor, ceiling, plateau = (each.sum(axis=1, dtype=np.int32) / points for each in at_ends)
        likeness = centred @ shape / np.sqrt(squares)
    return _Features(np.sqrt(squares / points), likeness, roughness, floor, ceiling, plateau)
