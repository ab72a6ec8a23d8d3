"""`nirwatch study`"""

from dataclasses import astuple, fields
from pathlib import Path

import click
import numpy as np

from monitor import settings
from monitor.chemometrics import study as studying
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.study import DEFAULT, PUBLISHED, USUAL, Recipe
from monitor.cli import options, output
from monitor.demo import polyols
from monitor.spectrum import Axis
from monitor.workflows import labelled_files

COLUMNS = [*(field.name for field in fields(Recipe)), "factor_count", "rmsep_new", "rmsep_old"]


@click.command()
@click.argument("old", type=options.PATH, required=False)
@click.argument("new", type=options.PATH, required=False)
@click.option("--property", "name", metavar="NAME", help="The column to predict.")
@click.option("--splits", type=click.IntRange(1, 1000), default=10, metavar="N", help="[default: 10]")
@click.option(
    "--report", type=options.PATH, default="study.html", metavar="FILE", help="[default: study.html]"
)
@options.forms
@options.config
def study(
    old: Path | None,
    new: Path | None,
    name: str | None,
    splits: int,
    report: Path,
    form: str | None,
    config: Path,
) -> None:
    """Compare ways of updating a model from OLD material to NEW, over repeated random splits.

    Each is whatever `calibrate` takes; an id that is in both is one physical sample. Without them, the demo's
    simulated polyols are studied. It prints a table and writes an HTML page. Nothing is logged.

    \b
      nirwatch study
      nirwatch study first_instrument.csv second_instrument.csv --property protein
    """
    if old and new and name:
        before, after, axis = _read(config, old, new, name)
        facts = [("Old material", old.name), ("New material", new.name)]
    elif old or name:
        raise click.UsageError("Name OLD, NEW and --property; or none of them, for the simulated polyols.")
    else:
        rng, name, axis = np.random.default_rng(0), polyols.PROPERTY, polyols.AXIS
        before, after = polyols.samples(100, rng), polyols.samples(70, rng, family=2, prefix="N")
        facts = [("Material", "Two families of polyols. The spectra are simulated.")]
        output.say("Studying two families of polyols, whose spectra are simulated.")
    with output.progress("Studying") as progress:
        done = studying.study(before, after, axis, name, splits, progress)

    rows = []
    for recipe in done.trials[0].errors:
        errors = done.errors(recipe)
        figures = errors.factors, errors.new, errors.old
        rows.append(dict(zip(COLUMNS, (*astuple(recipe), *figures), strict=True)))
    output.show(form, rows, COLUMNS, "")
    output.say(
        f"With {USUAL} reference values, the RMSEP on new material is {done.mean(DEFAULT, 'new'):.3g} by the "
        f"default method and {done.mean(PUBLISHED, 'new'):.3g} by the published one."
    )
    from monitor.reports.study import study_report  # matplotlib is slow to import

    output.write(report, study_report(done, facts).encode())


def _read(config: Path, old: Path, new: Path, name: str) -> tuple[Labelled, Labelled, Axis]:
    """A study needs no site, but where there is one its settings say how files are read."""
    known = settings.load(config) if config.exists() else settings.Settings(watch=Path(), database=Path())
    before = labelled_files.read(known, old, [name])
    after = labelled_files.read(known, new, [name], axis=before.axis)
    for note in before.notes + after.notes:
        output.say(note)
    return before.data, after.data, before.axis
