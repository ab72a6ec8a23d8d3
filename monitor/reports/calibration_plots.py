"""The plots of one property's calibration."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.ticker import MaxNLocator

from monitor.chemometrics import pls
from monitor.chemometrics.calibration import Fit
from monitor.chemometrics.folds import deal, replicate_weights
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.options import describe
from monitor.chemometrics.outliers import Elimination
from monitor.chemometrics.version import Version
from monitor.reports import plots
from monitor.reports.page import BLUE, GREY, ORANGE, RED, Plot
from monitor.spectrum import Array


@dataclass(frozen=True)
class CalibrationPlots:
    version: Version
    name: str

    def all(self) -> list[Plot]:
        curve = [_elimination(self._fit.elimination)] if self._fit.elimination else []
        return [self._predicted(), self._factors(), self._distances(), self._scores(), *curve]

    @property
    def _fit(self) -> Fit:
        return self.version.calibration.fits[self.name]

    @cached_property
    def _used(self) -> Labelled:
        return self.version.calibration.data[self._fit.rows]

    @cached_property
    def _dropped(self) -> Labelled:
        rows = self.version.calibration.data[np.array([each.row for each in self._fit.dropped], np.intp)]
        return rows[np.isfinite(np.vecdot(rows.spectra, rows.spectra))]

    @cached_property
    def _equations(self) -> list[pls.Pls]:
        """As the calibration left them: an update may since have replaced the model's own."""
        x, y, weights = self._used.spectra, self._used.values[self.name], replicate_weights(self._used.ids)
        return [pls.fit(m.preprocessing(x), y, m.factors, weights) for m in self._fit.members]

    def _predicted(self) -> Plot:
        reference, predicted, dropped = self._used.values[self.name], self._fit.predicted, self._dropped
        pairs = zip(self._fit.members, self._equations, strict=True)
        guess = np.sum([m.weight * e.predict(m.preprocessing(dropped.spectra))[:, -1] for m, e in pairs], 0)
        low, high = self._fit.span
        near = (
            np.maximum(*np.abs(np.array([dropped.values[self.name], guess]) - (low + high) / 2)) < high - low
        )
        caption = "Each sample is predicted by a model that was chosen and fitted without it."
        off = f" Dropped rows that lie off the scale: {(~near).sum()}." if not near.all() else ""
        plot, dropped, guess = Plot("Predicted against reference", caption + off), dropped[near], guess[near]
        with plot.axes(f"Reference {self.name}", f"Predicted {self.name}") as axes:
            plots.dots(axes, reference, predicted, BLUE, "used" if len(dropped) else None)
            plots.dots(axes, dropped.values[self.name], guess, RED, "dropped")
            plots.diagonal(axes)
            points = zip(dropped.ids, dropped.values[self.name], guess, strict=True)
            plots.name(axes, (p for p in points if abs(p[1] - p[2]) > 3 * self._fit.expected_error))
        return plot

    def _factors(self) -> Plot:
        members = self._fit.members
        plot = Plot("Error against factors", "A dot marks the number of factors that is used.")
        with plot.axes("Factors", "RMSECV") as axes:
            for n, member in enumerate(members, 1):
                counts, label = np.arange(len(member.curve)) + 1, f"equation {n}" * (len(members) > 1)
                axes.plot(
                    counts, member.curve, "o-", markevery=[member.factors - 1], markersize=6, label=label
                )
            if len(members) > 1:
                axes.axhline(self._fit.rmsecv, color=GREY, linestyle="--", label="their mean")
            axes.set_ylim(bottom=0)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return plot

    def _distances(self) -> Plot:
        used, dropped, step, lead = self._used, self._dropped, self._fit.preprocessing, self._equations[0]
        x, held_out = step(used.spectra), self.version.calibration.options.limits == "held-out"
        inside = lead.distances(x)
        if held_out:
            folds, weights = deal(used.ids, 10), replicate_weights(used.ids)
            held = pls.held_out(x, used.values[self.name], self._fit.factors, folds, weights)
            inside = held.q, held.t2
        q, t2 = np.concatenate([inside, lead.distances(step(dropped.spectra))], axis=1)[..., -1]
        ids, count = used.ids + dropped.ids, len(used)
        whose = "each from the fold that left it out" if held_out else "from the fit to all the samples"
        caption = f"Q is what the factors leave unexplained, and T² the distance from the centre, {whose}."
        plot = Plot("Q against T²", caption)
        with plot.axes("T²", "Q") as axes:
            plots.dots(axes, t2[:count], q[:count], BLUE)
            plots.dots(axes, t2[count:], q[count:], RED, "dropped")
            excess = np.zeros(len(ids))
            for domain in (domain for domain in self.version.model.domains if domain.episode == 0):
                envelope = domain.envelopes[domain.predictors[self.name].envelope]
                excess = np.maximum(q / envelope.q.flag, t2 / envelope.t2.flag)
                for level, colour, style in ("warning", ORANGE, ":"), ("flag", RED, "--"):
                    axes.axhline(getattr(envelope.q, level), color=colour, ls=style, label=f"{level} limit")
                    axes.axvline(getattr(envelope.t2, level), color=colour, ls=style)
            if excess.max() > 4 and q.min() > 0 and t2.min() > 0:
                axes.set(xscale="log", yscale="log")
            named = np.argsort(-excess)[: (excess > 1).sum()]
            plots.name(axes, ((ids[row], t2[row], q[row]) for row in named))
        return plot

    def _scores(self) -> Plot:
        step, y = self._fit.preprocessing, self._used.values[self.name]
        scores: Array = self._equations[0].scores(step(self._used.spectra))
        two = scores.shape[1] > 1
        caption = f"Of the leading equation ({describe(step, self.version.model.axis)})."
        plot = Plot("Scores", f"{caption} Separate clusters suggest different materials.")
        with plot.axes("Factor 1", "Factor 2" if two else self.name) as axes:
            drawn = axes.scatter(scores[:, 0], scores[:, 1] if two else y, c=y, s=16, linewidths=0)
            axes.figure.colorbar(drawn, label=self.name)
        return plot


def _elimination(curve: Elimination) -> Plot:
    caption = (
        "Rows are dropped in order of their distance in the Q-T² plot. The least RMSECV flatters, because it "
        "was sought: the expected error is not lowered by it."
    )
    plot = Plot("Elimination of outliers", caption)
    with plot.axes("Rows dropped", "RMSECV") as axes:
        axes.plot(curve.dropped, curve.rmsecv, ".-")
        axes.plot(curve.best, curve.rmsecv.min(), "o", color=RED, markersize=7, label=f"{curve.best} dropped")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return plot
