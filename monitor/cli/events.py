"""`nirwatch events`"""

from typing import Any

import click

from monitor.cli import options, output
from monitor.cli.period import period
from monitor.errors import listing
from monitor.settings import DEFAULT_PRODUCT
from monitor.workflows.site import ITSELF, Site
from storage import clock
from storage.queries import events as queries
from storage.queries.events import Filter, Told

SHOWN = 40  # rows of a table, unless more are asked for


@click.command()
@click.option("--kind", "kinds", metavar="KIND", multiple=True, help="Such as note or activation. Repeats.")
@click.option("--who", "by", metavar="NAME", help="Only what this person did.")
@click.option("--people", is_flag=True, help="Only what people did, and not nirwatch itself.")
@click.option("--sample", "sample_id", metavar="ID", help="Only what concerns this sample id.")
@click.option("--product", metavar="NAME", help="Only this product's, and those of the whole site.")
@period
@click.option("--last", type=click.IntRange(1, 100_000), metavar="N", help="Only the latest N.")
@options.forms
@options.with_site
def events(
    site: Site, form: str | None, last: int | None, people: bool, product: str | None, **filters: Any
) -> None:
    """List what happened and what people did, with who, when and why.

    The table shows the latest; --json and --csv give all.
    """
    wanted = Filter(product=product and site.product(product), not_by=ITSELF if people else None, **filters)
    if form:
        found = queries.listed(site.db, wanted, last)
        output.export(form, (one._asdict() for one in found), Told._fields)
        return
    count = last or SHOWN
    latest = list(queries.listed(site.db, wanted, count + 1))
    headers = ["record", "time", "kind", "who", "product", "what", "why"]
    output.table(headers, list(map(_line, latest[-count:])), "No events.")
    if wanted.kinds and not latest:
        output.say(f"The kinds on record are {listing(queries.kinds(site.db), most=50) or 'none'}.")
    if len(latest) > count and not last:
        output.say(f"These are the latest {SHOWN}. --last N shows more, and --csv or --json all.")


def _line(one: Told) -> list[object]:
    product = None if one.product == DEFAULT_PRODUCT else one.product
    return [one.seq, clock.local(one.at), one.kind, one.who, product, one.text, one.why]
