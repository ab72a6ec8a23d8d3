"""PLS1 with Q, T² and held-out limits, as a scikit-learn regressor."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from monitor.chemometrics import pls
from monitor.chemometrics.first_domain import least_q
from monitor.chemometrics.folds import deal, replicate_weights, rms
from monitor.chemometrics.limits import held_out_limits
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.chemometrics.search import fewest_factors, most_factors
from monitor.spectrum import Array, Mask


class PLSRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Mean-centred, unscaled PLS1. Put any preprocessing before it in a Pipeline.

    `factors` is chosen by cross-validation unless given. `level` is the share of good new spectra that should
    stay inside both limits. Fitting sets `factors_`, `coef_`, `intercept_`, `q_limit_`, `t2_limit_`, and
    `rmsecv_` for 1, 2, 3 ... factors.
    """

    def __init__(self, factors: int | None = None, level: float = 0.99) -> None:
        self.factors = factors
        self.level = level

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rows of one group are replicates: they share a fold and count once."""
        x, values = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=3)
        check_consistent_length(x, groups)
        ids = [str(name) for name in (range(len(x)) if groups is None else np.ravel(groups))]
        values, samples = values.astype(float), len(set(ids))
        possible = min(samples - 2, x.shape[1])
        if possible < 1:
            raise ValueError(f"There are {samples} groups; give at least 3.")
        if self.factors is not None and not (
            isinstance(self.factors, Integral) and 1 <= self.factors <= possible
        ):
            raise ValueError(
                f"factors is {self.factors!r}; with n_samples = {samples} and n_features = {x.shape[1]}, "
                f"give a whole number from 1 to {possible}."
            )
        if not 0.5 < self.level < 1:
            raise ValueError(f"level is {self.level}; give a confidence between 0.5 and 1, such as 0.99.")

        weights, most = replicate_weights(ids), self.factors or min(most_factors(samples), possible)
        held = pls.held_out(x, values, most, deal(ids, 10), weights)
        self.rmsecv_ = rms(values[:, None] - held.predictions, weights)
        self.factors_ = int(self.factors or fewest_factors(self.rmsecv_))
        fitted, column = pls.fit(x, values, self.factors_, weights), self.factors_ - 1
        distances = np.maximum(held.q[:, column], least_q(fitted)), held.t2[:, column]
        q, t2 = held_out_limits(distances, (self.level, self.level), samples)
        equation, self._envelope = fitted.equation(Preprocessing()), fitted.envelope(Preprocessing(), q, t2)
        self.coef_, self.intercept_ = equation.coefficients, equation.intercept
        self.q_limit_, self.t2_limit_ = q.flag, t2.flag
        return self

    def predict(self, X: ArrayLike) -> Array:
        return self._checked(X) @ self.coef_ + self.intercept_

    def distances(self, X: ArrayLike) -> tuple[Array, Array]:
        """Q and T²."""
        x = self._checked(X)
        return self._envelope.distances(x)

    def flagged(self, X: ArrayLike) -> Mask:
        """Whether each row is past either limit."""
        q, t2 = self.distances(X)
        return (q > self.q_limit_) | (t2 > self.t2_limit_)

    def _checked(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        x: Array = validate_data(self, X, dtype=np.float64, reset=False)
        return x
