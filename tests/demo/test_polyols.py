import numpy as np

from monitor.chemometrics import calibration
from monitor.demo import polyols
from tests.polyol_site import flagged, rmsep, samples


def test_a_seed_gives_the_same_samples():
    assert np.array_equal(samples(5, seed=3).spectra, samples(5, seed=3).spectra)
    assert not np.array_equal(samples(5, seed=3).spectra, samples(5, seed=4).spectra)


def test_a_model_of_the_first_family_knows_neither_the_second_nor_an_empty_vial():
    model, _ = calibration.calibrate(samples(75, seed=0), polyols.AXIS, calibration.Options())
    first, second = samples(100, seed=1), samples(100, seed=2, family=2)
    assert rmsep(model, first) < 1.5 * polyols.LAB_ERROR
    assert flagged(model, first) <= 0.05
    assert rmsep(model, second) > 2 * rmsep(model, first)
    assert set(model.score(second.spectra).status) == {"new_variance"}
    assert model.score(polyols.bad_scan(np.random.default_rng(0))).status == ["bad_scan"]
