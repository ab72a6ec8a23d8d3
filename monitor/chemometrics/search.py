"""Chooses preprocessing, range and factors, and measures the error of choosing on folds that had no say."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np

from monitor.chemometrics import pls
from monitor.chemometrics.options import FEWEST_POINTS, Options, parse, spell, window
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.errors import NirwatchError
from monitor.spectrum import Array, Axis, Indices

RECIPES = ("none", "snv", "d1", "d2", "snv+d1", "snv+d2", "msc", "detrend")
WINDOWS = ((0, 1 / 2), (1 / 4, 3 / 4), (1 / 2, 1), (0, 1 / 3), (1 / 3, 2 / 3), (2 / 3, 1))
WINDOW_HANDICAP = 1.07
TOLERANCE = 1.03


@dataclass(frozen=True, eq=False)
class Choice:
    preprocessing: Preprocessing
    factors: int
    errors: Array  # of each row, under the choice that was made without its fold


def candidates(axis: Axis, options: Options) -> list[Preprocessing]:
    points = len(axis.x)
    steps = [parse(text) for text in (RECIPES if options.preprocess is None else [options.preprocess])]
    windows = [window(axis, options.range) if options.range else (0, points)]
    if not options.range and not (options.preprocess and options.factors):
        windows += [(round(low * points), round(high * points)) for low, high in WINDOWS if points >= 60]
    found = [
        replace(step, start=start, stop=stop)
        for start, stop in windows
        for step in steps
        if stop - start - step.width + 1 >= max(FEWEST_POINTS, options.factors or 0)
    ]
    if not found:
        raise NirwatchError(
            f"{windows[0][1] - windows[0][0]} points are too few for {spell(steps[0])} with "
            f"{options.factors or 1} factors; use a wider range, a narrower filter or fewer factors."
        )
    return found


def search(
    spectra: Array,
    y: Array,
    weights: Array,
    folds: Indices,
    steps: Sequence[Preprocessing],
    factors: range,
    progress: Callable[[float], None],
) -> Choice:
    """Nested cross-validation. The fit without folds i and j serves as the inner fit of both."""
    count = folds.max() + 1
    pairs = list(combinations_with_replacement(range(count), 2))
    left_out = np.array([(folds == i) | (folds == j) for i, j in pairs])
    outer, inner = np.empty((len(steps), len(y), len(factors))), np.zeros((count, len(steps), len(factors)))
    for n, step in enumerate(steps):
        fits = pls.leave_out(step.fitted(spectra)(spectra), y, factors[-1], left_out, weights)
        for (i, j), (rows, fit, part) in zip(pairs, fits, strict=True):
            errors = y[rows, None] - fit.predict(part)[:, factors[0] - 1 :]
            if i == j:
                outer[n, rows] = errors
            else:
                inner[[j, i], n] += (weights[rows] * (folds[rows] == [[i], [j]])) @ errors**2
        progress((n + 1) / len(steps))
    handicap = np.array(
        [1 if (s.start, s.stop) == (steps[0].start, steps[0].stop) else WINDOW_HANDICAP for s in steps]
    )
    picks = np.array([_pick(np.sqrt(squares), handicap) for squares in inner])[folds]
    best, column = _pick(np.sqrt(weights @ outer**2), handicap)
    return Choice(steps[best], factors[column], outer[picks[:, 0], np.arange(len(y)), picks[:, 1]])


def _pick(curves: Array, handicap: Array) -> tuple[int, int]:
    best = int(np.argmin(curves.min(axis=1) * handicap))
    return best, fewest_factors(curves[best]) - 1


def fewest_factors(curve: Array) -> int:
    return int(np.argmax(curve <= TOLERANCE * curve.min())) + 1
