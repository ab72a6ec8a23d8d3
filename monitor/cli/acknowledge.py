"""`nirwatch acknowledge`"""

import shlex

import click

from monitor.cli import options, output
from monitor.errors import NirwatchError
from monitor.workflows import alarms
from monitor.workflows.site import Site
from storage.queries import events


@click.command()
@click.argument("words", nargs=-1, metavar="[ALARM]")
@click.option("--all", "every", is_flag=True, help="Every alarm that is waiting.")
@options.acting
def acknowledge(site: Site, words: tuple[str, ...], every: bool) -> None:
    """Put on record that an alarm has been seen. It stays open until its cause has gone.

    ALARM is its key, which is needed only when several are waiting.
    """
    if words and every:
        raise click.UsageError("Give an ALARM or --all, not both.")
    waiting = [alarm for alarm, _ in events.open_alarms(site.db) if alarm.state == "raised"]
    if words:
        waiting = [alarm for alarm in waiting if alarm.key == " ".join(words)]
        if not waiting:
            alarms.acknowledge(site, " ".join(words))  # says so if there is no such alarm
    elif len(waiting) > 1 and not every:
        for alarm in waiting:
            output.say(f"{shlex.quote(alarm.key)}: {alarm.text}")
        raise NirwatchError(f"{len(waiting)} alarms are waiting; name one by its key, or give --all.")
    for alarm in waiting:
        alarms.acknowledge(site, alarm.key)
        output.say(f"Acknowledged: {alarm.text}")
    if not waiting:
        output.say("It was acknowledged already." if words else "No alarm is waiting to be acknowledged.")
