"""`nirwatch tui`"""

import sys

import click

from monitor.cli import options
from monitor.errors import NirwatchError
from monitor.tui.app import Nirwatch
from monitor.workflows.site import Site


@click.command()
@options.with_site
def tui(site: Site) -> None:
    """Open the operator's screen. ? lists its keys, and q closes it.

    It only meets the daemon in the database, so closing it stops nothing, and several can be open at once.
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise NirwatchError("The screen needs a terminal; over SSH use `ssh -t`, or see `nirwatch status`.")
    screen = Nirwatch(site)
    screen.operate()
    raise SystemExit(screen.return_code)
