"""`nirwatch backup`"""

import os
from pathlib import Path

import click

from monitor.cli import options, output
from monitor.errors import NirwatchError
from monitor.workflows import audit
from monitor.workflows.backup import back_up


@click.command()
@click.argument("target", type=click.Path(), metavar="FILE")
@click.option(
    "--keep", type=click.IntRange(1), metavar="N", help="In a folder, delete all but this site's latest N."
)
@options.config
def backup(target: str, keep: int | None, config: Path) -> None:
    """Copy the database to FILE, also while the daemon runs.

    If FILE is a folder, the copy gets a dated name there. The copy's path is printed.
    """
    if target.endswith(("/", os.sep)) and not Path(target).is_dir():
        raise NirwatchError(f"{target} is not a folder; create or mount it first.")
    with audit.existing(config) as site:
        done = back_up(site, Path(target), keep)
    for old in done.removed:
        output.say(f"Deleted {old}.")
    output.say(f"Copied the log, up to the head {done.head}, to:")
    output.tell(str(done.path))
