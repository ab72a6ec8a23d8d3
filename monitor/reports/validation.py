"""One page on whether NIR agrees with the lab."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from monitor.chemometrics.validation import SIGNAL, Comparison, cusum, paired
from monitor.reports import plots
from monitor.reports.page import BLUE, GREEN, GREY, ORANGE, RED, Plot, render


def validation_report(comparisons: Sequence[Comparison], facts: list[tuple[str, str]]) -> str:
    """`facts` are rows of label and text for the head of the page."""
    title = f"Validation: {', '.join(comparison.name for comparison in comparisons)}"
    sections = [(each.name, each.validation, _plots(each)) for each in comparisons]
    return render("validation.html", title=title, facts=facts, sections=sections)


def _plots(comparison: Comparison) -> list[Plot]:
    name, found = comparison.name, comparison.validation
    ids, reference, predicted = paired(comparison.reference, comparison.predicted, comparison.ids)
    if not ids:
        return []
    errors = reference - predicted
    far = [row for row in np.argsort(-np.abs(errors)) if abs(errors[row]) > 3 * found.expected_error]

    agreement = Plot("Reference against predicted", "On the grey line, NIR and the lab agree.")
    with agreement.axes(f"Predicted {name}", f"Reference {name}") as axes:
        plots.dots(axes, predicted, reference, BLUE)
        plots.diagonal(axes)
        if found.slope is not None and found.intercept is not None:
            ends = np.array([predicted.min(), predicted.max()])
            axes.plot(ends, found.intercept + found.slope * ends, color=RED, label=f"slope {found.slope:.3f}")
        plots.name(axes, ((ids[row], predicted[row], reference[row]) for row in far))

    order, sums = np.arange(1, len(ids) + 1, dtype=float), cusum(errors, found.expected_error)
    drift = Plot("Cumulative sums", "A lasting bias makes a sum climb. After a signal it starts again.")
    with drift.axes("Sample, in order", "Expected errors") as axes:
        axes.plot(order, sums.upper, ".-", color=BLUE, label="NIR reads low")
        axes.plot(order, sums.lower, ".-", color=GREEN, label="NIR reads high")
        axes.axhline(SIGNAL, color=RED, linestyle="--", label="signal")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    chart = Plot("Control chart", "The lines are at two and three times the expected error.", wide=True)
    with chart.axes("Sample, in order", "Reference − predicted") as axes:
        for times, colour, style in (0, GREY, "-"), (2, ORANGE, ":"), (3, RED, "--"):
            for sign in {times, -times}:
                axes.axhline(sign * found.expected_error, color=colour, linestyle=style, linewidth=1)
        plots.dots(axes, order, errors, BLUE)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        plots.name(axes, ((ids[row], order[row], errors[row]) for row in far))
    return [agreement, drift, chart]
