"""The real data beside the checkout. Without it a test skips, except under CI."""

import csv
import gzip
import os
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from monitor.chemometrics.labelled import Labelled
from monitor.spectrum import Axis

SHARED = Path(__file__).resolve().parents[2] / "shared"


def shared(name):
    path = SHARED / name
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is missing")
    return path


@cache
def _table(name):
    with gzip.open(shared(f"data/{name}.csv.gz"), "rt", newline="") as file:
        header, *rows = csv.reader(file)
    return header, np.array(rows)


def data_set(name, *properties, **where):
    """`data_set("corn", "protein", instrument="m5")` gives an Axis and a Labelled."""
    header, cells = _table(name)
    for column, wanted in where.items():
        cells = cells[cells[:, header.index(column)] == str(wanted)]
    first = next(n for n, title in enumerate(header) if title[0].isdigit())
    values = {p: np.array([float(cell or "nan") for cell in cells[:, header.index(p)]]) for p in properties}
    data = Labelled(tuple(cells[:, 0].tolist()), cells[:, first:].astype(float), values)
    return Axis(np.array(header[first:], dtype=float)), data
