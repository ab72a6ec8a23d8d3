"""Simulated NIR transmission spectra of polyether polyols, with their hydroxyl numbers.

Bands are Gaussians near the places where real polyols absorb. No measured spectrum went into them.
"""

import numpy as np

from monitor.chemometrics.labelled import Labelled
from monitor.spectrum import Array, Axis

AXIS = Axis(np.arange(1100.0, 2202.0, 4.0))
PROPERTY = "hydroxyl"
UNIT = "mg KOH/g"
LAB_ERROR = 0.15  # of the titration

Bands = tuple[tuple[float, float, float], ...]  # centre and width in nm, and height

# The backbone, per unit of its mass fraction.
PROPYLENE_OXIDE: Bands = (
    (1188, 22, 0.30),
    (1385, 28, 0.16),
    (1692, 16, 0.72),
    (1738, 24, 0.58),
    (2290, 70, 1.5),
)
ETHYLENE_OXIDE: Bands = (
    (1212, 22, 0.27),
    (1418, 30, 0.15),
    (1728, 18, 0.66),
    (1768, 22, 0.52),
    (2310, 75, 1.5),
)
# End groups, per 100 mg KOH/g. Warmth frees hydroxyls from their hydrogen bonds.
SECONDARY_HYDROXYL: Bands = ((1432, 20, 0.10), (1530, 60, 0.10), (2072, 40, 0.34))
PRIMARY_HYDROXYL: Bands = ((1424, 20, 0.115), (1545, 62, 0.11), (2062, 42, 0.38))
PER_KELVIN: Bands = ((1414, 16, 0.0012), (1560, 60, -0.0006), (2040, 24, 0.0015), (2100, 36, -0.0013))
WATER: Bands = ((1440, 38, 0.12), (1925, 34, 0.55))  # per cent

NOISE = 1.5e-4


def samples(count: int, rng: np.random.Generator, family: int = 1, prefix: str = "P") -> Labelled:
    """Spectra and the lab's values, with ids such as P001.

    Family 1 is polypropylene glycol. Family 2 is capped with ethylene oxide, so most hydroxyls are primary.
    """

    def draw(low: float, high: float) -> Array:
        return rng.uniform(low, high, (count, 1))

    hydroxyl = draw(28, 58) if family == 1 else draw(32, 54)
    capped = draw(0, 0.005) if family == 1 else draw(0.13, 0.17)
    primary = 5 * capped
    ends = primary * _absorbance(PRIMARY_HYDROXYL) + (1 - primary) * _absorbance(SECONDARY_HYDROXYL)
    spectra = (
        (1 - capped) * _absorbance(PROPYLENE_OXIDE)
        + capped * _absorbance(ETHYLENE_OXIDE)
        + hydroxyl / 100 * (ends + draw(-2, 2) * _absorbance(PER_KELVIN))
        + draw(0.01, 0.08) * _absorbance(WATER)
    )
    path, baseline = (
        draw(0.99, 1.01),
        draw(0.04, 0.06) + draw(-0.004, 0.004) * np.linspace(-1, 1, len(AXIS.x)),
    )
    spectra = path * spectra + baseline + rng.normal(0, NOISE, spectra.shape)
    values = np.round(hydroxyl[:, 0] + rng.normal(0, LAB_ERROR, count), 2)
    return Labelled(tuple(f"{prefix}{n + 1:03}" for n in range(count)), spectra, {PROPERTY: values})


def bad_scan(rng: np.random.Generator) -> Array:
    """The spectrum of an empty vial."""
    return 0.04 + rng.normal(0, NOISE, len(AXIS.x))


def _absorbance(bands: Bands) -> Array:
    centres, widths, heights = np.array(bands).T
    return np.asarray(np.exp(-0.5 * ((AXIS.x[:, None] - centres) / widths) ** 2) @ heights)
