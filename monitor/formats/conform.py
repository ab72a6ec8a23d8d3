"""Bring spectra to a model's axis and signal, by one rule for calibration and for scoring.

A value that is not finite, or a reflectance of zero or less, becomes NaN at the points that depend on it.
It is never filled in: scoring calls such a spectrum a bad scan, and `common_axis` refuses it.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from monitor.errors import MismatchError
from monitor.spectrum import Array, Axis, Indices, Signal, Spectrum, Unit

# All in steps of the model's axis.
SAME_POINT = 0.01  # what rounding in a text file can move a wavelength
SHORTFALL = 0.5
COARSEST = 2.5  # the spectrum's typical step
WIDEST_GAP = 8
TRIMMED = 3  # from a calibration, so that instruments whose ranges differ slightly can share it

_RATIOS = ("reflectance", "transmittance")


class _Plan(NamedTuple):
    """Each point of the model is a weighted sum of four of the spectrum's, or just one of them."""

    points: Indices
    weights: Array | None


def conform(spectra: Sequence[Spectrum], axis: Axis) -> Array:
    """A row per spectrum."""
    rows = np.empty((len(spectra), len(axis.x)))
    groups: dict[tuple[int, Unit | None, Signal | None, bool], list[int]] = {}
    for n, spectrum in enumerate(spectra):
        groups.setdefault((id(spectrum.x), spectrum.x_unit, spectrum.signal, spectrum.percent), []).append(n)
    for (_, unit, signal, percent), members in groups.items():
        plan = _plan(np.asarray(spectra[members[0]].x, float).tobytes(), unit, axis)
        signal = signal or axis.calibrated_from or axis.signal
        for start in range(0, len(members), 256):  # to bound the memory of the steps between
            part = members[start : start + 256]
            y = np.array([spectra[n].y for n in part], float)
            if plan:
                y = y[:, plan.points]
            if signal != axis.signal:
                y = _in_signal(y, signal, percent, axis)
            if plan and plan.weights is not None:
                y = np.einsum("spk,pk->sp", y, plan.weights)
            rows[part] = y
    rows[np.isinf(rows)] = np.nan
    return rows


def common_axis(spectra: Sequence[Spectrum]) -> Axis:
    """The axis that most of a calibration's spectra have, less any end that the others just miss.

    Reflectance and transmittance are modelled as absorbance, which is linear in concentration.
    """
    units = Counter(spectrum.x_unit for spectrum in spectra if spectrum.x_unit)
    signals = Counter(spectrum.signal for spectrum in spectra if spectrum.signal)
    unit: Unit = units.most_common(1)[0][0] if units else "nm"
    held: Signal = signals.most_common(1)[0][0] if signals else "absorbance"
    arrays = {id(spectrum.x): spectrum.x.tobytes() for spectrum in spectra}
    axes = Counter((arrays[id(spectrum.x)], spectrum.x_unit or unit) for spectrum in spectra)
    usual = next(points for (points, own), _ in axes.most_common() if own == unit)
    x = np.frombuffer(usual)
    x = x[_ascending(x)]
    keep, slack = np.ones(len(x), bool), SHORTFALL * np.gradient(x)
    for points, own in axes:
        other = _in_unit(np.frombuffer(points), own, unit)
        covered = (x + slack >= other.min()) & (x - slack <= other.max())
        if (~covered).sum() <= min(
            TRIMMED, len(x) // 10
        ):  # a spectrum that lacks more is refused by name, below
            keep &= covered
    axis = Axis(x[keep], unit, "absorbance", held) if held in _RATIOS else Axis(x[keep], unit, held)
    missing = np.empty((len(spectra), len(axis.x)), bool)
    for n, spectrum in enumerate(spectra):
        try:
            missing[n] = np.isnan(conform([spectrum], axis)[0])
        except MismatchError as error:
            raise MismatchError(f"sample {spectrum.sample_id!r} differs from the others: {error}") from None
    measured = ~missing.all(0)
    if missing[:, measured].any() or measured.sum() < 2:
        row, point = np.argwhere(missing & measured if measured.sum() > 1 else missing)[0]
        raise MismatchError(
            f"sample {spectra[row].sample_id!r} has no usable value at {axis.x[point]:g} {unit}; "
            "scan it again, or leave it out"
        )
    return Axis(axis.x[measured], unit, axis.signal, axis.calibrated_from)


