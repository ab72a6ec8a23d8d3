"""`nirwatch lab`"""

from pathlib import Path

import click

from monitor import formats
from monitor.cli import options, output
from monitor.errors import NirwatchError, naming
from monitor.workflows import references, rulings
from monitor.workflows.site import Site
from storage.queries import lab as queries

which_property = click.option("--property", "name", metavar="NAME", help="Only this property.")


@click.group()
def lab() -> None:
    """Reference values from the lab."""


@lab.command("import")
@click.argument("file", type=options.PATH)
@options.acting
def import_(site: Site, file: Path) -> None:
    """Import a table with sample_id and a column per property.

    A different value for the same sample is a correction. A value that was imported before changes nothing.
    """
    with naming(file):
        data = formats.load(file)
    for line in references.import_table(site, data, str(file)).lines():
        output.say(line)


@lab.command()
@click.argument("sample")
@click.argument("values", nargs=-1, required=True, metavar="PROPERTY=VALUE...")
@click.option("--sampled-at", metavar="TIME", help="When it was taken. Needed for an in-line product.")
@options.result
@options.product
@options.acting
def enter(
    site: Site,
    sample: str,
    values: tuple[str, ...],
    sampled_at: str | None,
    result: int | None,
    product: str | None,
) -> None:
    """Type or correct reference values, which are screened like imported ones.

    \b
      nirwatch lab enter corn41 protein=8.91 oil=3.5
    """
    pairs = [(name, text) for name, _, text in (value.rpartition("=") for value in values)]
    if len(dict(pairs)) < len(pairs):
        raise NirwatchError("A property is given twice; give each once.")
    product = product and site.product(product)
    for line in references.enter(site, sample, dict(pairs), sampled_at, product, result).lines():
        output.say(line)


@lab.command("list")
@click.option("--held", is_flag=True, help="Only those that are held.")
@options.forms
@options.with_site
def list_(site: Site, held: bool, form: str | None) -> None:
    """List reference values, with the reason for each one that is held."""
    found = queries.references(site.db, states=["held"] if held else ())
    rows = (
        {**r._asdict(), "state": ruling.state, "result": ruling.sample, "reason": ruling.reason}
        for r, ruling in found
    )
    columns = ["sample_id", "result", "property", "value" if form else "text", "state", "reason", "source"]
    output.show(
        form, rows, columns, "No reference value is held." if held else "There are no reference values yet."
    )


@lab.command()
@click.argument("sample")
@which_property
@options.result
@options.acting
def confirm(site: Site, sample: str, name: str | None, result: int | None) -> None:
    """Vouch for a sample's held values, which are then used.

    Where the id was used for several samples, --result says which one the lab measured.
    """
    found = rulings.find(site, sample, name, result)
    rulings.confirm(site, [one.reference.id for one in found], result)
    output.say(" ".join(f"{rulings.describe(one.reference)} is confirmed." for one in found))


@lab.command()
@click.argument("sample")
@which_property
@options.result
@options.acting
def discard(site: Site, sample: str, name: str | None, result: int | None) -> None:
    """Discard a sample's held values or, if none is held, its accepted ones."""
    found = rulings.find(site, sample, name, result)
    rulings.discard(site, [one.reference.id for one in found])
    output.say(" ".join(f"{rulings.describe(one.reference)} is discarded." for one in found))
