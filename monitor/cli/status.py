"""`nirwatch status`"""

from collections.abc import Iterator

import click

from monitor.cli import options, output
from monitor.settings import DEFAULT_PRODUCT
from monitor.workflows import status as workflow
from monitor.workflows import wording
from monitor.workflows.site import Site
from monitor.workflows.status import Status
from storage import clock


@click.command()
@click.option("--json", "as_json", is_flag=True, help="One JSON object.")
@options.with_site
def status(site: Site, as_json: bool) -> None:
    """Say whether all is well: the daemon is alive, and no alarm is open.

    It exits 0 if so, and 1 if not.
    """
    now = workflow.status(site)
    if as_json:
        output.export("json", [_as_json(now)], ())
    else:
        output.tell("All is well." if now.well else "Needs attention.")
        output.tell(*(f"{name:9} {text}" for name, text in _lines(now)))
    if not now.well:
        raise SystemExit(1)


def _lines(now: Status) -> Iterator[tuple[str, str]]:
    remedy = {"stopped": "; start `nirwatch run`", "silent": "; restart it"}.get(now.daemon, "")
    yield "Daemon", now.daemon_in_words + remedy
    if now.backlog:
        yield "Backlog", f"{now.backlog:,} {'file' if now.backlog == 1 else 'files'}"
    if last := now.last and now.last.result:
        yield "Latest", f"{last.sample_id}, {last.status}, measured {clock.local(last.measured_at)}"
    else:
        yield "Latest", "no spectrum yet"
    for product, version, provisional in now.models:
        whose = "" if product == DEFAULT_PRODUCT else f" for {product}"
        yield "Model", f"version {version}{whose}{', provisional' if provisional else ''}"
    if not now.models:
        yield "Model", "none yet; run `nirwatch calibrate`"
    yield "Lab", f"{now.requests or 'no'} open {'request' if now.requests == 1 else 'requests'}"
    for alarm in now.alarms:
        state = "acknowledged" if alarm.acknowledged else "raised"
        when = f"{state} {clock.local(alarm.since)}" if alarm.recorded else "not on record yet"
        yield "Alarm", f"[{alarm.key}] {alarm.text} ({when})"


def _as_json(now: Status) -> output.Row:
    return {
        "well": now.well,
        **vars(now),
        "last": now.last and wording.as_json(now.last),
        "models": [model._asdict() for model in now.models],
        "alarms": [alarm._asdict() for alarm in now.alarms],
    }
