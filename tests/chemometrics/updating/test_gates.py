from dataclasses import replace

import numpy as np
import pytest

from monitor.chemometrics import updating
from monitor.chemometrics.updating import Lesson, Options
from monitor.demo.polyols import PROPERTY
from tests.polyol_site import build, calibrated, lesson, samples

EPISODE = samples(20, seed=1, family=2)


def with_values(values, **more):
    references = replace(EPISODE[: len(values)], values={PROPERTY: np.array(values)})
    return Lesson(1, EPISODE.spectra, references, **more)


def failed(candidate):
    return [gate.name for gate in candidate.gates if not gate.passed]


def test_honest_values_pass_each_gate():
    candidate = build(lesson(EPISODE))
    assert [(gate.name, gate.passed) for gate in candidate.gates] == [
        ("plausible", True),
        ("not worse", True),
        ("acceptable", True),
    ]
    assert not candidate.suspects


@pytest.mark.parametrize("method", ["default", "published"])
@pytest.mark.parametrize(("count", "row", "factor"), [(3, 0, 10), (3, 2, 0.1), (8, 7, 10), (15, 4, 1.2)])
def test_a_wrong_value_is_the_only_suspect(method, count, row, factor):
    values = EPISODE.values[PROPERTY][:count].copy()
    values[row] *= factor
    candidate = build(with_values(values), method=method)
    assert "plausible" in failed(candidate)
    assert [(suspect.id, suspect.property) for suspect in candidate.suspects] == [
        (EPISODE.ids[row], PROPERTY)
    ]


def test_two_swapped_values_are_both_suspects():
    values = EPISODE.values[PROPERTY][:7].copy()
    ends = [values.argmin(), values.argmax()]
    values[ends] = values[ends[::-1]]
    assert {suspect.id for suspect in build(with_values(values)).suspects} == {EPISODE.ids[n] for n in ends}


def test_a_value_that_a_person_vouched_for_is_no_suspect_but_widens_the_error():
    values = EPISODE.values[PROPERTY][:5] + np.array([0, 0, 15, 0, 0])
    candidate = build(with_values(values, vouched=(EPISODE.ids[2],)))
    assert not candidate.suspects
    assert candidate.model.domains[1].predictors[PROPERTY].error > 2


def test_values_that_are_all_in_another_unit_are_not_acceptable():
    assert "acceptable" in failed(build(with_values(EPISODE.values[PROPERTY][:3] * 10)))


def test_a_site_can_ask_for_a_smaller_error():
    assert failed(build(lesson(EPISODE), max_error={PROPERTY: 0.05})) == ["acceptable"]


def test_a_refit_that_is_worse_than_the_model_before_is_held():
    model, _ = calibrated()
    poor = samples(60, seed=0)
    poor = replace(poor, values={PROPERTY: poor.values[PROPERTY] + np.random.default_rng(0).normal(0, 3, 60)})
    checks = Lesson(0, poor.spectra[:0], samples(10, seed=4))
    assert failed(updating.build(model, poor, [], checks, Options("published"))) == ["not worse"]
