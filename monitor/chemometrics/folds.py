"""Rows with one id are one sample: they share a fold and count once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from monitor.spectrum import Array, Indices, Mask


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


@dataclass(frozen=True, eq=False)
class Rows:
    """The spectra that have a value for one property."""

    numbers: Indices  # in the table that they came from
    ids: tuple[str, ...]
    spectra: Array
    y: Array

    def __getitem__(self, which: Mask) -> "Rows":
        ids = tuple(name for name, wanted in zip(self.ids, which, strict=True) if wanted)
        return Rows(self.numbers[which], ids, self.spectra[which], self.y[which]) if not which.all() else self

    def with_values(self, y: Array) -> "Rows":
        return Rows(self.numbers, self.ids, self.spectra, y)

    @cached_property
    def weights(self) -> Array:
        return replicate_weights(self.ids)

    @cached_property
    def samples(self) -> int:
        return len(set(self.ids))

    def folds(self, count: int = 10) -> Indices:
        return deal(self.ids, count)
