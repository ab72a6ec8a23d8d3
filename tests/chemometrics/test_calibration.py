from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from monitor.chemometrics.calibration import Options, calibrate
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.options import spell
from monitor.errors import NirwatchError
from monitor.spectrum import Axis
from tests.mixtures import AXIS, NOISE, PLAIN, band, calibrated, gasoline, mixtures
from tests.shared import data_set

QUICK = Options(preprocess="none", range=(1000, 2200))


def fit_of(data, options=QUICK):
    return calibrate(data, AXIS, options)[1].fits["fat"]


def reasons(fit):
    return {dropped.id: dropped.reason for dropped in fit.dropped}


def test_with_everything_set_by_hand_it_is_the_plain_pls_of_r():
    axis, train, test, r = gasoline()
    model, _ = calibrate(train, axis, PLAIN)
    scores = model.score(test.spectra)
    assert len(model.domains[0].envelopes) == 1
    assert_allclose(scores.value[:, 0], r["test_predictions"]["4"], rtol=1e-11)
    assert_allclose(scores.q[:, 0], r["at_4_factors"]["q_test"], rtol=1e-9)
    assert_allclose(scores.t2[:, 0], r["at_4_factors"]["t2_test"], rtol=1e-9)


def test_new_samples_meet_the_stated_error_intervals_and_levels():
    (model, calibration), new = calibrated(), mixtures(2000, 1, ("fat", "water"))
    scores, truth = model.score(new.spectra), np.column_stack(list(new.values.values()))
    errors = np.sqrt(np.mean((scores.value - truth) ** 2, axis=0))
    assert errors.max() < 1.3 * NOISE
    assert [fit.expected_error for fit in calibration.fits.values()] == pytest.approx(errors, rel=0.3)
    assert 0.9 < np.mean((scores.low <= truth) & (truth <= scores.high)) < 0.99
    assert np.mean(~scores.usable) < 0.03


def test_the_search_halves_the_error_of_plain_pls_on_corn():
    axis, corn = data_set("corn", "protein", instrument="m5")
    train, test = corn[np.arange(80) % 3 > 0], corn[::3]

    def error(options):
        return np.std(
            calibrate(train, axis, options)[0].score(test.spectra).value[:, 0] - test.values["protein"]
        )

    assert error(Options()) < 0.5 * error(replace(QUICK, range=(1100, 2498)))


@pytest.mark.parametrize("seed", range(3))
def test_a_search_is_not_fooled_into_predicting_noise(seed):
    data = mixtures(30, seed)
    data.values["fat"][:] = np.random.default_rng(100 + seed).normal(size=30)
    fit = fit_of(data, Options())
    assert fit.rmsecv < 0.9 * fit.expected_error
    assert not fit.predictable


def test_a_mistyped_value_is_dropped_for_its_own_property_alone():
    calibration = calibrated()[1]
    assert list(reasons(calibration.fits["fat"])) == ["s7"]
    assert "its reference value is" in reasons(calibration.fits["fat"])["s7"]
    assert not calibration.fits["water"].dropped
    assert [np.flatnonzero(np.isnan(v)).tolist() for v in calibration.clean().values.values()] == [[7], []]


def test_faults_of_every_kind_and_size_are_dropped_together_and_nothing_else():
    data = mixtures(60)
    data.values["fat"][[1, 2]] += 1000, 0.5
    data.spectra[3] += band(1800, 15)
    data.spectra[4], data.spectra[5, 9] = 0.002, np.nan
    fit = fit_of(data)
    assert list(reasons(fit)) == ["s1", "s2", "s3", "s4", "s5"]
    assert "unlike the others" in reasons(fit)["s3"] and "bad scan" in reasons(fit)["s4"]
    assert fit.expected_error < 1.5 * NOISE


def test_an_extreme_sample_that_fits_is_kept():
    data = mixtures(40)
    data.spectra[0] += 2 * band(1200)
    data.values["fat"][0] += 20
    assert not fit_of(data).dropped


def test_rows_are_kept_and_dropped_by_id():
    data = mixtures(40)
    data.values["fat"][[1, 2]] += 3
    assert reasons(fit_of(data, replace(QUICK, keep=("s1",), drop=("s9",)))).keys() == {"s2", "s9"}
    assert not fit_of(data, replace(QUICK, outliers="keep")).dropped


def test_the_published_elimination_drops_the_farthest_and_claims_no_gain_from_it():
    data = mixtures(60)
    data.spectra[3] += 0.3 * band(1220, 30)
    fit = fit_of(data, replace(QUICK, outliers="published"))
    assert "number 1 by distance" in reasons(fit)["s3"]
    assert len(fit.dropped) == fit.elimination.dropped[fit.elimination.rmsecv.argmin()]
    assert fit.expected_error >= fit_of(data).expected_error


