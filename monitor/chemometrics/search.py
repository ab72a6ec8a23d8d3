"""Chooses preprocessing, range and factors, and measures the error of choosing on folds that had no say."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.chemometrics import pls
from monitor.chemometrics.folds import Rows, rms
from monitor.chemometrics.options import FEWEST_POINTS, Options, parse, spell, window
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.errors import NirwatchError
from monitor.spectrum import Array, Axis, Indices

RECIPES = ("none", "snv", "msc", "detrend", "d1:15", "d2:31", "snv+d1:7", "snv+d2:15")
# A start and a length, in twelfths of the axis: two thirds, halves and thirds, overlapping.
WINDOWS = [
    (start, length) for length, stride in ((8, 2), (6, 3), (4, 2)) for start in range(0, 13 - length, stride)
]
NARROWEST = 12  # points that a candidate of our own must keep after its filter
TOLERANCE = 1.03  # the fewest factors whose error is this near the least are enough
SHORTLIST = 24
PICKS = 4


@dataclass(frozen=True, eq=False)
class Member:
    """One of the PLS equations whose weighted mean is the prediction."""

    preprocessing: Preprocessing
    factors: int
    weight: float
    curve: Array  # its RMSECV with 1, 2, 3 ... factors


@dataclass(frozen=True, eq=False)
class Choice:
    members: tuple[Member, ...]  # the best on its own comes first
    errors: Array  # of each row, held out from the fit
    honest_errors: Array  # of each row, held out from the choice too


def candidates(axis: Axis, options: Options) -> list[Preprocessing]:
    """Those on the widest range come first."""
    points, by_hand = len(axis.x), options.preprocess is not None
    steps = [parse(text) for text in (RECIPES if options.preprocess is None else [options.preprocess])]
    start, stop = window(axis, options.range) if options.range else (0, points)
    first = replace(steps[0], start=start, stop=stop)
    if kept(first) < max(FEWEST_POINTS, options.factors or 0):
        raise NirwatchError(
            f"The spectra have {stop - start} points, too few for {spell(first)} preprocessing and "
            f"{options.factors or 1} factors; use a wider range, a narrower filter or fewer factors."
        )
    windows = [(start, stop)]
    if not options.range and not (by_hand and options.factors):
        windows += [(low * points // 12, (low + length) * points // 12) for low, length in WINDOWS]
    others = [replace(step, start=start, stop=stop) for start, stop in windows for step in steps][1:]
    return [first, *(step for step in others if kept(step) >= max(NARROWEST, options.factors or 0))]


def kept(step: Preprocessing) -> int:
    assert step.stop is not None
    return step.stop - step.start - step.width + 1


def most_factors(samples: int) -> int:
    """The most that are tried unasked."""
    return max(min(samples // 2, 20), min(samples // 20, 30))


def fewest_factors(curves: Array) -> Indices:
    """The last dimension is the error with 1, 2, 3 ... factors."""
    return np.asarray(np.argmax(curves <= TOLERANCE * curves.min(axis=-1, keepdims=True), axis=-1) + 1)


def search(
    rows: Rows, steps: Sequence[Preprocessing], factors: int | None, progress: Callable[[float], None]
) -> Choice:
    """Makes the choice once without each fold, to see how well choosing does, and once with all."""
    y, weights, folds = rows.y, rows.weights, rows.folds(10 if rows.samples <= 250 else 5)
    most, everyone = max(most_factors(rows.samples), factors or 0), np.arange(len(y))
    voters = np.vstack([weights * (folds != np.arange(folds.max() + 1)[:, None]), weights])
    errors = np.empty((len(voters), len(steps), len(y)))
    members = []
    for n, step in enumerate(steps):
        step = step.fitted(rows.spectra)
        each = y[:, None] - pls.nested(step(rows.spectra), y, min(most, kept(step)), folds, weights)
        each = np.concatenate([each, each[None, folds, everyone]])
        curves = np.sqrt(np.vecmat(voters, each**2) / voters.sum(axis=1, keepdims=True))
        counts = np.full(len(voters), factors) if factors else fewest_factors(curves)
        errors[:, n] = each[np.arange(len(voters)), :, counts - 1]
        members.append(Member(step, int(counts[-1]), 1.0, curves[-1]))
        progress((n + 1) / len(steps))
    picks = [_pick(table, voting) for table, voting in zip(errors, voters, strict=True)]
    blends = np.array([table[picked].mean(axis=0) for table, picked in zip(errors, picks, strict=True)])
    chosen = tuple(replace(members[n], weight=times / PICKS) for n, times in Counter(picks[-1]).items())
    return Choice(chosen, blends[-1], blends[folds, everyone])


def _pick(errors: Array, weights: Array) -> list[int]:
    """Each pick, which may be a repeat, is the candidate that best cancels the errors of those before."""
    shortlist = np.argsort(rms(errors.T, weights), kind="stable")[:SHORTLIST]
    picks: list[int] = []
    for _ in range(PICKS):
        together = errors[shortlist] + errors[picks].sum(axis=0)
        picks.append(int(shortlist[np.argmin(rms(together.T, weights))]))
    return picks
