"""--since and --until, as people type them."""

import re
from datetime import date, datetime, time, timedelta

import click

from monitor.cli.options import Command
from monitor.errors import NirwatchError
from monitor.formats import cells
from storage import clock

_AGO = re.compile(r"(\d{1,5}) ?(min|h|d|w)(?:inutes?|ours?|ays?|eeks?)?(?: ago)?")
_UNITS = {"min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_CLOCK = re.compile(r"\d:\d\d(:\d\d)?([.,]\d)?")


def period(command: Command) -> Command:
    """Passes `since` and `until` as the log holds times. `until` is the first moment that is left out."""

    def moment(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
        if text is None:
            return None
        try:
            start, length = _span(text.strip())
            found = clock.stamp(start + length if option.name == "until" else start)
        except (NirwatchError, OverflowError, ValueError, OSError) as error:
            cause = (
                error if isinstance(error, NirwatchError) else f"{text} is out of range; give another time"
            )
            raise NirwatchError(f"--{option.name}: {cause}") from None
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


def _span(text: str) -> tuple[datetime, timedelta]:
    """When the time that was typed begins, and how long it lasts."""
    if ago := _AGO.fullmatch(text.lower()):
        return datetime.now().astimezone() - timedelta(**{_UNITS[ago[2]]: int(ago[1])}), timedelta()
    for word, days in [("today", 0), ("yesterday", 1)]:
        text = re.sub(f"(?i)^{word}", str(date.today() - timedelta(days)), text)
    (found,) = cells.moments([f"{date.today()} {text}" if re.fullmatch(r"\d\d?(:\d\d){1,2}", text) else text])
    if not isinstance(found, date):
        raise found or NirwatchError("it holds no time; write it like 2025-03-31 14:30")
    if not isinstance(found, datetime):
        return datetime.combine(found, time.min), timedelta(days=1)
    typed = _CLOCK.search(text)
    return found, timedelta(seconds=1e-6 if not typed or typed[2] else 1 if typed[1] else 60)
