"""Is it a spectrum of a sample at all? Distance does not say, since an instrument can change."""

from dataclasses import dataclass

import numpy as np

from monitor.spectrum import Array

FAULTS = (
    "it has values that are missing or out of all range",
    "it is flat, as from an empty cup",
    "it is mostly noise, as from a dead lamp",
    "part of it is cut off level, as by a saturated detector",
)


@dataclass(frozen=True)
class ScanTest:
    """Bounds, far outside what the calibration's spectra show."""

    contrast: float  # the least standard deviation along the axis
    roughness: float  # the most point-to-point noise, over the contrast
    plateau: float  # the largest share of points at the highest or lowest value

    @classmethod
    def fit(cls, spectra: Array) -> "ScanTest":
        contrast, roughness, plateau = np.median(_features(spectra[np.isfinite(spectra).all(axis=1)]), axis=1)
        return cls(float(contrast / 20), float(max(0.5, 3 * roughness)), float(2 * plateau + 0.03))

    def faults(self, spectra: Array) -> list[str | None]:
        """Why each is a bad scan, or None."""
        contrast, roughness, plateau = _features(spectra)
        found = np.array(
            [
                ~np.isfinite(contrast),
                contrast <= self.contrast,
                roughness > self.roughness,
                plateau > self.plateau,
            ]
        )
        return [FAULTS[n] if n >= 0 else None for n in np.where(found.any(0), found.argmax(0), -1).tolist()]


def _features(spectra: Array) -> tuple[Array, Array, Array]:
    with np.errstate(all="ignore"):
        contrast = spectra.std(axis=1)
        steps = np.diff(spectra)
        roughness = np.sqrt(np.vecdot(steps, steps) / (2 * steps.shape[1])) / contrast
        level = (spectra == spectra.max(axis=1, keepdims=True)) | (
            spectra == spectra.min(axis=1, keepdims=True)
        )
    return contrast, roughness, level.mean(axis=1)
