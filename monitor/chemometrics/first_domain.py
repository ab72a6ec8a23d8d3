"""The calibration's domain: an envelope and equations for each property, and their limits."""

from dataclasses import dataclass

import numpy as np

from monitor.chemometrics import components, limits, pls
from monitor.chemometrics.domain import Domain, Limits, Predictor
from monitor.chemometrics.fit import Fit
from monitor.chemometrics.folds import Rows
from monitor.chemometrics.options import Options
from monitor.chemometrics.preprocessing import Preprocessing
from monitor.spectrum import Array


@dataclass(frozen=True, eq=False)
class _Draft:
    """An envelope that awaits its limits."""

    rows: Rows
    preprocessing: Preprocessing
    projection: pls.Projection
    q: Array  # held out
    t2: Array


def least_q(projection: pls.Projection) -> float:
    """A smaller Q is only the rounding of a spectrum's digits."""
    return 1e-14 * float(
        projection.centre @ projection.centre + np.vdot(projection.loadings, projection.loadings)
    )


def first_domain(table: Rows, values: dict[str, Array], fits: dict[str, Fit], options: Options) -> Domain:
    drafts: list[_Draft] = []
    predictors = {}
    for name, fit in fits.items():
        rows = table.with_values(values[name])[np.isin(table.numbers, fit.rows)]
        draft, predictors[name] = _property(rows, fit, len(drafts))
        drafts.append(draft)
    if not all(_sees_everything(fit, table.spectra.shape[1]) for fit in fits.values()):
        drafts.append(
            _watcher(table[np.isin(table.numbers, np.concatenate([f.rows for f in fits.values()]))])
        )

    pairs = _held_out_limits(drafts, len(table.ids), options.levels)
    if options.limits != "held-out":
        pairs[: len(fits)] = [_classical_limits(draft, options) for draft in drafts[: len(fits)]]
    envelopes = (d.projection.envelope(d.preprocessing, *pair) for d, pair in zip(drafts, pairs, strict=True))
    return Domain(tuple(envelopes), predictors)


def _property(rows: Rows, fit: Fit, envelope: int) -> tuple[_Draft, Predictor]:
    fitted = [pls.fit(m.preprocessing(rows.spectra), rows.y, m.factors, rows.weights) for m in fit.members]
    equations = tuple(f.equation(m.preprocessing, m.weight) for f, m in zip(fitted, fit.members, strict=True))
    held = pls.held_out(fit.preprocessing(rows.spectra), rows.y, fit.factors, rows.folds(), rows.weights)
    draft = _Draft(rows, fit.preprocessing, fitted[0], held.q[:, -1], held.t2[:, -1])
    # The expected error is that of a typical sample, whose leverage the interval must not count twice.
    leverage = float(np.median(draft.t2)) / (rows.samples - 1)
    half_width = limits.student(0.975, rows.samples - 1) * fit.expected_error / (1 + leverage) ** 0.5
    return draft, Predictor(equations, envelope, fit.expected_error, half_width, fit.span)


def _sees_everything(fit: Fit, points: int) -> bool:
    return len(fit.members) == 1 and (fit.preprocessing.start, fit.preprocessing.stop) == (0, points)


def _watcher(rows: Rows) -> _Draft:
    """Principal components of the whole axis: a foreign band anywhere means foreign material."""
    points = rows.spectra.shape[1]
    step = Preprocessing(width=9 if points >= 60 else 1)  # noise would hide a faint band
    x, factors = step(rows.spectra), max(1, min(rows.samples // 4, points // 4, 15))
    q, t2 = components.held_out(x, factors, rows.folds(), rows.weights)
    return _Draft(rows, step, components.fit(x, factors, rows.weights), q[:, -1], t2[:, -1])


def _held_out_limits(drafts: list[_Draft], count: int, levels: limits.Levels) -> list[tuple[Limits, Limits]]:
    distances = np.full((len(drafts), 2, count), np.nan)
    for both, draft in zip(distances, drafts, strict=True):
        both[:, draft.rows.numbers] = np.maximum(draft.q, least_q(draft.projection)), draft.t2
    samples = [draft.rows.samples for draft in drafts for _ in "qt"]
    found = limits.held_out_limits(list(distances.reshape(-1, count)), levels, samples)
    return list(zip(found[::2], found[1::2], strict=True))


def _classical_limits(draft: _Draft, options: Options) -> tuple[Limits, Limits]:
    """Each on its own and from the fitted rows, as other software has them."""
    residuals = draft.projection.residuals(draft.preprocessing(draft.rows.spectra))
    if options.limits == "percentile":
        q = [limits.percentile(np.vecdot(residuals, residuals), level) for level in options.levels]
    else:
        q = [limits.jackson_mudholkar(residuals, level) for level in options.levels]
    t2 = [limits.hotelling(draft.rows.samples, len(draft.projection.loadings), c) for c in options.levels]
    return Limits(*(max(limit, least_q(draft.projection)) for limit in q)), Limits(*t2)
