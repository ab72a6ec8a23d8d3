"""`nirwatch history`"""

from collections.abc import Iterable, Iterator
from typing import Any

import click

from monitor.chemometrics.model import STATUSES
from monitor.cli import options, output, results
from monitor.cli.period import period
from monitor.workflows import audit, wording
from monitor.workflows.audit import Compared
from monitor.workflows.site import Site
from storage import clock
from storage.queries import results as queries
from storage.queries.results import Filter, Scored

SHOWN = 40  # rows of a table, unless more are asked for


@click.command()
@click.option("--sample", "sample_id", metavar="ID", help="Only results with this sample id.")
@click.option("--product", metavar="NAME", help="Only this product.")
@click.option(
    "--status",
    "statuses",
    type=click.Choice(STATUSES, case_sensitive=False),
    metavar="STATUS",
    multiple=True,
    help=f"Repeats: {', '.join(STATUSES)}.",
)
@click.option("--property", metavar="NAME", help="Only this property.")
@click.option("--model", type=options.NUMBER, metavar="VERSION", help="Only what this version scored.")
@period
@click.option("--withdrawn", is_flag=True, help="Only results whose model was later withdrawn.")
@click.option("--references", is_flag=True, help="Put reference values beside the predictions.")
@click.option("--referenced", is_flag=True, help="The same, and only results that have one.")
@click.option("--last", type=click.IntRange(1, 100_000), metavar="N", help="Only the latest N.")
@options.forms
@options.with_site
def history(
    site: Site, form: str | None, last: int | None, references: bool, product: str | None, **filters: Any
) -> None:
    """List results, in order of measurement.

    The table shows the latest; --json and --csv give all. There, `usable` is what was reported at the
    time, and `amended` and `withdrawn` say what has happened since.

    \b
      nirwatch history --since yesterday --status new_variance
      nirwatch history --referenced --csv > compared.csv
    """
    wanted = Filter(product=product and site.product(product), **filters)
    if wanted.property:
        audit.require_property(site, wanted.property)
    found: Iterable[Scored]
    if count := last or (None if form else SHOWN):
        found = latest = queries.latest(site.db, count + 1, wanted)[::-1]
        if more := len(latest) > count:
            del latest[0]
    else:
        found, more = queries.history(site.db, wanted), False
    if references or wanted.referenced:
        _compare(site, form, audit.with_references(site, found))
    else:
        results.show(site.settings, form, found)
    if more and not last:
        output.say(f"These are the latest {SHOWN}. --last N shows more, and --csv or --json all.")


def _compare(site: Site, form: str | None, found: Iterable[Compared]) -> None:
    if form:
        rows = map(_as_json, found)
        flat = (line for row in rows for line in wording.flattened(row))
        output.export(form, flat if form == "csv" else rows, (*wording.RESULT_COLUMNS, "reference"))
    else:
        headers = ["measured", "sample", "property", "NIR", "lab", "lab − NIR", "status", "model", "note"]
        lines = [line for one in found for line in _lines(site, one)]
        output.table(headers, lines, "No results.")


def _as_json(one: Compared) -> dict[str, Any]:
    row = wording.as_json(one.scored)
    for name, numbers in row["predictions"].items():
        numbers["reference"] = one.references.get(name)
    return row


def _lines(site: Site, one: Compared) -> Iterator[list[object]]:
    scored, result = one.scored, one.scored.result
    start = [clock.local(result.measured_at)[:-3], result.sample_id]
    end = [result.status, result.model, "amended" if scored.amended else "withdrawn" * scored.withdrawn]
    if not scored.predictions:
        yield [*start, None, None, None, None, *end]
    for p in scored.predictions:
        lab: list[object] = [None, None]
        if (value := one.references.get(p.property)) is not None:
            places = wording.decimals(site.settings, result.product, p)
            lab = [f"{value:.10g}", f"{value - (p.value if p.mean is None else p.mean):+z.{places}f}"]
        yield [*start, p.property, wording.qualified(site.settings, scored, p), *lab, *end]
