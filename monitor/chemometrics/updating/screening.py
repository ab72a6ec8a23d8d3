"""Reference values against a model that has not seen them: to doubt the value, or to judge the model."""

from dataclasses import dataclass

import numpy as np

from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.limits import fisher
from monitor.chemometrics.model import Model

SLIP = 4.0  # a slipped decimal point is a factor of 10, less what the prediction is off by
FAR = 3.0  # spans outside the span
FALSE_REFUTALS = 0.01  # of honest domains, over all their properties
LEEWAY = 10  # an expected error is about as sure as one measured on this many samples


@dataclass(frozen=True)
class Verdict:
    property: str
    values: int  # how many it rests on
    confirmed: bool  # else refuted
    finding: str


def confirm(model: Model, episode: int, later: Labelled) -> dict[str, Verdict]:
    """Does the episode's domain meet its expected error on values that it has not seen?

    A verdict for each property that is usable there and has such values. A refutation holds on however few;
    wait for five before taking a confirmation.
    """
    domain, verdicts = model.domain(episode), {}
    level = 1 - FALSE_REFUTALS / len(domain.predictors)
    for column, (name, predictor) in enumerate(domain.predictors.items()):
        known = later.having(name)
        if not predictor.referenced or not len(known):
            continue
        error = np.sqrt(np.mean((known.column(name) - domain.predict(known.spectra)[:, column]) ** 2))
        limit = predictor.error * np.sqrt(fisher(level, len(known), LEEWAY))
        finding = (
            f"On later reference values ({len(known)}), {name} had an error of {error:.3g}, "
            f"which {'bears out' if error <= limit else 'refutes'} the expected {predictor.error:.3g} "
            f"(chance allows {limit:.3g})."
        )
        verdicts[name] = Verdict(name, len(known), bool(error <= limit), finding)
    return verdicts


def doubt(
    model: Model, name: str, value: float, predicted: float | None = None, half_width: float | None = None
) -> str | None:
    """Why a reference value should be held, as a clause without a full stop, or None.

    `predicted` is the result's value, usable or not. Give `half_width`, half its interval, only if usable.
    """
    spans = np.array([domain.predictors[name].span for domain in model.domains])
    low, high = float(spans.min()), float(spans.max())
    if predicted is not None and half_width is not None:
        gap = abs(value - predicted) / half_width
        # A bias of a few errors is for the control chart to see, so it must pass.
        if (gap > 2 and _slipped(value, predicted)) or gap > max(5, (high - low) / 2 / half_width):
            return f"{name} is {value:g}, but its spectrum gives {predicted:.4g} ± {half_width:.2g}"
        return None

    # A flagged spectrum's prediction may be far off. It can speak for a value, but hardly against one.
    outside = max(low - value, value - high, 0) / (high - low)
    if predicted is not None and abs(value - predicted) <= min(high - low, abs(value)) / 2:
        return None
    likely = float(np.clip(value if predicted is None else predicted, low, high))
    if outside > FAR or (outside and _slipped(value, likely) and _slipped(value, (low + high) / 2)):
        return f"{name} is {value:g}, but the calibration spans {low:.4g} to {high:.4g}"
    if predicted == likely and _slipped(value, likely) and abs(value - likely) > (high - low) / 2:
        return f"{name} is {value:g}, but its spectrum suggests about {likely:.3g}"
    return None


def _slipped(value: float, likely: float) -> bool:
    small, large = sorted((abs(value), abs(likely)))
    return large > SLIP * small
