"""`nirwatch score`"""

from pathlib import Path

import click

from monitor.cli import options, output, results, sentence
from monitor.workflows import scoring
from monitor.workflows.site import Site


@click.command()
@click.argument("files", nargs=-1, required=True, type=options.PATH, metavar="FILE...")
@options.product
@options.forms
@options.with_site
def score(site: Site, files: tuple[Path, ...], product: str | None, form: str | None) -> None:
    """Score files with the active model, and log nothing.

    It exits 0 whatever the status, and 1 if a file or a row gave no result.
    """
    judged = scoring.score_files(site, files, product)
    if judged.results:
        results.show(site.settings, form, judged.results, logged=False)
    for refusal in judged.refusals:
        output.say(sentence(f"Error: {refusal.source}: {refusal.reason}"))
    if judged.refusals:
        raise SystemExit(1)
