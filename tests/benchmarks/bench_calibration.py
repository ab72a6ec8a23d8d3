"""Calibration with no options: its accuracy and limits on public data beside two baselines, and its speed."""

import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy.signal import savgol_filter
from scipy.stats import f as fisher
from sklearn.cross_decomposition import PLSRegression

from monitor import cross_validate
from monitor.chemometrics.calibration import Options, calibrate
from monitor.chemometrics.labelled import Labelled
from monitor.spectrum import Axis
from tests.benchmarks.measure import cost, show
from tests.shared import data_set

CASES = [  # data set, property, calibration size, which rows
    ("corn", "protein", 55, {"instrument": "m5"}),
    ("corn", "oil", 55, {"instrument": "mp5"}),
    ("corn", "moisture", 55, {"instrument": "mp6"}),
    ("tablets", "assay", 155, {"instrument": 1}),
    ("wheat", "protein", 150, {"instrument": "A4"}),
    ("milk", "protein", 200, {"week": 1}),
    ("diesel", "d4052", 200, {}),
    ("diesel", "cn", 200, {}),
    ("tecator", "fat", 120, {}),
    ("gasoline", "octane", 40, {}),
    ("wulfert", "ethanol", 60, {}),
]
SEEDS = range(10, 14)
COLUMNS = "RMSEP", "/ plain", "/ elimination", "stated / real", "covered", "flagged", "classical", "band seen"


def simulated(count, points):
    """Sixty overlapping bands, each fainter than the last."""
    chance, x = np.random.default_rng(0), np.linspace(1000, 2500, points)
    amounts = chance.normal(size=(count, 60)) * 0.9 ** np.arange(60)
    bands = np.exp(-0.5 * ((x - chance.permutation(np.linspace(1000, 2500, 60))[:, None]) / 15) ** 2)
    spectra = 0.02 * amounts @ bands + np.sin(x / 200) + chance.normal(0, 2e-4, (count, points))
    y = amounts @ chance.normal(size=60) + chance.normal(0, 0.1, count)
    return Axis(x), Labelled(tuple(f"s{n}" for n in range(count)), spectra, {"y": y})


class Baseline:
    """scikit-learn's PLS at the least RMSECV, with classical limits that should flag 1 % in all."""

    def __init__(self, x, y, factors=None):
        errors = cross_validate(x, y, factors or 20, np.arange(len(y)) % 5) - y[:, None]
        curve = np.sqrt(np.mean(errors**2, axis=0))
        self.factors = factors or int(curve.argmin()) + 1
        self.x, self.y, self.rmsecv = x, y, curve[self.factors - 1]

    def fitted(self):
        return PLSRegression(self.factors, scale=False).fit(self.x, self.y)

    def distances(self, x):
        """Q and T², each over its limit."""
        model, n, a, both = self.fitted(), len(self.y), self.factors, np.vstack([self.x, x])
        scores = model.transform(both)
        q = np.sum((both - model.inverse_transform(scores)) ** 2, axis=1)
        t2 = np.sum(scores**2 / scores[:n].var(axis=0, ddof=1), axis=1)
        return q[n:] / np.quantile(q[:n], 0.995), t2[n:] * (n - a) / (
            a * (n - 1) * fisher.ppf(0.995, a, n - a)
        )

    def after_elimination(self):
        nearest = np.argsort(np.hypot(*self.distances(self.x)))
        subsets = (np.sort(nearest[:count]) for count in range(len(nearest), int(0.85 * len(nearest)), -1))
        return min((Baseline(self.x[r], self.y[r], self.factors) for r in subsets), key=lambda b: b.rmsecv)


def trial(axis, data, name, size, seed):
    data = data[np.random.default_rng(seed).permutation(len(data))]
    train, test = data[:size], data[size : size + 300]
    y, truth = train.values[name], test.values[name]
    model, calibration = calibrate(train, axis, Options())
    scores, plain = model.score(test.spectra), Baseline(train.spectra, y)
    curved, curved_test = (savgol_filter(part.spectra, 15, 2, 2) for part in (train, test))
    eliminated = Baseline(curved, y).after_elimination().fitted().predict(curved_test)
    predictions = scores.value[:, 0], plain.fitted().predict(test.spectra), eliminated
    ours, *theirs = (np.sqrt(np.mean((predicted - truth) ** 2)) for predicted in predictions)
    centres = np.random.default_rng(seed).uniform(0.05, 0.95, (len(test), 1))
    band = np.exp(-0.5 * ((np.linspace(0, 1, len(axis.x)) - centres) / 0.015) ** 2)
    return (
        ours,
        *(ours / error for error in theirs),
        calibration.fits[name].expected_error / ours,
        np.mean((scores.low[:, 0] <= truth) & (truth <= scores.high[:, 0])),
        np.mean(~scores.usable),
        np.mean(np.maximum(*plain.distances(test.spectra)) > 1),
        np.mean(~model.score(test.spectra + band * train.spectra.std(axis=0).mean()).usable),
    )


def averaged(rows):
    """Errors and their ratios by the geometric mean, and shares by the plain one."""
    columns = np.transpose(rows)
    return [*map(geometric_mean, columns[:4]), *columns[4:].mean(axis=1)]


def accuracy():
    print(" " * 26, *(f"{title:>13}" for title in COLUMNS))
    rows = []
    for source, name, size, where in CASES:
        axis, data = data_set(source, name, **where)
        rows.append(averaged([trial(axis, data.having(name), name, size, seed) for seed in SEEDS]))
        print(f"  {f'{source} {name}, {size}':24}", *(f"{figure:13.3g}" for figure in rows[-1]), flush=True)
    print(f"  {'all':24}", " " * 13, *(f"{figure:13.3g}" for figure in averaged(rows)[1:]))


def speed():
    command = Path(sys.executable).with_name("nirwatch")
    for count, points, seconds in (150, 700, 3), (500, 1000, 10), (10_000, 1000, 120):
        axis, data = simulated(count, points)
        with tempfile.TemporaryDirectory() as folder:
            table = np.column_stack([np.arange(count), data.values["y"], data.spectra])
            header = ",".join(["sample_id", "y", *map(str, axis.x)])
            np.savetxt(Path(folder, "table.csv"), table, "%.7g", ",", header=header, comments="")
            cost([command, "init"], folder)
            taken = cost([command, "calibrate", "table.csv", "--property", "y"], folder)
        show(f"nirwatch calibrate, {count} x {points}", taken.seconds, "s", at_most=seconds)
    show("and its peak memory", taken.megabytes, "MB", at_most=2000)


def main():
    accuracy()
    speed()
