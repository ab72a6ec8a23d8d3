from dataclasses import astuple, replace

import numpy as np
import pytest

from monitor.chemometrics.calibration import calibrate
from monitor.chemometrics.limits import held_out_limits
from tests.mixtures import PLAIN, gasoline


@pytest.mark.parametrize(("count", "shared"), [(1, 0), (2, 0), (10, 0), (10, 0.9), (10, 1)])
def test_the_levels_hold_for_all_the_distances_together(count, shared):
    chance = np.random.default_rng(0)
    logs = shared * chance.normal(size=40_000) + (1 - shared**2) ** 0.5 * chance.normal(size=(count, 40_000))
    limits = np.array([astuple(each) for each in held_out_limits(list(np.exp(logs)))])
    past = (np.exp(logs)[..., None] > limits[:, None]).any(axis=0).mean(axis=0)
    assert past == pytest.approx([0.05, 0.01], rel=0.2)


def test_limits_from_few_samples_still_flag_few():
    chance = np.random.default_rng(0)
    new = chance.lognormal(size=5000)
    flagged = [np.mean(new > held_out_limits([chance.lognormal(size=20)])[0].flag) for _ in range(100)]
    assert 0.005 < np.mean(flagged) < 0.03


def test_one_wild_sample_does_not_blind_the_limits():
    q = np.random.default_rng(0).lognormal(0, 0.4, 60)
    assert held_out_limits([np.append(q, 1e9)])[0].flag < 2 * held_out_limits([q])[0].flag


def test_rows_that_an_envelope_did_not_use_are_ignored():
    q = np.random.default_rng(0).lognormal(size=60)
    assert held_out_limits([np.append(q, [np.nan] * 40)])[0].flag == pytest.approx(
        held_out_limits([q])[0].flag
    )


@pytest.mark.parametrize("method", ["percentile", "jackson-mudholkar"])
def test_the_classical_limits_equal_r(method):
    axis, train, _, r = gasoline()
    (envelope,) = calibrate(train, axis, replace(PLAIN, limits=method))[0].domains[0].envelopes
    wanted = [r["at_4_factors"]["limits"][level] for level in ("0.95", "0.99")]
    assert astuple(envelope.q) == pytest.approx([each[f"q_{method.replace('-', '_')}"] for each in wanted])
    assert astuple(envelope.t2) == pytest.approx([each["t2_seed"] for each in wanted])