@pytest.mark.parametrize("suffix", ["", "-copy"])
def test_replicates_and_copies_count_once_and_do_not_predict_each_other(suffix):
    data = mixtures(30)
    again = replace(data, ids=tuple(name + suffix for name in data.ids))[np.arange(17)[::-1].repeat(2)]
    once, repeated = fit_of(data), fit_of(data + again)
    assert (repeated.samples, repeated.factors) == (30, once.factors)
    assert repeated.expected_error == pytest.approx(once.expected_error)


def test_a_row_without_one_value_still_serves_the_other_property():
    data = mixtures(40, properties=("fat", "water"))
    data.values["fat"][:20] = data.values["water"][20:] = np.nan
    model, calibration = calibrate(data, AXIS, QUICK)
    assert [fit.rows.tolist() for fit in calibration.fits.values()] == [[*range(20, 40)], [*range(20)]]
    assert model.score(data.spectra).usable.mean() > 0.9


def test_a_range_set_by_hand_is_used_and_the_rest_is_still_watched():
    model, calibration = calibrate(mixtures(40), AXIS, Options(preprocess="snv+d1:9", range=(1500, 1100)))
    (member,) = calibration.fits["fat"].members
    assert spell(member.preprocessing) == "snv+d1:9"
    assert "1100-1500 nm" in calibration.fits["fat"].choices
    scores = model.score(mixtures(5, 1).spectra + 0.02 * band(2050, 15))
    assert set(scores.status) == {"new_variance"}
    assert (scores.q > scores.q_limit).all()


def test_spectra_without_noise_are_not_flagged_for_their_rounding():
    amounts = np.random.default_rng(0).uniform(1, 2, (60, 2))
    data = replace(mixtures(60), spectra=amounts @ [band(1200), band(1500)], values={"fat": amounts[:, 0]})
    model, _ = calibrate(data[:30], AXIS, QUICK)
    assert model.score(data.spectra[30:].round(8)).usable.all()


def test_progress_rises_to_one():
    shares = []
    calibrate(mixtures(20, properties=("fat", "water")), AXIS, QUICK, shares.append)
    assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (mixtures(9), {}, "9 complete spectra"),
        (replace(mixtures(20), ids=("a", "b") * 10), {}, "2 different samples"),
        (replace(mixtures(20), values={"fat": np.full(20, 3.3)}), {}, "fat is constant"),
        (replace(mixtures(20), values={"fat": np.full(20, np.inf)}), {}, "fat of sample s0 is inf"),
        (replace(mixtures(20), values={}), {}, "no property"),
        (
            replace(mixtures(20), spectra=np.arange(20.0)[:, None] * np.ones(120)),
            {"outliers": "keep"},
            "flat",
        ),
        (mixtures(20), {"factors": 17}, "at most 16"),
        (mixtures(20), {"factors": 0}, "at least 1 factor"),
        (mixtures(20), {"drop": ("s99",)}, "No sample is called 's99'"),
        (mixtures(20), {"drop": ("s1",), "keep": ("s1",)}, "both kept and dropped"),
        (mixtures(20), {"range": (400, 700)}, "spans 1000-2190 nm"),
        (mixtures(20), {"preprocess": "d1:201"}, "narrower filter"),
        (mixtures(20), {"levels": (95, 99)}, "such as 0.95 and 0.99"),
    ],
)
def test_bad_input_is_refused_with_its_cause(data, options, message):
    with pytest.raises(NirwatchError, match=message):
        calibrate(data, AXIS, Options(**options))


@given(
    st.integers(9, 24),
    st.sampled_from([1, 3, 4, 8, 16, 30]),
    st.sampled_from([1e-6, 1, 1e6]),
    st.builds(
        Options,
        factors=st.none() | st.integers(1, 12),
        preprocess=st.sampled_from([None, "msc", "detrend", "snv+d2:5"]),
        outliers=st.sampled_from(["faulty", "keep", "published"]),
        limits=st.sampled_from(["held-out", "percentile", "jackson-mudholkar"]),
    ),
)
def test_any_small_table_gives_a_sound_model_or_a_clear_error(count, points, scale, options):
    data = mixtures(count, count)
    data = Labelled(data.ids, scale * data.spectra[:, 10 : 10 + 3 * points : 3], data.values)
    try:
        model, calibration = calibrate(data, Axis(AXIS.x[:points]), options)
    except NirwatchError as error:
        assert "too few" in str(error) or "too many" in str(error)
    else:
        model.check()
        calibration.check(model)
        assert np.isfinite(model.score(calibration.clean().spectra).value).all()
