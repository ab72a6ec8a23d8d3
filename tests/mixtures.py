"""Simulated mixtures of five components, and the values that R gives for gasoline."""

import json
from functools import cache

import numpy as np

from monitor.chemometrics.calibration import Options, calibrate
from monitor.chemometrics.labelled import Labelled
from monitor.spectrum import Axis
from tests.shared import data_set, shared

AXIS = Axis(np.linspace(1000, 2190, 120))
NOISE = 0.02  # of a reference value
PLAIN = Options(factors=4, preprocess="none", outliers="keep")


def band(centre, width=60):
    return np.exp(-0.5 * ((AXIS.x - centre) / width) ** 2)


def mixtures(count, seed=0, properties=("fat",)):
    chance = np.random.default_rng(seed)
    amounts = chance.normal(1, 0.2, (count, 5))
    spectra = amounts @ [band(centre) for centre in (1200, 1330, 1550, 1700, 1950)]
    spectra += chance.normal(0, 0.02, (count, 1)) + chance.normal(0, 3e-4, spectra.shape)
    values = {name: 10 * amounts[:, n] + chance.normal(0, NOISE, count) for n, name in enumerate(properties)}
    return Labelled(tuple(f"s{n}" for n in range(count)), spectra, values)


@cache
def calibrated():
    """A model of fat and water, with no options, and its calibration. The fat of s7 is mistyped."""
    data = mixtures(60, properties=("fat", "water"))
    data.values["fat"][7] *= 10
    return calibrate(data, AXIS, Options())


def gasoline():
    """The axis, the training rows, the test rows, and what R's pls and mdatools make of them."""
    axis, data = data_set("gasoline", "octane")
    return axis, data[:50], data[50:], json.loads(shared("data/gasoline_from_r.json").read_text())
