"""`nirwatch check`"""

import click

from monitor.cli import options, output
from monitor.workflows import checks
from monitor.workflows.site import Site
from storage import clock
from storage.queries import checks as queries


@click.group()
def check() -> None:
    """Check samples: sealed standards, named by files.checks in the settings."""


@check.command("list")
@options.product
@options.forms
@options.with_site
def list_(site: Site, product: str | None, form: str | None) -> None:
    """List the latest scans of check samples. A shift above 1 fails."""
    rows = (
        {
            **one._asdict(),
            "measured_at": one.measured_at if form else clock.local(one.measured_at),
            "passed": one.shift <= 1,
        }
        for name in ([site.product(product)] if product else site.products())
        for one in queries.chart(site.db, name)
    )
    columns = ["measured_at", "standard", "product", "shift", "passed", "source"]
    output.show(form, rows, columns, "No check sample has been scanned; see files.checks in the settings.")


@check.command()
@click.option("--new-baseline", is_flag=True, help="Compare later scans with the one that failed.")
@options.product
@options.acting
def override(site: Site, new_baseline: bool, product: str | None) -> None:
    """Declare results usable again, although a check sample has failed."""
    checks.override(site, product, new_baseline)
    output.say("Results are usable again, from the next one on.")
