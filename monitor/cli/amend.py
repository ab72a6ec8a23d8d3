"""`nirwatch amend`"""

import click

from monitor.cli import options, output, results
from monitor.errors import listing
from monitor.workflows import amend as amending
from monitor.workflows.site import Site


@click.command()
@click.argument("sample")
@click.option("--sample-id", metavar="ID", help="The id that it should have had.")
@click.option("--product", metavar="NAME", help="The product that it really is. It is scored again.")
@click.option("--void", is_flag=True, help="It should not count at all.")
@options.result
@options.acting
def amend(
    site: Site, sample: str, sample_id: str | None, product: str | None, void: bool, result: int | None
) -> None:
    """Give a sample's results another id or product, or void them.

    The results stay on record as they were reported. The queue, the charts and training follow the new ones.

    \b
      nirwatch amend lot71 --sample-id lot17 --why "mistyped"
    """
    if void == (sample_id is not None or product is not None):
        raise click.UsageError("Give --sample-id or --product, or else --void.")
    numbers = [one.result.id for one in amending.find(site, sample, result)]
    if new := amending.amend(site, numbers, sample_id, product):
        results.show(site.settings, None, new)
    else:
        output.say(f"Void: result {listing(numbers)}.")
