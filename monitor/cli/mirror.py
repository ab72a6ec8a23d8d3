"""`nirwatch mirror`"""

import signal
from contextlib import suppress

import click

from monitor.cli import options, output
from monitor.outputs import mirror as mirroring
from monitor.workflows.site import Site


# Click would quote an extra argument, which may be the half of a password that follows a space.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("url", nargs=-1, required=True, metavar="URL")
@click.option("--follow", is_flag=True, help="Keep sending, through outages, until stopped.")
@click.option(
    "--set-aside", is_flag=True, help="After a restore: keep the records that were lost here apart."
)
@options.acting
def mirror(site: Site, url: tuple[str, ...], follow: bool, set_aside: bool) -> None:
    """Send new records to a central database.

    Keep a password off the command line: put it in PGPASSWORD or ~/.pgpass.

    \b
      nirwatch mirror postgresql://nirwatch@central.example/nir --follow
      nirwatch mirror sqlite:///central.db
    """
    if len(url) > 1:
        raise click.UsageError("Give one URL, in quotes if it holds a space, and only the options of --help.")
    if set_aside:
        name = mirroring.set_aside(site, url[0])
        output.say(f"The lost records are now those of site {name}." if name else "Nothing had forked.")
    if follow:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            mirroring.follow(site, url[0], output.say)
        return
    with output.progress("Sending") as progress:
        before, now = mirroring.send(site, url[0], progress)
    output.say(f"Records sent: {now - before:,}. The mirror is up to date, at record {now:,}.")
