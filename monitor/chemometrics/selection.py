"""The published ways to choose samples from their spectra alone. Each gives rows, in the order chosen."""

from collections.abc import Sequence

import numpy as np

from monitor.spectrum import Array, Mask


def kennard_stone(x: Array, count: int, chosen: Sequence[int] = ()) -> list[int]:
    """The farthest pair, then always the row farthest from its nearest pick (Kennard and Stone 1969).

    It goes on from the rows already `chosen`, which are not given again.
    """
    distances, picks, free = _squared_distances(x), list(chosen), np.ones(len(x), bool)
    free[picks] = False
    while len(picks) < len(chosen) + count and free.any():
        picks += _take(distances, picks, free)
    return picks[len(chosen) :][:count]


def duplex(x: Array, count: int, chosen: Sequence[int] = ()) -> tuple[list[int], list[int]]:
    """Two sets that take Kennard-Stone steps in turn (Snee 1977). The first goes on from `chosen`.

    The first has `count` rows if there are so many: the second gives way when they run short.
    """
    distances, first, free = _squared_distances(x), list(chosen), np.ones(len(x), bool)
    second: list[int] = []
    free[first] = False
    while len(first) < len(chosen) + count and free.any():
        first += _take(distances, first, free)
        if free.any():
            second += _take(distances, second, free)
    order = first[len(chosen) :] + second
    return order[:count], [row for row in second if row not in order[:count]][:count]


def mahalanobis(scores: Array, count: int) -> list[int]:
    """The rows farthest from the calibration's centre, given its scores of unit variance."""
    return [int(row) for row in np.argsort(-np.vecdot(scores, scores), kind="stable")[:count]]


def central(x: Array) -> int:
    """Where Kennard-Stone starts when there will be very few picks."""
    return int(np.linalg.norm(x - x.mean(axis=0), axis=1).argmin())


def _take(distances: Array, picks: list[int], free: Mask) -> list[int]:
    """The next of the free rows for a set, which are then no longer free."""
    rows = np.flatnonzero(free)
    if picks:
        taken = [int(rows[distances[picks][:, rows].min(axis=0).argmax()])]
    else:
        pair = np.divmod(distances[np.ix_(rows, rows)].argmax(), len(rows))
        taken = sorted({int(rows[end]) for end in pair})
    free[taken] = False
    return taken


def _squared_distances(x: Array) -> Array:
    x = x - x[:1]
    squares = np.vecdot(x, x)
    distances: Array = squares[:, None] + squares - 2 * x @ x.T
    return distances
