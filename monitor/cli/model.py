"""`nirwatch model`"""

import shutil
import sys
import textwrap
from pathlib import Path

import click

from monitor.cli import options, output
from monitor.settings import DEFAULT_PRODUCT
from monitor.text import printable
from monitor.workflows import describe, episodes, training, transfer, versions
from monitor.workflows.site import Site
from storage import clock
from storage.records import Version

version_or_active = click.argument("version", type=options.NUMBER, required=False)


@click.group()
def model() -> None:
    """Model versions. Where VERSION may be left out, the active one is meant."""


@model.command()
@version_or_active
@options.product
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each product.")
@options.with_site
def show(site: Site, version: int | None, product: str | None, as_json: bool) -> None:
    """Say why a version exists, what it learnt from, and what each gate found."""
    products = [product] if version or product else [*site.state().active] or site.products()
    found = [describe.as_json(site, version, name) for name in products]
    if as_json:
        output.export("json", found, ())
        return
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 110
    for about in found:
        for label, text in describe.facts(about):
            output.tell(*textwrap.wrap(f"{label:14} {printable(text)}", width, subsequent_indent=" " * 15))


@model.command("list")
@options.product
@options.forms
@options.with_site
def list_(site: Site, product: str | None, form: str | None) -> None:
    """List all versions."""
    rows = (
        {
            "version": version.id,
            "product": version.product if form or version.product != DEFAULT_PRODUCT else None,
            "state": state,
            "parent": version.parent,
            "at": record.at if form else clock.local(record.at),
            "who": record.who,
            "summary": version.summary,
        }
        for (version, record), state in versions.states(site, product and site.product(product))
    )
    columns = ["version", "product", "state", "parent", "at", "who", "summary"]
    output.show(form, rows, columns, "There is no model yet; run `nirwatch calibrate`.")


@model.command()
@click.argument("version", type=options.NUMBER)
@click.option("--force", is_flag=True, help="Even though it failed a gate or was withdrawn.")
@options.acting
def activate(site: Site, version: int, force: bool) -> None:
    """Approve a candidate, or bring back an earlier version."""
    _say_active(versions.activate(site, version, force))


@model.command()
@click.argument("version", type=options.NUMBER)
@options.acting
def reject(site: Site, version: int) -> None:
    """Turn a candidate down."""
    output.say(f"Version {versions.reject(site, version).id} is rejected.")


@model.command()
@options.product
@options.acting
def rollback(site: Site, product: str | None) -> None:
    """Go back to the version before. Later updates for the same episode then wait for approval."""
    _say_active(versions.roll_back(site, product))


@model.command()
@click.argument("episode", type=options.NUMBER)
@options.product
@options.acting
def retire(site: Site, episode: int, product: str | None) -> None:
    """Retire the domain of an episode whose material has gone, and keep the rest. 0 is the calibration's."""
    _say_active(episodes.retire(site, episode, product))


@model.command()
@version_or_active
@click.option("--output", "-o", "path", type=options.PATH, help="[default: model-VERSION.html]")
@options.product
@options.with_site
def report(site: Site, version: int | None, path: Path | None, product: str | None) -> None:
    """Write a version's report, as one self-contained HTML page."""
    from monitor.reports.model import model_report  # matplotlib is slow to import

    row = versions.get(site, version, product).row
    page = model_report(training.complete(site, row), describe.facts(describe.as_json(site, row.id)))
    output.write(path or Path(f"model-{row.id}.html"), page.encode())


@model.command()
@click.argument("file", type=options.PATH)
@version_or_active
@options.product
@options.with_site
def export(site: Site, file: Path, version: int | None, product: str | None) -> None:
    """Write a version and its training data to FILE, for another site or a notebook."""
    output.write(file, transfer.export(site, versions.get(site, version, product).row))


@model.command("import")
@click.argument("file", type=options.PATH)
@options.product
@options.acting
def import_(site: Site, file: Path, product: str | None) -> None:
    """Bring in an exported version. A product's first is active at once; a later one is a candidate."""
    version = transfer.bring_in(site, file, product)
    if (active := site.state().active.get(version.product)) and active.version == version:
        _say_active(version)
    else:
        output.say(f"Version {version.id} is a candidate. To use it: nirwatch model activate {version.id}")


def _say_active(version: Version) -> None:
    output.say(f"Version {version.id} is active.")
