import numpy as np
import pytest

from monitor.chemometrics.scans import ScanTest
from tests.mixtures import band, mixtures
from tests.shared import data_set

GOOD = mixtures(20).spectra
NOISE = np.random.default_rng(0).normal(size=GOOD.shape)
BAD = [
    (0.002 + 1e-4 * NOISE, "empty cup"),
    (0.08 * np.linspace(-1, 1, 120) + 1e-5 * NOISE, "empty cup"),
    (0 * GOOD, "empty cup"),
    (4 + 0.5 * NOISE, "dead lamp"),
    (np.minimum(GOOD, np.quantile(GOOD, 0.8, axis=1, keepdims=True)), "saturated"),
    (np.minimum(GOOD, 0.3) + 1e-4 * NOISE, "saturated"),
    (np.maximum(GOOD, 0.2), "saturated"),
    *((np.where(np.arange(120) == 5, value, GOOD), "missing") for value in (np.nan, np.inf, -1e300, 1e30)),
]


@pytest.mark.parametrize(("spectra", "reason"), BAD)
def test_a_bad_scan_is_given_its_reason(spectra, reason):
    assert all(reason in fault for fault in ScanTest.fit(GOOD).faults(spectra))


@pytest.mark.parametrize(
    "spectra", [GOOD + 3, GOOD * 5, GOOD / 5, GOOD + 4 * band(1800, 15), GOOD[:, ::-1], GOOD.round(3)]
)
def test_other_material_or_another_instrument_is_not_a_bad_scan(spectra):
    assert not any(ScanTest.fit(GOOD).faults(spectra))


def test_bad_scans_in_the_calibration_do_not_excuse_themselves():
    bad = np.array([spectra[0] for spectra, _ in BAD])
    assert all(ScanTest.fit(np.vstack([GOOD, GOOD, GOOD, bad])).faults(bad))


@pytest.mark.parametrize("name", ["corn", "wulfert", "tecator", "gasoline"])
def test_no_real_spectrum_is_a_bad_scan_on_any_instrument(name):
    spectra = data_set(name)[1].spectra
    assert not any(ScanTest.fit(spectra[:15]).faults(spectra))
