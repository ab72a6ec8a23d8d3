"""Checks on a model from elsewhere, so that whatever passes can be scored."""

from collections.abc import Sequence

import numpy as np

from monitor.chemometrics.archive import damaged
from monitor.chemometrics.domain import Domain, Envelope, Predictor
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.chemometrics.scans import ScanTest
from monitor.spectrum import Array, Axis

MOST_PARTS = 50_000  # envelopes and equations, in all


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise damaged(otherwise)


def require_numbers(values: Array, shape: tuple[int, ...], what: str) -> None:
    require(values.shape == shape, f"{what} has the shape {values.shape}, not {shape}")
    require(values.dtype == np.float64 and np.isfinite(values).all(), f"{what} is not all finite numbers")


def check_model(axis: Axis, scan_test: ScanTest, domains: Sequence[Domain]) -> None:
    points = axis.x.size
    require_numbers(axis.x, (points,), "the axis")
    require(points > 1 and (np.diff(axis.x) > 0).all(), "the axis does not ascend")
    require_numbers(scan_test.shape, (points,), "the usual spectrum")
    usual = scan_test.roughness, scan_test.floor, scan_test.ceiling, scan_test.plateau
    require(
        0 < scan_test.contrast < np.inf and all(0 <= v <= 2 for v in usual), "its scan test is impossible"
    )

    require(domains and domains[0].predictors, "it predicts nothing")
    require(len({domain.episode for domain in domains}) == len(domains), "two domains have one episode")
    parts = sum(len(d.envelopes) + sum(len(p.equations) for p in d.predictors.values()) for d in domains)
    require(parts <= MOST_PARTS, f"it has over {MOST_PARTS} envelopes and equations")
    for domain in domains:
        require(
            list(domain.predictors) == list(domains[0].predictors), "its domains differ in their properties"
        )
        for envelope in domain.envelopes:
            _check_envelope(envelope, points)
        for predictor in domain.predictors.values():
            _check_predictor(predictor, len(domain.envelopes), points)


def check_preprocessing(step: Preprocessing, points: int) -> int:
    """Returns how many points it leaves."""
    stop = points if step.stop is None else step.stop
    require(0 <= step.start < stop - 1 < points, "a range lies outside the axis")
    filtered = step.width >= 3 and step.width % 2 == 1 and step.derivative in (0, 1, 2)
    require(filtered or (step.width, step.derivative) == (1, 0), "a filter is impossible")
    require(step.width <= stop - step.start, "a filter is wider than its range")
    require(step.reference is not None or step.scatter != "msc", "MSC has no reference")
    if step.reference is not None:
        require_numbers(step.reference, (points,), "the reference of MSC")
    return stop - step.start - step.width + 1


def _check_envelope(envelope: Envelope, points: int) -> None:
    kept = check_preprocessing(envelope.preprocessing, points)
    factors = envelope.rotation.size // kept
    require(factors > 0 and 1 < envelope.samples < 1e12, "an envelope was fitted to nothing")
    require_numbers(envelope.centre, (kept,), "a centre")
    require_numbers(envelope.rotation, (kept, factors), "a rotation")
    require_numbers(envelope.loadings, (factors, kept), "a table of loadings")
    for limits in envelope.q, envelope.t2:
        require(0 < limits.warning <= limits.flag < np.inf, "a limit on Q or T² is impossible")


def _check_predictor(predictor: Predictor, envelopes: int, points: int) -> None:
    require(
        predictor.equations and 0 <= predictor.envelope < envelopes,
        "a property lacks an equation or envelope",
    )
    require(0 < predictor.error < np.inf and 0 < predictor.half_width < np.inf, "an error is impossible")
    require(-np.inf < predictor.span[0] <= predictor.span[1] < np.inf, "a calibrated range is impossible")
    for equation in predictor.equations:
        require_numbers(
            equation.coefficients, (check_preprocessing(equation.preprocessing, points),), "an equation"
        )
        require(
            np.isfinite([equation.intercept, equation.weight]).all(), "an intercept or weight is not finite"
        )