@lru_cache(maxsize=16)
def _plan(points: bytes, unit: Unit | None, axis: Axis) -> _Plan | None:
    """None if the spectrum has just the model's points."""
    stated, target = np.frombuffer(points), axis.x
    converted = _in_unit(stated, unit or axis.unit, axis.unit)
    order = _ascending(converted)
    x, step = converted[order], _steps(target)
    mine = f"{stated.min():g} to {stated.max():g}" + (f" {unit}" if unit else "")
    if unit not in (None, axis.unit) and len(x):
        mine += f" ({x[0]:g} to {x[-1]:g} {axis.unit})"
    ranges = f"it covers {mine}, and the model needs {target[0]:g} to {target[-1]:g} {axis.unit}"
    if len(x) < 2 or x[0] > target[0] + SHORTFALL * step[0] or x[-1] < target[-1] - SHORTFALL * step[-1]:
        remedy = "check the instrument's range" + ("" if unit else ", and the unit, which the file omits")
        raise MismatchError(f"{ranges}; {remedy}")
    right = np.clip(np.searchsorted(x, target), 1, len(x) - 1)
    nearest = right - (target - x[right - 1] < x[right] - target)
    miss = np.abs(x[nearest] - target) / step
    same = miss <= (SAME_POINT if miss.max() <= SAME_POINT else 1e-9)
    if same.all():
        return None if np.array_equal(order[nearest], np.arange(len(stated))) else _Plan(order[nearest], None)
    gaps = x[right] - x[right - 1]
    coarseness = (gaps / step)[~same]
    if np.median(coarseness) > COARSEST or coarseness.max() > WIDEST_GAP:
        worst = np.flatnonzero(~same)[coarseness.argmax()]
        raise MismatchError(
            f"{ranges}, but near {target[worst]:g} its points are {gaps[worst]:.3g} apart and the model's "
            f"{step[worst]:.3g}; measure at the resolution of the calibration"
        )
    around, weights = _cubic(x, target, right)
    around[same], weights[same] = nearest[same, None], [1, 0, 0, 0]
    return _Plan(order[around], weights)


def _steps(x: Array) -> Array:
    """The distance to the nearer neighbour, which a gap between two ranges does not inflate."""
    gaps = np.diff(x)
    return np.minimum(np.append(gaps[:1], gaps), np.append(gaps, gaps[-1:]))


def _cubic(x: Array, target: Array, right: Indices) -> tuple[Indices, Array]:
    """Lagrange's weights for the four points around each target. Straight lines would blunt the bands."""
    around = np.clip(right - 2, 0, max(len(x) - 4, 0))[:, None] + np.arange(4)
    around = np.minimum(around, len(x) - 1)
    nodes, weights = x[around], np.ones(around.shape)
    with np.errstate(all="ignore"):
        for own in range(4):
            for other in set(range(4)) - {own}:
                weights[:, own] *= (target - nodes[:, other]) / (nodes[:, own] - nodes[:, other])
    # Past the ends, or where points crowd together, a cubic would amplify noise.
    wild = ~(np.abs(weights).sum(1) < 2)
    share = ((target - x[right - 1]) / (x[right] - x[right - 1]))[wild, None]
    around[wild] = right[wild, None] - [1, 0, 0, 0]
    weights[wild] = [1, 0, 0, 0] + share * [-1, 1, 0, 0]
    return around, weights


def _ascending(x: Array) -> Indices:
    """Where detectors overlap, the axis steps back: the first detector's points are kept."""
    order = np.flatnonzero(np.isfinite(x))
    if len(order) < 2:
        return order
    if x[order[0]] > x[order[-1]]:
        order = order[::-1]
    return order[np.r_[True, x[order][1:] > np.maximum.accumulate(x[order])[:-1]]]


def _in_unit(x: Array, unit: Unit, wanted: Unit) -> Array:
    if unit == wanted:
        return x
    with np.errstate(all="ignore"):
        nm = 1e7 / x if unit == "cm-1" else x * (1000 if unit == "um" else 1)
        return 1e7 / nm if wanted == "cm-1" else nm / (1000 if wanted == "um" else 1)


def _in_signal(y: Array, signal: Signal, percent: bool, axis: Axis) -> Array:
    """By way of the fraction of light that reaches the detector."""
    both = {signal, axis.calibrated_from or axis.signal}
    if "transmittance" in both and both & {"reflectance", "kubelka-munk"}:
        raise MismatchError(
            f"it holds {signal}, and the model was calibrated on {axis.calibrated_from or axis.signal}; "
            "measure it as the calibration was measured"
        )
    with np.errstate(all="ignore"):
        if signal == "absorbance":
            light = 10**-y
        elif signal == "kubelka-munk":
            light = 1 + y - np.sqrt(np.maximum(y, 0) * (y + 2))
        else:
            # No sample returns half as much light again as the reference, over a tenth of the range.
            bright = (y > 1.5).mean(tuple(range(1, y.ndim)), keepdims=True) > 0.1
            light = y / np.where(bright | percent, 100, 1)
        light = np.where(light > 0, light, np.nan)
        if axis.signal == "absorbance":
            return -np.log10(light)
        return (1 - light) ** 2 / (2 * light) if axis.signal == "kubelka-munk" else light
