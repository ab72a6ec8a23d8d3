"""`nirwatch explain`"""

from dataclasses import asdict
from itertools import pairwise

import click
import numpy as np

from monitor.chemometrics.explanation import Contributions
from monitor.cli import options, output
from monitor.spectrum import Array
from monitor.workflows import explain as explaining
from monitor.workflows.site import Site
from storage import clock

BANDS, BAR = 14, 24  # rows of the chart, and characters in a full bar


@click.command()
@click.argument("sample")
@options.result
@options.forms
@options.with_site
def explain(site: Site, sample: str, result: int | None, form: str | None) -> None:
    """Show which wavelengths made a result's Q or T² what it is."""
    one = explaining.find(site, sample, result)
    axis, _, found = explaining.explain(site, one)
    both = [each for each in (found.q, found.t2) if each]
    if form == "json":
        parts = {
            c.name[0].lower() + "2" * (c is found.t2): {
                **asdict(c),
                "x": c.x.tolist(),
                "parts": c.parts.tolist(),
            }
            for c in both
        }
        about = {
            "sample_id": sample,
            "id": one.result.id,
            "status": one.result.status,
            "summary": found.summary,
        }
        output.export(form, [about | parts], ())
    elif form == "csv":
        rows = (
            {"statistic": c.name, "x": x, "part": part}
            for c in both
            for x, part in zip(c.x.tolist(), c.parts.tolist(), strict=True)
        )
        output.export(form, rows, ["statistic", "x", "part"])
    else:
        when = clock.local(one.result.measured_at)
        output.tell(f"{sample}, {when}, model {one.result.model}: {one.result.status}", found.summary, "")
        edges = np.linspace(axis.x[0], axis.x[-1], BANDS + 1)
        bands = [f"{low:.5g}-{high:.5g}" for low, high in pairwise(edges.round(0 if axis.x[-1] > 100 else 3))]
        if both:
            headers = [axis.unit, *(f"share of {each.name}" for each in both)]
            output.table(headers, list(zip(bands, *(_bars(each, edges) for each in both), strict=True)))


def _bars(contributions: Contributions, edges: Array) -> list[str]:
    shares = np.histogram(contributions.x, edges, weights=contributions.parts)[0] / (contributions.value or 1)
    return [f"{share:4.0%} {'█' * round(BAR * share)}" for share in shares]
