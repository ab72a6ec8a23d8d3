"""What the calibration's spectra would be, if the change were one of the instrument.

A changed gain, wavelength scale or resolution adds to a spectrum a multiple of itself, of its slope or of its
curvature. The mean spectra before and after give those multiples, with no standards and no reference values.
"""

import numpy as np

from monitor.chemometrics.preprocessing import savitzky_golay
from monitor.spectrum import Array

FEWEST_POINTS = 60
KNOTS = 15  # along the axis, at which the multiples are found
REACH = 0.15  # of the points that a knot looks at, as a share of the axis
SHRINKAGE = 0.05


def transferred(spectra: Array, new: Array) -> Array:
    """`spectra` as the instrument that measured `new` might have seen them."""
    points = spectra.shape[1]
    width = max(7, points // 150 | 1)

    def terms(rows: Array) -> list[Array]:
        edges = (0, 0), (width // 2, width // 2)
        return [rows, *(np.pad(savitzky_golay(rows, width, order), edges, "edge") for order in (1, 2))]

    # The match is made on second derivatives, where a change of baseline cannot pass for any of the three.
    before, after = spectra.mean(axis=0, keepdims=True), new.mean(axis=0, keepdims=True)
    sharp = savitzky_golay(np.vstack([after - before, *terms(before)]), width + 4, 2)[
        :, width // 2 : -width // 2
    ]
    change, causes = sharp[0], sharp[1:]
    knots = np.linspace(0, 1, KNOTS)
    nearness = np.exp(-0.5 * ((np.linspace(0, 1, len(change)) - knots[:, None]) / REACH) ** 2)
    weighted = nearness[:, None, :] * causes
    squares = weighted @ causes.T * (1 + SHRINKAGE * np.eye(len(causes)))
    multiples = np.matvec(np.linalg.pinv(squares), weighted @ change)
    places = np.linspace(0, 1, points)
    added = (
        term * np.interp(places, knots, at) for term, at in zip(terms(spectra), multiples.T, strict=True)
    )
    return spectra + sum(added)
