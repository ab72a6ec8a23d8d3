"""The control chart's verdict: a bias that Q and T² do not show."""

from monitor.workflows import alarms, chart
from monitor.workflows.site import Site
from storage.records import Signal


def watch_chart(site: Site, product: str) -> None:
    """A signal is an alarm, and from then on every reference value refits the model, as in a slow drift."""
    base = site.active(product).version.base
    for name, points in chart.points(site, product).items():
        run = [point for point in points if point.counts]
        if not (first := next((point for point in run if point.signal), None)):
            continue
        side = "above" if first.difference > 0 else "below"
        text = (
            f"The lab's {name} runs {side} NIR's by more than chance allows; the model will follow the lab."
        )
        with site.db.writing():
            site.record(
                "chart signal", text, [Signal(product, base, name, max(p.reference for p in run))], product
            )
            alarms.raise_(site, f"notice:chart:{product}:{name}", text, product)
