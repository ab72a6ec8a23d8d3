import numpy as np
import pytest

from monitor.chemometrics.calibration import Options, calibrate
from monitor.chemometrics.explanation import explain
from tests.mixtures import AXIS, PLAIN, band, calibrated, mixtures

SPECTRUM = mixtures(1, 5).spectra[0]


@pytest.mark.parametrize("centre", [1080, 1450, 2080])
def test_a_foreign_band_is_named(centre):
    found = explain(calibrated()[0], SPECTRUM + 0.05 * band(centre, 12))
    assert found.status == "new_variance"
    assert centre - 80 < found.q.bands[0].low < centre < found.q.bands[0].high < centre + 80
    assert f"{found.q.bands[0].low:.0f}-{found.q.bands[0].high:.0f} nm" in found.summary


def test_the_contributions_add_up_to_the_reported_q_and_t2():
    model, _ = calibrate(mixtures(30), AXIS, PLAIN)
    found, scores = explain(model, SPECTRUM), model.score(SPECTRUM)
    assert (found.q.parts.sum(), found.t2.parts.sum()) == pytest.approx((scores.q[0, 0], scores.t2[0, 0]))
    assert (found.t2.parts >= 0).all()


def test_too_much_of_a_known_component_shows_in_t2_at_its_band():
    model, _ = calibrate(mixtures(60), AXIS, Options(factors=6, preprocess="none"))
    found = explain(model, SPECTRUM + 3 * band(1950))
    assert found.t2.value > found.t2.limit
    assert found.t2.bands[0].low < 1950 < found.t2.bands[0].high


def test_a_bad_scan_is_explained_by_its_fault():
    found = explain(calibrated()[0], np.zeros(120))
    assert found.q is None and "empty cup" in found.summary
