"""The part of a drift that no spectrum shows: a bias between lab and NIR that jumps, or wanders."""

import numpy as np

from monitor.spectrum import Array

WANDERS = (0.01, 0.05, 0.25)  # the variance of its step from one value to the next, in squared errors
JUMP = 16.0  # the variance of a jump, likewise
RECENT = 40  # jumps are sought at each of these latest values, and at every so many before
AFTER = 3  # the fewest values that can show a jump; fewer may just be wrong
ODDS = 4.0  # twice the log odds against a bias that wanders, and against one that jumps
TRUST = 10.0  # the calibration's word on the size of the noise counts as this many values


def covariance(residuals: Array, expected: Array, suspected: bool) -> Array:
    """Of the bias at each reference value in turn and, in the last row, now. All zero unless they show one.

    `expected` is the residuals' covariance without a bias. The unit of all three is the error.
    A bias is `suspected` where routine checks, and not spectra, called for the update.
    """
    count, against = len(residuals), 0 if suspected else ODDS
    times = np.arange(count + 1.0)
    starts = [n for n in range(count - AFTER + 1) if count - n <= RECENT or n % (RECENT // 8) == 0]
    causes = [(wander * (np.minimum.outer(times, times) + 1), against) for wander in WANDERS]
    causes += [(JUMP * np.outer(times >= n, times >= n), against + np.log(len(starts))) for n in starts]

    def surprise(bias: Array) -> float:
        """Twice the negative log likelihood, with the size of the noise integrated out."""
        total = expected + bias[:-1, :-1]
        misfit = residuals @ np.linalg.solve(total, residuals)
        return float(np.linalg.slogdet(total)[1] + (TRUST + count) * np.log(TRUST + misfit))

    found = np.zeros((count + 1, count + 1))
    while causes:
        surprises = [surprise(found + bias) + odds for bias, odds in causes]
        if min(surprises) >= surprise(found):
            break
        found += causes.pop(int(np.argmin(surprises)))[0]
    return found
