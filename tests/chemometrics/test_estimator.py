import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from monitor import PLSRegressor
from tests.mixtures import band, gasoline, mixtures

DATA = mixtures(60)
X, Y = DATA.spectra, DATA.values["fat"]


def test_it_passes_the_checks_of_scikit_learn():
    assert {check["status"] for check in check_estimator(PLSRegressor(), on_skip=None)} <= {
        "passed",
        "skipped",
    }


def test_it_can_be_tuned_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(with_std=False), PLSRegressor())
    search = GridSearchCV(pipeline, {"plsregressor__factors": [1, 6]}, cv=3).fit(X, Y)
    assert search.best_estimator_[-1].factors_ == 6 and search.best_score_ > 0.999


def test_its_coefficients_and_distances_equal_r():
    _, train, test, r = gasoline()
    fitted, wanted = PLSRegressor(4).fit(train.spectra, train.values["octane"]), r["at_4_factors"]
    assert_allclose(fitted.coef_, wanted["coefficients"], atol=1e-10)
    assert_allclose(fitted.distances(test.spectra), [wanted["q_test"], wanted["t2_test"]])


def test_it_flags_foreign_material_and_little_else():
    fitted, new = PLSRegressor().fit(X, Y), mixtures(500, 1).spectra
    assert fitted.flagged(new).mean() < 0.03
    assert fitted.flagged(new + 0.05 * band(1850, 15)).all()


def test_replicates_in_a_group_do_not_flatter_it():
    twice = PLSRegressor().fit(X.repeat(2, axis=0), Y.repeat(2), groups=np.arange(60).repeat(2))
    assert_allclose(twice.rmsecv_, PLSRegressor().fit(X, Y).rmsecv_, rtol=1e-5)


@pytest.mark.parametrize("settings", [{"factors": 0}, {"factors": 59}, {"factors": 2.5}, {"level": 99}])
def test_an_impossible_setting_is_refused(settings):
    with pytest.raises(ValueError, match="give a"):
        PLSRegressor(**settings).fit(X, Y)
