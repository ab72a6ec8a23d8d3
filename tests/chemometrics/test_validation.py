from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.chemometrics.validation import cusum, validate
from tests.mixtures import gasoline

PREDICTED = np.linspace(8, 12, 40)
NOISE = 0.1 * np.tile([1, -1, -1, 1], 10)


def test_the_statistics_equal_r():
    _, _, test, r = gasoline()
    sec = r["at_4_factors"]["astm_e1655"]["sec"]
    found = validate(test.values["octane"], np.array(r["test_predictions"]["4"]), sec, 45)
    wanted = r["at_4_factors"]["iso_12099"]
    wanted["sep_limit"] = wanted.pop("unexplained_error_limit")
    assert {name: getattr(found, name) for name in wanted} == pytest.approx(wanted)
    assert found.rmsep == pytest.approx(r["rmsep_test"][3])


@pytest.mark.parametrize(
    ("reference", "passed", "words"),
    [
        (PREDICTED + NOISE, True, "NIR agrees with the lab."),
        (PREDICTED + 1e-14, True, "NIR agrees with the lab."),
        (PREDICTED + NOISE + 0.2, False, "reads 0.2 too low"),
        (PREDICTED + NOISE - 0.2, False, "reads 0.2 too high"),
        (PREDICTED + 3 * NOISE, False, "scatters more"),
        (10 + 1.05 * (PREDICTED - 10) + NOISE, False, "slope is 1.050"),
        ((PREDICTED + NOISE)[:12], True, "need 20 samples"),
        (PREDICTED[:9] + 5, None, "Too few samples to judge: 9"),
    ],
)
def test_the_verdict_names_what_is_wrong(reference, passed, words):
    found = validate(reference, PREDICTED[: len(reference)], 0.1)
    assert found.passed is passed and words in found.verdict


@given(st.lists(st.tuples(*2 * [st.sampled_from([1.0, 2.0, 2.5, np.nan])]), max_size=5))
def test_however_few_the_rows_each_figure_is_a_number_or_none(pairs):
    found = validate(*np.reshape(pairs, (-1, 2)).T, 0.1)
    assert found.n == np.isfinite(pairs).reshape(-1, 2).all(axis=1).sum()
    assert all(figure is None or np.isfinite(figure) for figure in astuple(found))
    assert (found.bias is None, found.sep is None) == (found.n < 1, found.n < 2)


def test_replicates_count_once_as_their_mean():
    found = validate(np.array([5.0, 5, 5, 7]), np.array([4.0, 5, np.nan, 7]), 0.1, ids=["a", "a", "a", "b"])
    assert (found.n, found.bias) == (2, 0.25)


def test_a_lasting_bias_signals_in_its_own_direction_and_the_sum_starts_again():
    found = cusum(np.full(10, -0.2), 0.1)
    assert found.signals.tolist() == [4, 9] and not found.upper.any()


def test_one_typo_or_a_missing_value_does_not_signal():
    assert not cusum(np.array([0, 1000, np.nan, 0]), np.full(4, 0.1)).signals.size


def test_unchanged_material_rarely_signals_within_a_hundred_checks():
    runs = np.random.default_rng(0).normal(size=(300, 100))
    assert np.mean([cusum(errors, 1.0).signals.size > 0 for errors in runs]) < 0.035
