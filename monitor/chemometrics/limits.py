"""Limits on Q and T². scipy is imported late, to keep it off the scoring path."""

from collections.abc import Sequence

import numpy as np

from monitor.chemometrics.domain import Limits
from monitor.spectrum import Array

Levels = tuple[float, float]  # the confidence of a warning, and of a flag
LEVELS: Levels = (0.95, 0.99)


def held_out_limits(
    distances: Sequence[Array], levels: Levels = LEVELS, samples: Sequence[int] | int | None = None
) -> list[Limits]:
    """Limits that a good spectrum stays inside, all of them together, with the confidence of each level.

    `distances` are the held-out Q and T² of every envelope of a domain, over the same rows; NaN marks a row
    that an envelope did not use. `samples` counts the independent samples behind each, if rows repeat them.
    """
    from scipy.special import ndtr, stdtrit

    logs = np.log(np.maximum(np.column_stack(distances), 1e-150))
    middle = np.nanmedian(logs, axis=0)
    spread = np.array([_upper_spread(column) for column in (logs - middle).T])
    count = np.reshape(np.isfinite(logs).sum(axis=0) if samples is None else samples, (-1, 1))
    joint = ndtr(_joint_quantiles((logs - middle) / spread, levels))
    reach = stdtrit(count - 1, joint) * np.sqrt(1 + 1 / count)
    return [Limits(*pair) for pair in np.exp(middle[:, None] + spread[:, None] * reach).tolist()]


def _upper_spread(deviations: Array) -> float:
    """Of a log-normal that fits the upper half: the lower one says nothing about the tail."""
    upper = deviations[deviations >= 0]
    return max(float(np.sqrt(np.mean(np.minimum(upper, 4.5 * np.quantile(upper, 0.68)) ** 2))), 0.01)


def _joint_quantiles(scores: Array, levels: Levels) -> Array:
    """Of the largest of normal variables that are correlated as these columns are."""
    scores = np.clip(np.nan_to_num(scores), -3, 3)
    covariance = scores.T @ scores + 1e-6 * np.eye(scores.shape[1])
    root = np.linalg.cholesky(covariance) / np.sqrt(covariance.diagonal())[:, None]
    draws = root @ np.random.default_rng(0).standard_normal((len(root), 50_000))
    return np.quantile(draws.max(axis=0), levels)


def student(probability: float, freedom: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))


def fisher(probability: float, numerator: float, denominator: float) -> float:
    from scipy.special import fdtri

    return float(fdtri(numerator, denominator, probability))


def hotelling(samples: float, factors: int, level: float) -> float:
    """The classical limit on T²."""
    return factors * (samples - 1) / (samples - factors) * fisher(level, factors, samples - factors)


def percentile(q: Array, level: float) -> float:
    return float(np.quantile(q, level))


def jackson_mudholkar(residuals: Array, level: float) -> float:
    """The limit on Q from the eigenvalues of the residuals' covariance."""
    from scipy.special import ndtri

    eigenvalues = np.linalg.svd(residuals, compute_uv=False) ** 2 / (len(residuals) - 1)
    first, second, third = ((eigenvalues**power).sum() for power in (1, 2, 3))
    if not second:
        return 0.0
    # A negative h would turn the limit upside down; towards 0 the formula tends to a log-normal.
    h = max(1 - 2 * first * third / (3 * second**2), 0.001)
    base = ndtri(level) * np.sqrt(2 * second * h**2) / first + 1 + second * h * (h - 1) / first**2
    return float(first * base ** (1 / h))
