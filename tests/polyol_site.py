"""A model of the first polyol family, and changes for it to learn."""

from dataclasses import replace
from functools import cache

import numpy as np

from monitor.chemometrics import calibration, updating
from monitor.chemometrics.model import WARNING
from monitor.chemometrics.updating import Lesson, Options
from monitor.demo import polyols
from monitor.demo.polyols import PROPERTY

NONE = np.zeros((0, len(polyols.AXIS.x)))


def samples(count, seed, family=1, band=None, height=0.05, bias=0.0):
    """`band` adds one at that wavelength, and `bias` is the lab's."""
    data = polyols.samples(count, np.random.default_rng(seed), family, prefix=f"{seed}-")
    added = height * np.exp(-0.5 * ((polyols.AXIS.x - band) / 15) ** 2) if band else 0
    return replace(data, spectra=data.spectra + added, values={PROPERTY: data.values[PROPERTY] + bias})


def with_double(data):
    """A second property."""
    return replace(data, values={**data.values, "double": 2 * data.values[PROPERTY]})


def calibrated(double=False):
    return _calibrated(double)


@cache
def _calibrated(double):
    data = samples(60, seed=0)
    options = calibration.Options(factors=5, preprocess="snv+d1")
    model, record = calibration.calibrate(with_double(data) if double else data, polyols.AXIS, options)
    return model, record.clean()


def lesson(data, count=3, episode=1):
    return Lesson(episode, data.spectra, data[:count])


def build(taught, model=None, others=(), **options):
    first, known = calibrated("double" in taught.references.values)
    return updating.build(model or first, known, others, taught, Options(**options))


@cache
def with_second_family():
    return build(lesson(samples(20, seed=1, family=2))).model


def rmsep(model, data):
    return np.sqrt(np.mean((model.score(data.spectra).value[:, 0] - data.values[PROPERTY]) ** 2))


def flagged(model, data):
    return np.mean(model.score(data.spectra).level > WARNING)
