"""A small made-up plant, with real files and a real database, for tests that need no real data."""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from click.testing import CliRunner

from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.options import Options
from monitor.cli import nirwatch
from monitor.workflows import calibrate, ingest, learning, scans, setup
from monitor.workflows.site import Site

COMMAND = [sys.executable, "-m", "monitor"]
X = np.arange(1100.0, 1700.0, 5)


def band(centre, width):
    return np.exp(-0.5 * ((X - centre) / width) ** 2)


PROTEIN, OIL, WATER = band(1200, 30) + 0.6 * band(1510, 25), band(1390, 35), band(1450, 40) + band(1620, 30)
# What a change adds to every spectrum. Each one overlaps the protein bands, so it also biases the model.
CHANGES = [0.03 * (band(centre, 14) + 0.5 * PROTEIN) for centre in (1290, 1570, 1150, 1345, 1665)]


def material(count, prefix="s", change=0.0, seed=None):
    """Samples with protein near 10 and oil near 4. The same prefix gives the same samples."""
    chance = np.random.default_rng(list(prefix.encode()) if seed is None else seed)
    protein, oil, water = (chance.uniform(low, high, count) for low, high in [(8, 12), (3, 5), (9, 13)])
    spectra = 0.02 * (np.outer(protein, PROTEIN) + np.outer(oil, OIL) + np.outer(water, WATER))
    spectra += 0.3 + chance.normal(0, 0.01, (count, 1)) + chance.normal(0, 3e-4, spectra.shape) + change
    values = {"protein": protein + chance.normal(0, 0.05, count), "oil": oil + chance.normal(0, 0.03, count)}
    return Labelled(tuple(f"{prefix}{n:03d}" for n in range(count)), spectra, values)


def spectrum_text(y, x=X):
    return "wavelength,absorbance\n" + "".join(f"{a:.10g},{b:.8g}\n" for a, b in zip(x, y, strict=True))


def table_text(data, *properties, x=X):
    rows = [["sample_id", *properties, *x.tolist()]]
    for n, name in enumerate(data.ids):
        rows.append([name, *(data.values[p][n] for p in properties), *data.spectra[n].tolist()])
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


class Plant:
    """The fixture `plant` is a fresh one, and `calibrated` has a model for protein."""

    def __init__(self, root):
        self.root, self.config, self.incoming = (
            Path(root),
            Path(root, "nirwatch.toml"),
            Path(root, "incoming"),
        )
        self.site = setup.initialise(self.config)

    def configure(self, text):
        """Replace the settings."""
        self.config.write_text(text)
        self.site.db.close()
        self.site = Site(self.config)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def calibrate(self, *properties, data=None, product=None):
        properties = properties or ("protein",)
        table = self.write("calibration.csv", table_text(data or material(60, "cal"), *properties))
        options = Options(factors=4, preprocess="none")
        return calibrate.calibrate(self.site, table, properties, options, product=product).version

    def measure(self, data):
        """A file per sample in the watched folder."""
        for name, y in zip(data.ids, data.spectra, strict=True):
            self.write(f"incoming/{name}.csv", spectrum_text(y))

    def log(self, data, at=None, step=1e-5):
        """Straight into the log, as the daemon would put them, measured `step` seconds apart until `at`."""
        batch, at = ingest.Batch(), at or time.time()
        for n, (name, y) in enumerate(zip(data.ids, data.spectra, strict=True), 1 - len(data)):
            batch.add(self.site, scans.File(f"{name}.csv", spectrum_text(y).encode(), at + n * step))
        return ingest.log(self.site, batch).results

    def log_file(self, name, text, at=None):
        """Likewise one file, whatever it holds."""
        batch = ingest.Batch()
        batch.add(self.site, scans.File(name, text.encode(), at or time.time()))
        ingest.log(self.site, batch)

    def learn(self):
        learning.learn(self.site)

    def answer(self, data, *properties, count=None, only=None):
        """The lab measures the first requests, or the samples named, from `data`. Returns their ids."""
        properties = properties or ("protein",)
        wanted = (
            only or [row["sample_id"] for row in self.rows("queue") if row["sample_id"] in data.ids][:count]
        )
        rows = [[name, *(data.values[p][data.ids.index(name)] for p in properties)] for name in wanted]
        text = "".join(",".join(map(str, row)) + "\n" for row in [["sample_id", *properties], *rows])
        self("lab", "import", self.write("lab.csv", text))
        return wanted

    def version(self):
        return self.site.active().version.id

    def alarms(self):
        return [alarm.key for alarm in self.site.state().alarms]

    def scores(self, data):
        return self.site.active().model.score(data.spectra)

    def rmsep(self, data):
        """Of the active model's first property."""
        errors = self.scores(data).value[:, 0] - data.values[self.site.active().model.properties[0]]
        return float(np.sqrt(np.mean(errors**2)))

    def attempt(self, *arguments, **options):
        """A command in this process. A traceback fails the test."""
        words = ["--config", str(self.config), *map(str, arguments)]
        return CliRunner().invoke(nirwatch, words, catch_exceptions=False, **options)

    def __call__(self, *arguments):
        done = self.attempt(*arguments)
        assert done.exit_code == 0, done.output
        return done.stdout

    def rows(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--json").splitlines()]

    def error(self, *arguments):
        done = self.attempt(*arguments)
        assert done.exit_code != 0, done.output
        return done.stderr

    def start(self, *arguments, **options):
        """A command as a process of its own."""
        return subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=self.root, **options)
