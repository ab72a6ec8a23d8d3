"""`nirwatch init`"""

from pathlib import Path

import click

from monitor.cli import options, output
from monitor.workflows import setup


@click.command()
@click.option(
    "--watch", type=options.PATH, metavar="FOLDER", help="The instrument's folder. [default: incoming]"
)
@options.config
def init(watch: Path | None, config: Path) -> None:
    """Write a commented settings file and create the database."""
    with setup.initialise(config, watch) as site:
        output.say(f"Wrote {config}. It watches {site.settings.watch} and logs to {site.settings.database}.")
    output.say("Next: nirwatch calibrate TABLE --property NAME")
