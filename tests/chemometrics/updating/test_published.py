import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from monitor.chemometrics.updating import published
from monitor.demo.polyols import PROPERTY
from tests.polyol_site import build, calibrated, flagged, lesson, rmsep, samples

EPISODE, LATER = samples(20, seed=1, family=2), samples(200, seed=2, family=2)


@pytest.mark.parametrize("weight", [1, 4])
def test_it_is_pls_on_the_calibration_and_copies_of_the_added_samples(weight):
    model, known = calibrated()
    step, data = model.domains[0].envelopes[0].preprocessing, known + EPISODE[np.tile([0, 1, 2], weight)]
    oracle = PLSRegression(5, scale=False).fit(step(data.spectra), data.values[PROPERTY])
    updated = build(lesson(EPISODE), method="published", weight=weight).model
    assert updated.score(LATER.spectra).value[:, 0] == pytest.approx(oracle.predict(step(LATER.spectra)))
    assert flagged(updated, LATER) <= 0.05
    assert updated.domains[1].predictors[PROPERTY].error == pytest.approx(rmsep(updated, LATER), rel=0.6)


@pytest.mark.parametrize("name", ["aic", "icomp", "h-error"])
def test_a_criterion_finds_how_many_factors_there_are(name):
    chance = np.random.default_rng(0)
    amounts = chance.normal(size=(400, 3)) * [9, 3, 1]
    x = amounts @ np.linalg.qr(chance.normal(size=(4, 3))).Q.T + chance.normal(0, 0.01, (400, 4))
    noise = chance.normal(0, 0.3, 400)
    y = amounts @ [1 / 9, 1 / 3, 1] + noise - x @ np.linalg.lstsq(x, noise)[0]  # none of which x explains
    assert published.criterion(name, x, y, np.ones(400), x, 4).argmin() + 1 == 3


def test_aic_is_its_formula():
    data = samples(30, seed=3)
    x, y = data.spectra, data.values[PROPERTY]
    squares = np.sum((y - PLSRegression(2, scale=False).fit(x, y).predict(x)) ** 2)
    assert published.criterion("aic", x, y, np.ones(30), x, 2)[1] == pytest.approx(
        30 * np.log(squares / 30) + 6
    )
