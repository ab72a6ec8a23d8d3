from typing import get_args

import numpy as np
import pytest

from monitor.chemometrics import selection, updating
from monitor.chemometrics.updating import Lesson, Options
from monitor.chemometrics.updating.options import Selection
from tests.polyol_site import NONE, calibrated, samples

POOL = samples(20, seed=1, family=2)


def rank(candidates, count, references=POOL[:0], pending=NONE, spectra=POOL.spectra, **options):
    taught = Lesson(1, spectra, references)
    return updating.rank(*calibrated(), [], taught, candidates, pending, count, Options(**options))


@pytest.mark.parametrize("way", get_args(Selection))
def test_each_candidate_is_ranked_once_however_many_are_asked_for(way):
    assert sorted(rank(POOL.spectra[:4], 9, selection=way)) == [0, 1, 2, 3]
    assert rank(NONE, 3, selection=way) == rank(POOL.spectra, 0, selection=way) == []


@pytest.mark.parametrize("way", ["informative", "kennard-stone"])
def test_samples_at_the_lab_and_values_in_hand_count_as_chosen(way):
    first, second, *rest = rank(POOL.spectra, 5, selection=way)
    others = np.delete(np.arange(20), [first, second])
    later = rank(POOL.spectra[others], 3, POOL[np.array([first])], POOL.spectra[[second]], selection=way)
    assert others[later].tolist() == rest


def test_an_odd_spectrum_is_not_informative_although_it_is_extreme():
    spectra = np.vstack([POOL.spectra, samples(1, seed=2, family=2, band=1300, height=0.5).spectra])
    assert 20 not in rank(spectra, 3, spectra=spectra)
    assert 20 in rank(spectra, 3, spectra=spectra, selection="kennard-stone")


def test_both_kinds_of_material_in_an_episode_are_asked_for():
    spectra = np.vstack([samples(14, seed=2, band=1450).spectra, POOL.spectra[:6]])
    assert {row < 14 for row in rank(spectra, 2, spectra=spectra)} == {True, False}


def test_the_published_method_starts_at_the_most_central_sample():
    step = calibrated()[0].domains[0].envelopes[0].preprocessing
    assert rank(POOL.spectra, 1, method="published") == [selection.central(step(POOL.spectra))]
