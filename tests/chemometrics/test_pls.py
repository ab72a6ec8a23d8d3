import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA

from monitor.chemometrics import components, pls
from tests.mixtures import gasoline

SHAPES = {"tall": (120, 9), "wide": (24, 300), "square": (60, 55)}


@st.composite
def problems(draw):
    chance = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, points = SHAPES[draw(st.sampled_from(list(SHAPES)))]
    x = chance.normal(size=(rows, points))
    kind = draw(st.sampled_from(["plain", "rank-deficient", "badly scaled", "far from zero"]))
    if kind == "rank-deficient":
        x = x[:, :6] @ x[:6]
    y = x @ chance.normal(size=points) + chance.normal(size=rows)
    if kind == "badly scaled":
        x *= 10.0 ** chance.uniform(-4, 4, points)
    x = (x + 1e5 * (kind == "far from zero")) * 10.0 ** draw(st.integers(-4, 6))
    return x, y, draw(st.integers(1, 5)), chance.permutation(rows) % draw(st.integers(3, 8))


@given(problems())
def test_held_out_predictions_q_and_t2_are_those_of_scikit_learn(problem):
    x, y, factors, folds = problem
    held, out = pls.held_out(x, y, factors, folds), folds == 1
    assert_allclose(pls.cross_validate(x, y, factors, folds), held.predictions, atol=1e-9 * y.std())
    for count in {1, factors}:
        oracle = PLSRegression(count, scale=False).fit(x[~out], y[~out])
        scores = oracle.transform(x[out])
        q = ((x[out] - oracle.inverse_transform(scores)) ** 2).sum(axis=1)
        t2 = ((scores / oracle.x_scores_.std(axis=0, ddof=1)) ** 2).sum(axis=1)
        assert_allclose(held.predictions[out, count - 1], oracle.predict(x[out]), atol=1e-5 * y.std())
        assert_allclose(held.q[out, count - 1], q, rtol=1e-3)
        assert_allclose(held.t2[out, count - 1], t2, rtol=1e-3, atol=1e-6)


@given(problems())
def test_one_fit_has_the_coefficients_of_scikit_learn(problem):
    x, y, factors, _ = problem
    equation, oracle = pls.fit(x, y, factors).equation(None), PLSRegression(factors, scale=False).fit(x, y)
    assert_allclose(x @ equation.coefficients + equation.intercept, oracle.predict(x), atol=1e-6 * y.std())


@given(problems())
def test_a_weight_counts_a_row_as_that_many_copies(problem):
    x, y, factors, folds = problem
    copies = np.arange(len(y)) % 3
    rows = np.repeat(np.arange(len(y)), copies)
    weighted, copied = (
        pls.held_out(x, y, factors, folds, copies),
        pls.held_out(x[rows], y[rows], factors, folds[rows]),
    )
    assert_allclose(weighted.predictions[rows], copied.predictions, atol=1e-4 * y.std())
    assert_allclose(weighted.t2[rows], copied.t2, rtol=1e-3, atol=1e-6)


@given(problems())
def test_nested_predictions_never_saw_the_outer_fold(problem):
    x, y, factors, folds = problem
    nested, inner = pls.nested(x, y, factors, folds, np.ones(len(y)))[1], folds != 1
    assert_allclose(
        nested[inner], pls.cross_validate(x[inner], y[inner], factors, folds[inner]), atol=1e-4 * y.std()
    )
    assert_allclose(nested[~inner], pls.cross_validate(x, y, factors, folds)[~inner], atol=1e-4 * y.std())


@given(st.integers(0, 2**32), st.sampled_from([(60, 8), (12, 90), (8, 5)]), st.integers(1, 9))
def test_factors_past_the_rank_leave_the_least_squares_solution(seed, shape, rank):
    chance = np.random.default_rng(seed)
    x, y = (
        chance.normal(size=(shape[0], rank)) @ chance.normal(size=(rank, shape[1])),
        chance.normal(size=shape[0]),
    )
    out = np.arange(len(y)) % 4 == 0
    centre = x[~out].mean(axis=0)
    least = np.linalg.lstsq(x[~out] - centre, y[~out] - y[~out].mean(), rcond=1e-10)[0]
    found = pls.cross_validate(x, y, 15, np.arange(len(y)) % 4)[out, -1]
    assert_allclose(found, (x[out] - centre) @ least + y[~out].mean(), atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize("x", [np.ones((12, 40)), np.eye(12, 3)])
def test_a_constant_property_is_predicted_as_itself(x):
    assert_allclose(pls.cross_validate(x, np.full(12, 0.1), 3, np.arange(12) % 3), 0.1)


def test_leaving_out_one_of_many_rows_works_in_batches():
    chance = np.random.default_rng(0)
    x, y = chance.normal(size=(300, 4)), chance.normal(size=300)
    found = pls.cross_validate(x, y, 2, np.arange(300))
    assert_allclose(found[-1:], pls.fit(x[:-1], y[:-1], 2).predict(x[-1:]))


def test_leave_one_out_on_gasoline_equals_r():
    _, train, _, r = gasoline()
    y = train.values["octane"]
    held = pls.held_out(train.spectra, y, 10, np.arange(50))
    assert_allclose(
        np.sqrt(np.mean((held.predictions - y[:, None]) ** 2, axis=0)), r["rmsecv_loo"], rtol=1e-8
    )
    assert_allclose(held.q[:, 3], r["at_4_factors"]["q_loo"], rtol=1e-8)
    assert_allclose(held.t2[:, 3], r["at_4_factors"]["t2_loo"], rtol=1e-8)


@pytest.mark.parametrize("shape", SHAPES.values())
def test_held_out_principal_components_are_those_of_scikit_learn(shape):
    x, folds = np.random.default_rng(0).normal(size=shape), np.arange(shape[0]) % 4
    q, t2 = components.held_out(x, 5, folds)
    oracle, out = PCA(3, whiten=True, svd_solver="full").fit(x[folds != 0]), x[folds == 0]
    assert_allclose(t2[folds == 0, 2], (oracle.transform(out) ** 2).sum(axis=1))
    assert_allclose(
        q[folds == 0, 2], ((out - oracle.inverse_transform(oracle.transform(out))) ** 2).sum(axis=1)
    )
