"""Options that many commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from monitor.workflows.site import Site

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
