"""Options that many commands share."""

from collections.abc import Callable
from datetime import date, datetime, time
from functools import wraps
from pathlib import Path
from typing import Any

import click

from monitor.errors import NirwatchError
from monitor.formats import cells
from monitor.workflows.site import Site
from storage import clock

Command = Callable[..., Any]

PATH = click.Path(path_type=Path)
NUMBER = click.IntRange(0, 2**62)

config = click.option(
    "--config",
    type=PATH,
    callback=lambda context, _, path: path or context.obj,
    help="The settings file. [default: nirwatch.toml]",
)
product = click.option("--product", metavar="NAME", help="Needed only where a site has several.")
result = click.option(
    "--result", type=NUMBER, metavar="N", help="Which result is meant, where the id was used more than once."
)


def period(command: Command) -> Command:
    """Passes `since` and `until` as the log holds times. A date alone means the whole of that day."""

    def moment(_: click.Context, option: click.Parameter, text: str | None) -> str | None:
        if text is None:
            return None
        (found,) = cells.moments([text])
        if not isinstance(found, date):
            raise NirwatchError(f"--{option.name}: {found or 'it is empty; give a date'}")
        if not isinstance(found, datetime):
            found = datetime.combine(found, time.max if option.name == "until" else time.min)
        return clock.stamp(found)

    since = click.option("--since", metavar="TIME", callback=moment, help="Local, unless it has an offset.")
    until = click.option("--until", metavar="TIME", callback=moment, help="A date alone includes that day.")
    return since(until(command))


def with_site(command: Command) -> Command:
    """Passes the open site as the first argument."""

    @config
    @wraps(command)
    def opened(config: Path, who: str | None = None, why: str | None = None, **others: Any) -> Any:
        with Site(config, who, why) as site:
            return command(site, **others)

    return opened


def acting(command: Command) -> Command:
    """Like `with_site`, for a command whose act goes on record."""
    who = click.option("--who", metavar="NAME", help="For the record. [default: your login]")
    why = click.option("--why", metavar="TEXT", help="For the record.")
    return who(why(with_site(command)))


def forms(command: Command) -> Command:
    """Passes `form`: "json", "csv", or None for a table."""
    as_json = click.option("--json", "form", flag_value="json", help="One JSON object a line.")
    as_csv = click.option("--csv", "form", flag_value="csv", help="CSV with a header.")
    return as_json(as_csv(command))
