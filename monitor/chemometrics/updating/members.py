"""Bayesian ridge regressions, each on its own part of the axis and its own preprocessing.

A change of instrument or material spoils some of them and spares others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.chemometrics import components
from monitor.chemometrics.domain import Equation
from monitor.chemometrics.preprocessing import Preprocessing, Scatter
from monitor.spectrum import Array

WINDOWS = ((0, 12), (0, 8), (4, 12), (0, 6), (3, 9), (6, 12), (0, 4), (4, 8), (8, 12))  # twelfths of the axis
SCATTERS: tuple[Scatter, ...] = ("none", "snv")
FEWEST_POINTS = 15  # in a window
PENALTIES = np.logspace(-10, 1, 56)  # as shares of the largest eigenvalue
MOST_FREEDOM = 0.7  # as a share of the samples: the likelihood of a few is often highest at a perfect fit


@dataclass(frozen=True, eq=False)
class Member:
    step: Preprocessing
    stride: int  # a filtered spectrum is smooth, so only every so many points are used
    centre: Array
    mean: float
    coefficients: Array
    noise: float  # the variance of a reference value about the regression
    samples: float
    penalty: float
    axes: Array  # points x components of the training spectra
    settled: Array  # the share of the coefficients' prior spread that the training took away along each

    def view(self, spectra: Array) -> tuple[Array, Array]:
        """Predictions, and rows whose inner products are their covariance in units of the noise."""
        x = self.step(spectra)[:, :: self.stride] - self.centre
        doubts = np.column_stack([self._root(x), np.full(len(x), self.samples**-0.5)])
        return x @ self.coefficients + self.mean, doubts

    def scatter(self, spectra: Array) -> float:
        """The squared error to expect on such spectra, once their bias is known."""
        return self.noise * (1 + float(self.view(spectra)[1].var(axis=0).sum()))

    def moved(self, move: Array, offset: float) -> "Member":
        """The member whose predictions are higher by `doubts @ move + offset`."""
        mean = self.mean + move[-1] * self.samples**-0.5 + offset
        return replace(self, coefficients=self.coefficients + self._root(move[:-1]), mean=float(mean))

    def _root(self, x: Array) -> Array:
        """Times the symmetric root of the coefficients' posterior covariance, (X'X + penalty I)^-1."""
        return np.asarray((x - (x @ self.axes * self.settled) @ self.axes.T) / np.sqrt(self.penalty))


def train(spectra: Array, values: Array, weights: Array, own: Preprocessing) -> list[Member]:
    """`own` is the calibration's preprocessing, whose range joins the standard ones."""
    return [_ridge(step, stride, spectra, values, weights) for step, stride in _steps(spectra.shape[1], own)]


def _steps(points: int, own: Preprocessing) -> Iterator[tuple[Preprocessing, int]]:
    ranges = {(low * points // 12, high * points // 12) for low, high in WINDOWS}
    ranges = {(start, stop) for start, stop in ranges if stop - start >= min(FEWEST_POINTS, points)}
    stride = max(min(3, points // 60), points // 240, 1)
    for start, stop in sorted(ranges | {(own.start, own.stop or points)}):
        for scatter in SCATTERS:
            for derivative, width in enumerate((2 * stride - 1, 5 * stride | 1, 5 * stride | 1)):
                if 2 * width < stop - start:
                    yield Preprocessing(scatter, derivative, width, start, stop), stride


def _ridge(step: Preprocessing, stride: int, spectra: Array, values: Array, weights: Array) -> Member:
    """The penalty and the noise are those of the highest marginal likelihood (MacKay 1992)."""
    x = np.ascontiguousarray(step(spectra)[:, ::stride])
    basis = components.fit(x, min(x.shape), weights)
    freedom, mean = basis.samples - 1, float(np.average(values, weights=weights))
    variances = np.vecdot(basis.loadings, basis.loadings)
    axes, eigenvalues = basis.rotation * np.sqrt(variances), variances * freedom
    y = values - mean
    pulls = (weights * y) @ (x - basis.centre) @ axes

    penalties = PENALTIES[:, None] * (eigenvalues[0] or 1.0)
    total, left = weights @ y**2, penalties / (eigenvalues + penalties)
    noises = np.maximum(total - (pulls**2 / (eigenvalues + penalties)).sum(axis=1), 1e-12 * total) / freedom
    surprise = freedom * np.log(noises) - np.log(left).sum(axis=1)
    best = np.where((1 - left).sum(axis=1) <= MOST_FREEDOM * freedom, surprise, np.inf).argmin()
    penalty, noise, settled = float(penalties[best, 0]), float(noises[best]), 1 - np.sqrt(left[best])
    coefficients = axes @ (pulls / (eigenvalues + penalty))
    return Member(
        step, stride, basis.centre, mean, coefficients, noise, basis.samples, penalty, axes, settled
    )


def merged(members: Sequence[Member], weights: Array, points: int) -> tuple[Equation, ...]:
    """Their weighted sum, as one equation on the plain spectrum and one for each range of SNV."""
    sums: dict[tuple[Scatter, int, int], Array] = {}
    intercept = 0.0
    for member, weight in zip(members, weights, strict=True):
        step = member.step
        start, stop = step.start, step.stop or points
        filtered = np.zeros(stop - start - step.width + 1)
        filtered[:: member.stride] = weight * member.coefficients
        key = (step.scatter, 0, points) if step.scatter == "none" else (step.scatter, start, stop)
        sums.setdefault(key, np.zeros(points))[start:stop] += step.unfiltered(filtered)
        intercept += weight * (member.mean - member.centre @ member.coefficients)
    return tuple(
        Equation(Preprocessing(scatter, start=start, stop=stop), total[start:stop], intercept / len(sums))
        for (scatter, start, stop), total in sums.items()
    )
