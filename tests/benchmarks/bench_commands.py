"""Commands on 150 spectra of 700 points and on 1,500, start-up included."""

import shlex
import tempfile
from pathlib import Path

from tests.benchmarks.bench_calibration import simulated
from tests.benchmarks.bench_updating import changed
from tests.benchmarks.measure import compare, cost, show
from tests.plant import COMMAND, spectrum_text, table_text

STEPS = [
    "init",
    "inspect old.csv",
    "calibrate old.csv --property y",
    "score new.csv",
    "validate new.csv --report validation.html",
    "model report",
    "model export site.model",
    "model import site.model",
    "model activate 2",
    "model rollback",
    "run --once",
    "queue",
    "lab import lab.csv",
    "run --once",
    "study old.csv new.csv --property y --splits 1",
]


def main():
    with tempfile.TemporaryDirectory() as folder:
        roots = [prepare(Path(folder, str(count)), count) for count in (150, 1500)]
        for words in STEPS:
            compare(words, *(cost([*COMMAND, *shlex.split(words)], root) for root in roots))
        for words, bar in ("--help", 0.3), ("score incoming/s150.csv", 0.6), ("demo", 60):
            show(words, min(cost([*COMMAND, *words.split()], roots[0]) for _ in range(3)).seconds, "s", bar)


def prepare(root, count):
    """Old material to calibrate on, and as much new material: a table, files and reference values."""
    axis, data = simulated(2 * count, 700)
    old, new = data[:count], changed(data[count:], 0.4)
    files = {"old.csv": table_text(old, "y", x=axis.x), "new.csv": table_text(new, "y", x=axis.x)}
    files["lab.csv"] = "sample_id,y\n" + "".join(map("{},{}\n".format, new.ids, new.values["y"]))
    files |= {
        f"incoming/{name}.csv": spectrum_text(y, axis.x) for name, y in zip(new.ids, new.spectra, strict=True)
    }
    (root / "incoming").mkdir(parents=True)
    for name, text in files.items():
        (root / name).write_text(text)
    return root
