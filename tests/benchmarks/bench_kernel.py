"""The Python interface, on one thread. Cross-validation runs beside the faster of ikpls's two algorithms."""

from contextlib import redirect_stdout
from functools import partial
from statistics import geometric_mean

import numpy as np
from ikpls.fast_cross_validation.numpy import PLS

from monitor import PLSRegressor, cross_validate
from monitor.chemometrics.calibration import Options, calibrate
from tests.benchmarks.bench_calibration import simulated
from tests.benchmarks.measure import best_time, show

SHAPES = [  # spectra, points, folds, factors
    (80, 700, 80, 15),
    (516, 100, 5, 14),
    (155, 650, 10, 20),
    (500, 1050, 10, 20),
    (10_000, 300, 10, 30),
    (2000, 2000, 10, 20),
]


def ikpls(algorithm, x, y, factors, folds):
    model = PLS(algorithm=algorithm, scale_X=False, scale_Y=False)
    with redirect_stdout(None):
        model.cross_validate(x, y, factors, folds, lambda _, predicted: predicted, n_jobs=1, verbose=0)


def main():
    ratios = []
    for count, points, folds, factors in SHAPES:
        _, data = simulated(count, points)
        problem = data.spectra, data.values["y"], factors, np.arange(count) % folds
        ours = best_time(partial(cross_validate, *problem))
        ratios.append(min(best_time(partial(ikpls, algorithm, *problem), 2) for algorithm in (1, 2)) / ours)
        what = f"{count} x {points}, {folds} folds, {factors} factors, in {1000 * ours:.1f} ms"
        show(what, ratios[-1], "x ikpls", at_least=1)
    show("geometric mean", geometric_mean(ratios), "x ikpls", at_least=3)

    axis, data = simulated(5000, 700)
    model, _ = calibrate(data[:150], axis, Options())
    for count in 1, 500, 5000:
        show(f"score {count} x 700", 1000 * best_time(partial(model.score, data.spectra[-count:]), 9), "ms")
    for count in 150, 1500:
        fit = partial(PLSRegressor().fit, data.spectra[:count], data.values["y"][:count])
        show(f"PLSRegressor.fit, {count} x 700", 1000 * best_time(fit), "ms")
