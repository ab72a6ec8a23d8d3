"""`nirwatch note`"""

import click

from monitor.cli import options, output
from monitor.workflows import audit
from monitor.workflows.site import Site


@click.command()
@click.argument("text", nargs=-1, required=True, metavar="TEXT")
@click.option("--product", metavar="NAME", help="The product that it concerns.")
@click.option("--sample", metavar="ID", help="The sample that it concerns, whose trace will show it.")
@options.acting
def note(site: Site, text: tuple[str, ...], product: str | None, sample: str | None) -> None:
    """Put something on record, such as a lamp change or a service visit.

    \b
      nirwatch note "Lamp changed" --who "J. Okafor"
    """
    output.say(f"Noted, as record {audit.note(site, ' '.join(text), product, sample)}.")
