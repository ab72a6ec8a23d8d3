from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.chemometrics import study
from monitor.chemometrics.labelled import Labelled
from monitor.demo.polyols import AXIS, PROPERTY
from monitor.errors import NirwatchError
from tests.polyol_site import samples


@given(st.integers(20, 80), st.integers(16, 80), st.integers(0, 80), st.integers(1, 2))
def test_no_test_sample_is_learnt_from_as_either_material(old, new, first_new, scans):
    def material(numbers):
        return Labelled(
            tuple(str(n) for n in numbers for _ in range(scans)), np.zeros((scans * len(numbers), 1)), {}
        )

    split = study.random_split(
        material(range(old)), material(range(first_new, first_new + new)), np.random.default_rng(0)
    )
    assert not {*split.calibration.ids, *split.candidates.ids} & {*split.old.ids, *split.new.ids}
    assert len(set(split.candidates.ids)) == len(split.candidates) >= 5
    assert len(set(split.calibration.ids)) >= 10
    assert min(len(split.old), len(split.new)) >= 5


def test_the_curves_are_those_of_the_models_that_a_plant_would_get():
    done = study.study(samples(40, seed=0), samples(24, seed=1, family=2), AXIS, PROPERTY, splits=1)
    for recipe in study.NO_UPDATE, study.PUBLISHED, study.DEFAULT:
        assert done.errors(recipe).new == pytest.approx(done.mean(recipe, "new"))
    assert done.errors(replace(study.DEFAULT, samples=8)).new < done.errors(study.NO_UPDATE).new / 2
    assert done.mean(study.NO_UPDATE, "flagged") == 1 > 5 * done.mean(study.DEFAULT, "flagged")


def test_too_little_material_is_refused_in_a_sentence():
    with pytest.raises(NirwatchError, match="new material has 9 samples"):
        study.study(samples(40, seed=0), samples(9, seed=1, family=2), AXIS, PROPERTY, splits=1)
