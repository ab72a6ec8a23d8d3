import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from monitor.chemometrics.domain import Limits
from monitor.chemometrics.model import Model
from monitor.errors import MismatchError
from tests.mixtures import band, calibrated, mixtures

NEW = mixtures(300, 2).spectra


def with_domains(*domains):
    return Model(calibrated()[0].axis, calibrated()[0].scan_test, domains)


def domain(q=(1e9, 1e9), t2=(1e9, 1e9), episode=0, **changes):
    """The calibration's, with these limits on every envelope and these changes to its predictor of fat."""
    first = calibrated()[0].domains[0]
    envelopes = tuple(replace(each, q=Limits(*q), t2=Limits(*t2)) for each in first.envelopes)
    predictors = first.predictors | {"fat": replace(first.predictors["fat"], **changes)}
    return replace(first, envelopes=envelopes, predictors=predictors, episode=episode)


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({}, "ok"),
        ({"q": (1e-30, 1e9)}, "warning"),
        ({"t2": (1e-30, 1e9)}, "warning"),
        ({"t2": (1e-30, 1e-30)}, "extrapolation"),
        ({"span": (100, 200)}, "extrapolation"),
        ({"q": (1e-30, 1e-30), "t2": (1e-30, 1e-30)}, "new_variance"),
    ],
)
def test_the_status_follows_the_limits_and_a_flagged_number_is_not_usable(changes, status):
    scores = with_domains(domain(**changes)).score(NEW[0])
    assert scores.status == [status]
    assert scores.usable.tolist() == [[status in ("ok", "warning")] * 2]


def test_a_bad_scan_gets_no_number_and_leaves_its_neighbours_alone():
    model, spectra = calibrated()[0], NEW.copy()
    spectra[1] = np.nan
    scores = model.score(spectra)
    assert scores.status[1] == "bad_scan" and np.isnan(scores.value[1]).all() and not scores.usable[1].any()
    for row in 0, 2, 299:
        alone = model.score(NEW[row])
        assert_allclose([scores.value[row], scores.q[row]], [alone.value[0], alone.q[0]], rtol=1e-8)


def test_the_prediction_is_the_weighted_sum_of_the_equations():
    first = calibrated()[0].domains[0]
    for found, predictor in zip(first.predict(NEW).T, first.predictors.values(), strict=True):
        parts = [
            e.weight * (e.preprocessing(NEW) @ e.coefficients + e.intercept) for e in predictor.equations
        ]
        assert_allclose(found, sum(parts))


def test_the_newest_domain_that_accepts_a_spectrum_judges_it_or_else_the_nearest():
    tight, tighter = (1e-20, 1e-20), (1e-30, 1e-30)
    assert with_domains(domain(), domain(episode=1)).score(NEW[0]).domain == 1
    assert with_domains(domain(), domain(tight, episode=1)).score(NEW[0]).domain == 0
    assert with_domains(domain(tight), domain(tighter, episode=1)).score(NEW[0]).domain == 0


def test_a_property_without_reference_values_is_not_usable_and_takes_no_spectra():
    lacking = domain(episode=1, referenced=False)
    assert with_domains(domain(), lacking).score(NEW[0]).usable.all()
    assert with_domains(domain((1e-30, 1e-30)), lacking).score(NEW[0]).usable.tolist() == [[False, True]]


def test_the_interval_widens_away_from_the_centre():
    centre = NEW.mean(axis=0)
    scores = calibrated()[0].score([centre, centre + band(1200)])
    near, far = (scores.high - scores.low)[:, 0]
    assert far > 1.05 * near


def test_no_spectra_give_no_scores():
    assert calibrated()[0].score(NEW[:0]).value.shape == (0, 2)


def test_spectra_on_another_axis_are_refused():
    with pytest.raises(MismatchError, match="120 points"):
        calibrated()[0].score(NEW[:, 1:])


def test_loading_a_model_imports_no_slow_library():
    code = "import sys, monitor; monitor.load_model; print({'scipy', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
