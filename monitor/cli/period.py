"""Which stretch of the log a command takes: --since and --until as people type them."""

import click

from monitor.cli.options import Command
from monitor.errors import NirwatchError, naming
from monitor.workflows.times import bound


def period(command: Command) -> Command:
    """Passes `since` and `until` as the log holds times. `until` is the first moment that is left out."""

    def moment(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
        if text is None:
            return None
        with naming(f"--{option.name}"):
            found = bound(text, end=option.name == "until")
        times = {**context.params, option.name: found}
        if (
            all(isinstance(times.get(n), str) for n in ("since", "until"))
            and times["since"] >= times["until"]
        ):
            raise NirwatchError("--since is later than --until; swap them.")
        return found

    since = click.option(
        "--since",
        metavar="TIME",
        callback=moment,
        help="2027-01-05, '2027-01-05 14:30', 14:30, yesterday or 8h. Local, unless it has an offset.",
    )
    until = click.option(
        "--until", metavar="TIME", callback=moment, help="Includes that day, or that minute."
    )
    return since(until(command))
