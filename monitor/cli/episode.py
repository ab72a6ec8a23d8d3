"""`nirwatch episode`"""

import click

from monitor.cli import options, output
from monitor.workflows import episodes
from monitor.workflows.site import Site
from storage import clock


@click.group()
def episode() -> None:
    """An episode is a run of flagged samples that resemble each other: one change, and one alarm."""


@episode.command("list")
@options.product
@options.forms
@options.with_site
def list_(site: Site, product: str | None, form: str | None) -> None:
    """List episodes, and how far each is from an update."""
    found = episodes.summaries(site, product and site.product(product))
    rows = (one if form else one._replace(opened_at=clock.local(one.opened_at)) for one in found)
    output.show(form, (row._asdict() for row in rows), episodes.Summary._fields, "There are no episodes.")


@episode.command("open")
@click.argument("samples", nargs=-1, required=True, metavar="SAMPLE...")
@options.acting
def open_(site: Site, samples: tuple[str, ...]) -> None:
    """Open an episode from named samples, for material too rare to open one by itself."""
    output.say(f"Episode {episodes.open_from(site, samples)} is open. The daemon will request its samples.")


@episode.command()
@click.argument("number", type=options.NUMBER)
@click.argument("cause")
@options.acting
def name(site: Site, number: int, cause: str) -> None:
    """Name an episode's cause, which clears its alarm.

    \b
      nirwatch episode name 1 "new lamp"
    """
    episodes.name_cause(site, number, cause)
    output.say(f"The cause of episode {number} is on record.")


@episode.command()
@click.argument("number", type=options.NUMBER)
@click.argument("cause", required=False)
@options.acting
def dismiss(site: Site, number: int, cause: str | None) -> None:
    """Dismiss an episode as a fault. It raises no more requests, and what was learnt from it is withdrawn."""
    before = site.state().alarms
    episodes.dismiss(site, number, cause)
    output.say(f"Episode {number} is dismissed.")
    for alarm in site.state().alarms:
        if alarm not in before:
            output.say(alarm.text)
