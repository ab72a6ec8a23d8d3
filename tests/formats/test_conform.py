import numpy as np
import pytest

from monitor.errors import MismatchError
from monitor.formats.conform import common_axis, conform
from monitor.spectrum import Axis, Spectrum

X = np.arange(1100.0, 2500, 2)
AXIS = Axis(X)


def bands(nm):
    return 0.3 + 0.5 * np.exp(-(((nm - 1450) / 30) ** 2)) + nm / 1e4


A = bands(X)
R = 10**-A


def on_axis(*arguments, axis=AXIS, **fields):
    return conform([Spectrum(*arguments, **fields)], axis)[0]


def test_points_that_match_keep_their_exact_values():
    wider = np.arange(1000.0, 2600)
    np.testing.assert_array_equal(on_axis(X + 0.004, A), A)
    np.testing.assert_array_equal(on_axis(wider, bands(wider)), A)
    np.testing.assert_array_equal(on_axis(X / 1000, A, "um"), A)


def test_a_derivative_is_the_same_whichever_way_the_axis_ran():
    np.testing.assert_array_equal(np.diff(on_axis(X[::-1], A[::-1])), np.diff(A))


def test_wavenumbers_are_interpolated_without_blunting_the_bands():
    wavenumbers = np.arange(10_000.0, 3900, -3.857)
    np.testing.assert_allclose(on_axis(wavenumbers, bands(1e7 / wavenumbers), "cm-1"), A, atol=1e-6)


@pytest.mark.parametrize(
    ("y", "signal"),
    [
        (R, "reflectance"),
        (100 * R, "reflectance"),
        (R, "transmittance"),
        (100 * R, "transmittance"),
        ((1 - R) ** 2 / (2 * R), "kubelka-munk"),
    ],
)
def test_every_signal_becomes_absorbance(y, signal):
    np.testing.assert_allclose(on_axis(X, y, signal=signal), A)


def test_a_stated_percentage_is_one_however_dark_the_sample():
    np.testing.assert_allclose(on_axis(X, R, signal="transmittance", percent=True), A + 2)


def test_a_kubelka_munk_calibration_stays_so():
    axis = common_axis([Spectrum(X, A, signal="kubelka-munk")])
    np.testing.assert_allclose(on_axis(X, A, signal="absorbance", axis=axis), (1 - R) ** 2 / (2 * R))


def test_an_unstated_spectrum_is_what_the_calibration_s_files_were():
    axis = common_axis([Spectrum(1e7 / X, 100 * R, "cm-1", "reflectance")])
    assert (axis.unit, axis.signal) == ("cm-1", "absorbance")
    np.testing.assert_allclose(on_axis(1e7 / X, 100 * R, axis=axis), A[::-1])
    np.testing.assert_array_equal(on_axis(1e7 / X, A, signal="absorbance", axis=axis), A[::-1])
    with pytest.raises(MismatchError, match="calibrated on reflectance"):
        on_axis(1e7 / X, R, signal="transmittance", axis=axis)


def test_values_never_tell_the_signal():
    axis = common_axis([Spectrum(X, 100 * R)])
    assert (axis.unit, axis.signal) == ("nm", "absorbance")
    np.testing.assert_array_equal(on_axis(X, 100 * R, axis=axis), 100 * R)


def test_half_a_step_may_be_missing_and_no_more():
    np.testing.assert_allclose(on_axis(X + 0.9, bands(X + 0.9)), A, atol=1e-5)
    with pytest.raises(MismatchError, match=r"covers 1101.1 to 2499.1, and the model needs 1100 to 2498 nm"):
        on_axis(X + 1.1, A)


@pytest.mark.parametrize("x", [np.arange(1100.0, 2510, 10), np.delete(X, range(300, 320))])
def test_a_far_coarser_spectrum_or_one_with_a_hole_is_refused(x):
    with pytest.raises(MismatchError, match="resolution"):
        on_axis(x, bands(x))


def test_an_axis_that_steps_back_where_detectors_overlap_does_not_mix_them():
    x = np.r_[np.arange(1099.0, 1801, 2), np.arange(1780.5, 2502, 2)]
    y = on_axis(x, bands(x) + 0.1 * (np.arange(len(x)) >= 351))
    np.testing.assert_allclose(y[X < 1796], A[X < 1796], atol=1e-5)
    np.testing.assert_allclose(y[X > 1803], A[X > 1803] + 0.1, atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [np.nan, np.inf, 0, -0.01])
def test_a_value_without_meaning_is_not_filled_in_and_spoils_no_other(value):
    spoilt = Spectrum(X, np.where(X == 1500, value, R), signal="reflectance", sample_id="b")
    assert X[np.isnan(conform([spoilt], AXIS)[0])].tolist() == [1500]
    with pytest.raises(MismatchError, match="'b' has no usable value at 1500 nm"):
        common_axis([Spectrum(X, R, signal="reflectance"), spoilt])


def test_a_batch_of_mixed_spectra_keeps_its_order():
    spectra = [Spectrum(X, A), Spectrum(X, R / 10, signal="reflectance"), Spectrum(X, A + 2)] * 200
    np.testing.assert_allclose(conform(spectra, AXIS), [A, A + 1, A + 2] * 200)


def test_a_calibration_loses_an_end_point_to_a_shifted_instrument_but_not_its_range_to_a_cut_file():
    usual = [Spectrum(X, A), Spectrum(X, A)]
    np.testing.assert_array_equal(common_axis([*usual, Spectrum(X + 1.5, A)]).x, X[1:])
    with pytest.raises(MismatchError, match="sample 'cut' differs"):
        common_axis([*usual, Spectrum(X[:-20], A[:-20], sample_id="cut")])
