"""`nirwatch run`"""

import os
import signal
import sys
from contextlib import suppress
from functools import partial
from threading import Thread

import click

from monitor.cli import options, output, results
from monitor.daemon.limits import Limits
from monitor.daemon.loop import Daemon
from monitor.workflows import wording
from monitor.workflows.site import Site
from storage import clock
from storage.queries.results import Scored


@click.command()
@click.option("--once", is_flag=True, help="Handle what is there, finish any update that is due, and exit.")
@click.option("--json", "as_json", is_flag=True, help="Print each result as JSON, once it is on disk.")
@click.option("--attached", is_flag=True, help="Stop when the standard input closes.")
@options.with_site
def run(site: Site, once: bool, as_json: bool, attached: bool) -> None:
    """Watch the instrument's folder: score and log each spectrum, keep the lab's queue, update the model.

    Results go to the standard output, and events to the standard error. Ctrl-C or SIGTERM stops it.
    """
    kind = Daemon
    if once:
        from monitor.daemon.once import Once

        kind = Once
    show = partial(results.show, site.settings, "json") if as_json else lambda new: _tell(daemon.site, new)
    daemon: Daemon = kind(site, show, _say, Limits())
    if attached:
        Thread(target=_stop_at_end_of_input, args=[daemon], daemon=True).start()
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGBREAK") if hasattr(signal, name)]
    before = {number: signal.signal(number, lambda *_: daemon.stop()) for number in numbers}
    try:
        daemon.run()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _tell(site: Site, new: list[Scored]) -> None:
    for one in new:
        numbers = [f"{p.property} {wording.qualified(site.settings, one, p)}" for p in one.predictions]
        parts = [one.result.sample_id, *numbers, one.result.status, wording.instruction(one)]
        output.tell(f"{clock.local(one.result.measured_at)} {'  '.join(parts)}")


def _say(line: str) -> None:
    with suppress(OSError):  # it may go to a file on the disk that is full
        output.say(line)


def _stop_at_end_of_input(daemon: Daemon) -> None:
    with suppress(OSError):
        while os.read(sys.stdin.fileno(), 4096):
            pass
    daemon.stop()
