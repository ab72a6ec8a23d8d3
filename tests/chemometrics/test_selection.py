import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.chemometrics import selection
from tests.shared import data_set, shared


@pytest.fixture
def from_r():
    return json.loads(shared("data/gasoline_from_r.json").read_text())["selection"]


def as_in_r(rows):
    """R counts from 1. The first two are a pair, in no order."""
    return comparable([row + 1 for row in rows])


def comparable(rows):
    return sorted(rows[:2]) + rows[2:]


@pytest.mark.parametrize(("key", "rows"), [("kennard_stone", 50), ("kennard_stone_all_60", 60)])
def test_kennard_stone_agrees_with_r(from_r, key, rows):
    spectra = data_set("gasoline")[1].spectra[:rows]
    assert as_in_r(selection.kennard_stone(spectra, 10)) == comparable(from_r[key])


def test_duplex_agrees_with_r(from_r):
    first, second = selection.duplex(data_set("gasoline")[1].spectra[:50], 10)
    assert as_in_r(first) == comparable(from_r["duplex_textbook"]["first"])
    assert as_in_r(second) == comparable(from_r["duplex_textbook"]["second"])


def test_kennard_stone_goes_on_from_what_was_chosen():
    x = np.random.default_rng(0).normal(size=(30, 4))
    whole = selection.kennard_stone(x, 8)
    assert selection.kennard_stone(x, 5, whole[:3]) == whole[3:]


def test_mahalanobis_takes_the_farthest_first():
    assert selection.mahalanobis(np.array([[1.0, 0], [0, -3], [2, 2]]), 2) == [1, 2]


@given(st.integers(1, 12), st.integers(0, 14), st.integers(0, 3), st.booleans())
def test_no_row_is_picked_twice_even_among_copies(rows, count, chosen, copies):
    x = np.ones((rows, 3)) if copies else np.random.default_rng(rows).normal(size=(rows, 3))
    before = list(range(min(chosen, rows)))
    for picks in selection.kennard_stone(x, count, before), selection.duplex(x, count, before)[0]:
        assert len(set(picks) - set(before)) == len(picks) == min(count, rows - len(before))
