"""Spectra with reference values."""

from dataclasses import dataclass

import numpy as np

from monitor.spectrum import Array, Indices, Mask


@dataclass(frozen=True, eq=False)
class Labelled:
    """A row per spectrum, on the model's axis. Rows with one id are replicates. A missing value is NaN."""

    ids: tuple[str, ...]
    spectra: Array
    values: dict[str, Array]

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: Indices | Mask | slice) -> "Labelled":
        ids = tuple(self.ids[row] for row in np.arange(len(self))[rows])
        return Labelled(ids, self.spectra[rows], {name: cells[rows] for name, cells in self.values.items()})

    def __add__(self, other: "Labelled") -> "Labelled":
        values = {
            name: np.concatenate([self.column(name), other.column(name)])
            for name in self.values | other.values
        }
        return Labelled(self.ids + other.ids, np.vstack([self.spectra, other.spectra]), values)

    def column(self, name: str) -> Array:
        return self.values.get(name, np.full(len(self), np.nan))

    def having(self, name: str) -> "Labelled":
        return self[np.isfinite(self.column(name))]
