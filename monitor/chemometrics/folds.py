"""Rows with one id are one sample: they share a fold and count once."""

from collections.abc import Sequence

import numpy as np

from monitor.spectrum import Array, Indices


def sample_numbers(ids: Sequence[str]) -> Indices:
    """0, 1, 2 ... in order of first appearance."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in ids], dtype=np.intp)


def replicate_weights(ids: Sequence[str]) -> Array:
    samples = sample_numbers(ids)
    return 1 / np.bincount(samples)[samples]


def deal(ids: Sequence[str], count: int) -> Indices:
    """A fold per row. Samples are dealt out in turn, so a table in order of time or value splits evenly."""
    return sample_numbers(ids) % count


def rms(errors: Array, weights: Array) -> Array:
    """Root mean square over the rows."""
    return np.asarray(np.sqrt(weights @ errors**2 / weights.sum()))
