import numpy as np
import pytest
from sklearn.linear_model import Ridge

from monitor.chemometrics.preprocessing import Preprocessing
from monitor.chemometrics.updating import ensemble, members, optics
from monitor.demo.polyols import AXIS, PROPERTY
from tests.polyol_site import samples

OLD, NEW = samples(40, seed=0), samples(10, seed=1, family=2)


def trained(data=OLD, weights=None):
    weights = np.ones(len(data)) if weights is None else weights
    return members.train(data.spectra, data.values[PROPERTY], weights, Preprocessing())


def test_learning_from_new_values_is_ridge_regression_on_all_of_them():
    both = OLD + NEW[:3]
    for member in trained()[::7]:
        predicted, doubts = member.view(NEW.spectra[:3])
        pull = np.linalg.solve(doubts @ doubts.T + np.eye(3), NEW.values[PROPERTY][:3] - predicted)
        x, test = (member.step(data.spectra)[:, :: member.stride] for data in (both, NEW))
        oracle = Ridge(member.penalty, solver="svd").fit(x, both.values[PROPERTY]).predict(test)
        assert member.moved(pull @ doubts, 0).view(NEW.spectra)[0] == pytest.approx(oracle, abs=1e-4)


def test_merged_members_are_few_equations_with_the_same_predictions():
    fitted = trained()
    weights = np.random.default_rng(0).dirichlet(np.ones(len(fitted)))
    equations = members.merged(fitted, weights, len(AXIS.x))
    assert len(equations) == 10
    expected = weights @ [member.view(NEW.spectra)[0] for member in fitted]
    assert ensemble.predict(equations, NEW.spectra) == pytest.approx(expected)


def test_replicates_count_once():
    once, twice = trained()[0], trained(OLD + OLD, np.full(80, 0.5))[0]
    assert twice.noise == pytest.approx(once.noise)
    assert twice.view(NEW.spectra)[0] == pytest.approx(once.view(NEW.spectra)[0])


def test_a_shift_and_a_gain_of_the_instrument_are_found_without_standards():
    def measured(data):
        return 1.03 * np.array([np.interp(AXIS.x + 1, AXIS.x, row) for row in data.spectra]) + 0.01

    moved = optics.transferred(OLD.spectra, measured(samples(40, seed=2)))
    before, after = (np.diff(spectra - measured(OLD))[:, 5:-5].std() for spectra in (OLD.spectra, moved))
    assert after < before / 3
