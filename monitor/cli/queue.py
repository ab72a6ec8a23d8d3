"""`nirwatch queue`"""

from pathlib import Path
from typing import Literal

import click

from monitor.cli import options, output
from monitor.settings import DEFAULT_PRODUCT
from monitor.workflows import queue as requests
from monitor.workflows import references
from monitor.workflows.queue import Wanted
from monitor.workflows.site import Site
from storage import clock


@click.group(invoke_without_command=True)
@options.product
@options.forms
@options.config
@click.pass_context
def queue(context: click.Context, product: str | None, form: str | None, config: Path) -> None:
    """List the open requests to the lab, most wanted first.

    With --csv it is the lab's work list: fill in the values, and give it to `nirwatch lab import`.
    """
    context.obj = config
    if context.invoked_subcommand:
        return
    with Site(config) as site:
        wanted = requests.wanted(site, product and site.product(product))
        if form == "json":
            output.export(
                form, ({**w.request._asdict(), "why": w.why, "progress": w.progress} for w in wanted), ()
            )
        elif form == "csv":
            _work_list(site, wanted)
        else:
            headers = ["sample", "product", "measured", "state", "why", "episode"]
            output.table(headers, list(map(_line, wanted)), "The lab has nothing to measure.")


@queue.command()
@click.argument("samples", nargs=-1, required=True, metavar="SAMPLE...")
@options.product
@options.acting
def sent(site: Site, samples: tuple[str, ...], product: str | None) -> None:
    """Mark samples as sent to the lab, so that no better ones replace them."""
    _mark(site, samples, product, "sent")


@queue.command()
@click.argument("samples", nargs=-1, required=True, metavar="SAMPLE...")
@options.product
@options.acting
def cancel(site: Site, samples: tuple[str, ...], product: str | None) -> None:
    """Cancel the requests for samples that are gone. The next best take their place."""
    _mark(site, samples, product, "cancelled")


def _mark(
    site: Site, samples: tuple[str, ...], product: str | None, state: Literal["sent", "cancelled"]
) -> None:
    with site.db.writing():
        for sample_id in samples:
            requests.mark(
                site, requests.find(site, sample_id, product and site.product(product)).sample, state
            )
    output.say(f"{state.capitalize()}: {', '.join(samples)}.")


def _line(wanted: Wanted) -> list[object]:
    request = wanted.request
    product = None if request.product == DEFAULT_PRODUCT else request.product
    episode = wanted.progress and f"{request.episode}: {wanted.progress}"
    return [request.sample_id, product, clock.local(request.measured_at), request.state, wanted.why, episode]


def _work_list(site: Site, wanted: list[Wanted]) -> None:
    """The time tells samples with one id apart. In-line, it is for whoever takes the sample to fill in."""
    rows = []
    for request, why, _ in wanted:
        inline = site.settings.product(request.product).inline
        sampled_at = None if inline else clock.local(request.measured_at)
        rows.append(
            {"sample_id": request.sample_id, "product": request.product, "sampled_at": sampled_at, "why": why}
        )
    output.export("csv", rows, ["sample_id", "product", "sampled_at", "why", *references.properties(site)])
