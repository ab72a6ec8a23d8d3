"""The functions for notebooks. They check what they are given, which the chemometrics does not."""

from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from monitor.chemometrics import pls
from monitor.chemometrics.model import Model
from monitor.chemometrics.version import Version
from monitor.spectrum import Array


def cross_validate(X: ArrayLike, y: ArrayLike, factors: int, folds: ArrayLike) -> Array:
    """Held-out predictions of mean-centred PLS1, shape (rows, factors). `folds` has a fold number per row.

    Past the number of factors that a fold's training rows can supply, its predictions stay as they were.
    """
    spectra, values, labels = np.asarray(X, dtype=float), np.asarray(y, dtype=float), np.asarray(folds)
    if values.shape[1:] == (1,):
        values = values[:, 0]
    if spectra.ndim != 2 or not spectra.size or not values.shape == labels.shape == spectra.shape[:1]:
        raise ValueError(
            f"X, y and folds have the shapes {spectra.shape}, {values.shape} and {labels.shape}; "
            "give a row of X, a value and a fold number for each sample."
        )
    if not np.isfinite(np.vdot(spectra, spectra) + values @ values):
        raise ValueError("X or y has values that are missing or infinite; leave out those rows.")
    if factors < 1:
        raise ValueError(f"factors is {factors}; give 1 or more.")
    names, numbers = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        raise ValueError("All rows are in one fold, which leaves none to fit; give at least two folds.")
    return pls.cross_validate(spectra, values, factors, numbers)


def load_model(path: str | PathLike[str]) -> Model:
    """From a file that `nirwatch model export` wrote."""
    return Version.from_bytes(Path(path).read_bytes()).model
