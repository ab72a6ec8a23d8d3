"""`nirwatch history`"""

import click

from monitor.cli import options, results
from monitor.workflows.site import Site
from storage.queries.results import Filter, latest
from storage.queries.results import history as every


@click.command()
@options.forms
@options.with_site
def history(site: Site, form: str | None) -> None:
    """List results, in order of measurement."""
    results.show(site.settings, form, every(site.db, Filter()) if form else reversed(latest(site.db, 30)))
