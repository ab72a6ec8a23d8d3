"""`nirwatch validate`"""

from dataclasses import asdict, fields
from pathlib import Path

import click

from monitor.chemometrics.validation import Comparison, Validation
from monitor.cli import options, output
from monitor.cli.period import period
from monitor.workflows import validate as validating
from monitor.workflows.site import Site
from storage import clock

COLUMNS = ["property", *(field.name for field in fields(Validation)), "passed", "verdict"]
FOR_PEOPLE = ["property", "n", "expected_error", "rmsep", "bias", "bias_limit", "sep", "sep_limit", "slope"]


@click.command()
@click.argument("table", type=options.PATH, required=False)
@click.option(
    "--references", type=options.PATH, help="The table of reference values for a folder of spectra."
)
@period
@click.option("--report", type=options.PATH, metavar="FILE", help="Also write an HTML page.")
@click.option("--adjust", is_flag=True, help="Make a candidate with any significant bias removed.")
@options.product
@options.forms
@options.acting
def validate(
    site: Site,
    table: Path | None,
    references: Path | None,
    since: str | None,
    until: str | None,
    report: Path | None,
    adjust: bool,
    product: str | None,
    form: str | None,
) -> None:
    """Test the active model on TABLE, which is whatever `calibrate` takes.

    Without TABLE, it tests the results that were reported as usable against the reference values that the
    database has gathered. Bias is reference minus predicted. It exits 0 whatever the verdict.
    """
    if table and (since or until):
        raise click.UsageError(
            "--since and --until choose among gathered values; leave them out with a TABLE."
        )
    tested = (
        validating.on_files(site, table, references, product)
        if table
        else validating.on_gathered(site, since, until, product)
    )
    for note in tested.notes:
        output.say(note)
    output.show(form, map(_row, tested.comparisons), COLUMNS if form else FOR_PEOPLE, "")
    if not form:
        output.tell("", *(f"{one.name}: {one.validation.verdict}" for one in tested.comparisons))
    if report:
        from monitor.reports.validation import validation_report  # matplotlib is slow to import

        version = tested.active.version
        facts = [
            ("Active model", f"version {version.id} of {version.product}"),
            ("Tested on", tested.subject),
        ]
        facts += [
            (label, clock.local(moment)) for label, moment in [("From", since), ("Before", until)] if moment
        ]
        facts += [
            ("Made", f"{clock.local(clock.now())} by {site.who}"),
            *(("Note", note) for note in tested.notes),
        ]
        output.write(report, validation_report(tested.comparisons, facts).encode())
    if adjust:
        candidate = validating.adjust(site, tested)
        output.say(f"{candidate.summary} To use it: nirwatch model activate {candidate.id}")


def _row(one: Comparison) -> output.Row:
    return {
        "property": one.name,
        **asdict(one.validation),
        "passed": one.validation.passed,
        "verdict": one.validation.verdict,
    }
