import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import savgol_filter

from monitor.chemometrics.options import parse, spell
from monitor.chemometrics.preprocessing import Preprocessing, detrend, savitzky_golay
from monitor.errors import NirwatchError
from tests.mixtures import gasoline

widths, orders = st.integers(1, 20).map(lambda half: 2 * half + 1), st.integers(0, 2)
SPECTRA = np.random.default_rng(0).normal(size=(3, 41))


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("snv", "snv"),
        ("msc", "msc"),
        ("smooth:11", "savgol_w11_p2_d0"),
        ("d1:11", "savgol_w11_p2_d1"),
        ("d2:11", "savgol_w11_p2_d2"),
    ],
)
def test_preprocessing_equals_r(text, key):
    _, train, _, r = gasoline()
    found = parse(text).fitted(train.spectra)(train.spectra)[0]
    assert_allclose(found, r["preprocessing_row_1"][key], atol=1e-12)


@given(widths, orders, st.integers(0, 3))
def test_the_filter_equals_scipy_s_inside_its_edges(width, order, rows):
    wanted = savgol_filter(SPECTRA, width, 2, order)[:rows, width // 2 : 41 - width // 2]
    assert_allclose(savitzky_golay(SPECTRA[:rows], width, order), wanted, atol=1e-11)


@given(widths, orders, st.sampled_from(["none", "snv", "msc", "detrend"]))
def test_a_filter_can_be_moved_into_the_coefficients(width, order, scatter):
    step = Preprocessing(scatter, order, width).fitted(SPECTRA)
    coefficients = np.cos(step.points(np.arange(41.0)))
    assert_allclose(
        step.corrected(SPECTRA) @ step.unfiltered(coefficients), step(SPECTRA) @ coefficients, atol=1e-10
    )
    assert spell(parse(spell(step))) == spell(step)


def test_detrending_removes_any_parabola():
    assert_allclose(detrend(SPECTRA + np.polyval([0.1, -2, 5], np.arange(41))), detrend(SPECTRA), atol=1e-11)


def test_a_missing_value_stays_in_its_own_spectrum():
    spectra = SPECTRA.copy()
    spectra[1, [0, -1]] = np.nan
    assert np.isfinite(savitzky_golay(spectra, 15, 1)).all(axis=1).tolist() == [True, False, True]


def test_preprocessing_is_read_whatever_its_case_and_spaces():
    assert spell(parse(" MSC + D2:21 ")) == "msc+d2:21"


@pytest.mark.parametrize("text", ["", "snv+", "d3", "d1+snv", "snv+msc", "snvd1", "d1:14", "d1:1", "snv:5"])
def test_unknown_preprocessing_is_refused(text):
    with pytest.raises(NirwatchError, match=r"not known|odd number"):
        parse(text)
