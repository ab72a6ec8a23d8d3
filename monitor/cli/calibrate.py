"""`nirwatch calibrate`"""

from pathlib import Path
from typing import Any, get_args

import click

from monitor.chemometrics.options import LimitMethod, Options
from monitor.cli import options, output
from monitor.errors import NirwatchError, listing
from monitor.workflows import calibrate as calibrating
from monitor.workflows.basis import findings_of
from monitor.workflows.calibrate import Calibrated
from monitor.workflows.site import Active, Site


@click.command()
@click.argument("table", type=options.PATH, required=False)
@click.option(
    "--property",
    "properties",
    metavar="NAME",
    multiple=True,
    required=True,
    help="A column to predict. Repeats.",
)
@click.option(
    "--references", type=options.PATH, help="The table of reference values for a folder of spectra."
)
@click.option("--gathered", is_flag=True, help="Add the reference values that the database has gathered.")
@options.product
@click.option("--factors", type=int, metavar="N", help="The number of PLS factors.")
@click.option(
    "--preprocess", metavar="STEPS", help="none, snv, msc, detrend, smooth, d1, d2; or as in snv+d2:21."
)
@click.option("--range", type=(float, float), metavar="LOW HIGH", help="The wavelengths to use.")
@click.option("--keep-outliers", "outliers", flag_value="keep", help="Drop no row.")
@click.option(
    "--eliminate-outliers", "outliers", flag_value="published", help="Drop rows one at a time by Q and T²."
)
@click.option("--keep", metavar="ID", multiple=True, help="Never drop this sample. Repeats.")
@click.option("--drop", metavar="ID", multiple=True, help="Drop this sample. Repeats.")
@click.option(
    "--levels", type=(float, float), metavar="WARN FLAG", help="Confidence levels. [default: 0.95 0.99]"
)
@click.option(
    "--limits",
    type=click.Choice(get_args(LimitMethod)),
    help="How Q's limit is set. The last two use F for T².",
)
@options.acting
def calibrate(
    site: Site,
    table: Path | None,
    properties: tuple[str, ...],
    references: Path | None,
    gathered: bool,
    product: str | None,
    **by_hand: Any,
) -> None:
    """Build a model from TABLE: a row per spectrum, or a folder of instrument files.

    What is not set by hand is chosen by cross-validation. A product's first model is active at once; a
    later one is a candidate. With --gathered and no TABLE, it starts from the active model's calibration.

    \b
      nirwatch calibrate corn.csv --property protein --property oil
      nirwatch calibrate scans/ --references lab.xlsx --property protein
    """
    if not (table or gathered):
        raise click.UsageError("Name the TABLE to calibrate from.")
    chosen = Options(**{name: value for name, value in by_hand.items() if value is not None})
    before = site.state().active.get(calibrating.product_name(site, product))
    with output.progress("Calibrating") as progress:
        done = calibrating.calibrate(
            site,
            table,
            properties,
            chosen,
            product=product,
            references=references,
            gathered=gathered,
            progress=progress,
        )
    for note in done.notes:
        output.say(note)
    _summarise(done, before)
    number = done.version.id
    if failed := [finding for finding in findings_of(done.version) if not finding.passed]:
        raise NirwatchError(
            f"{failed[0].text} Version {number} is not active; look at `nirwatch model report {number}`, "
            f"or calibrate without {listing(finding.property for finding in failed)}."
        )
    if before:
        output.say(f"Version {number} is a candidate. To use it: nirwatch model activate {number}")
    else:
        output.say(f"Version {number} is active. Next: nirwatch model report, then nirwatch run")


def _summarise(done: Calibrated, before: Active | None) -> None:
    for name, fit in done.calibration.fits.items():
        expected = f"  expected error {fit.expected_error:.3g}"
        if before and (old := before.model.domains[-1].predictors.get(name)):
            expected += f" (active version {before.version.id}: {old.error:.3g})"
        low, high = fit.span
        output.tell(
            f"{name}: {fit.samples} samples used, {len(fit.dropped)} dropped; range {low:g} to {high:g}",
            f"  {fit.choices}",
            f"{expected}; RMSECV {fit.rmsecv:.3g}, R² {fit.r2:.3f}, bias {fit.bias:.2g}",
            *(f"  dropped {row.id}: {row.reason}" for row in fit.dropped),
        )
