"""A site with a long history, built quickly: short spectra, scored and logged as the daemon would.

`python -m tests.benchmarks.big_site FOLDER [COUNT]` leaves one to look at.
"""

import atexit
import hashlib
import shutil
import sys
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from monitor.chemometrics.options import Options
from monitor.spectrum import Spectrum
from monitor.workflows import calibrate, ingest, references
from monitor.workflows.naming import Names
from monitor.workflows.scans import Scan
from storage import clock
from tests.plant import Plant, X, material, table_text

STEP = timedelta(seconds=30)  # a million results are then nearly a year
LAB_EVERY = 500  # results to a reference value


def sample_id(number):
    return f"lot{number:07d}"


def build(root, count=1_000_000, properties=("protein",), batch=500, stride=5):
    """A Plant whose last result was measured now. `batch` results share a record.

    Its spectra keep every `stride`th of the plant's 120 points.
    """
    Path(root).mkdir(parents=True, exist_ok=True)
    plant, x = Plant(root), X[::stride].copy()
    settings = plant.config.read_text()
    plant.configure("[lab]\nkeep_days = 36500")  # or all but the last week would be logged as late
    data = material(60, "cal")
    data = replace(data, spectra=data.spectra[:, ::stride])
    table = plant.write("calibration.csv", table_text(data, *properties, x=x))
    calibrate.calibrate(plant.site, table, properties, Options(factors=4, preprocess="none"))
    start = datetime.now(UTC) - count * STEP
    for first in range(0, count, batch):
        data = material(min(batch, count - first), seed=first)
        spectra = enumerate(data.spectra[:, ::stride], first)
        ingest.log(plant.site, ingest.Batch([_scan(n, x, y, start + n * STEP) for n, y in spectra]))
        for n in range(-first % LAB_EVERY, len(data), LAB_EVERY):
            values = {name: f"{data.values[name][n]:.2f}" for name in properties}
            references.enter(plant.site, sample_id(first + n), values)
    plant.configure(settings)
    return plant


@cache
def shared(count):
    """One that lasts as long as this process, for the benchmarks that need it."""
    root = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, root)
    plant = build(root, count)
    plant.learn()
    plant.site.db.close()
    return plant


def _scan(number, x, y, moment):
    name = sample_id(number)
    digest = hashlib.sha256(name.encode()).digest()
    source = f"{moment:%Y-%m-%d}/{name}.csv"
    return Scan(Spectrum(x, y), Names(name), clock.stamp(moment), source, digest, digest[:16], alone=True)


if __name__ == "__main__":
    build(sys.argv[1], *map(int, sys.argv[2:])).site.db.close()
