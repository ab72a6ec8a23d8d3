"""`nirwatch trace`"""

import shutil
import sys
import textwrap
from itertools import groupby, islice

import click

from monitor.cli import options, output
from monitor.cli.period import period
from monitor.errors import NirwatchError
from monitor.settings import DEFAULT_PRODUCT
from monitor.workflows import audit, wording
from monitor.workflows.site import ITSELF, Site
from monitor.workflows.trace import Archive, Step, Story
from storage import clock
from storage.queries import trace as queries
from storage.records import Record

SHOWN = 10  # samples with one id, and results of one sample


@click.command()
@click.argument("sample")
@period
@click.option("--json", "as_json", is_flag=True, help="One JSON object for each sample with that id.")
@options.with_site
def trace(site: Site, sample: str, since: str | None, until: str | None, as_json: bool) -> None:
    """Tell the whole story of a sample.

    Its file, its result as it was reported, the model and why that was active, the lab's request and values,
    and the updates that learnt from it. An id that was used again gets a story for each sample.
    """
    with site.db.snapshot():
        audit.require_sample(site, sample)
        numbers = list(islice(queries.samples(site.db, sample, since, until), None if as_json else SHOWN + 1))
        if not numbers:
            raise NirwatchError(f"{sample} was not measured in that period; widen --since and --until.")
        archive = Archive(site, sample)
        if as_json:
            output.export("json", (Story(archive, number).as_json() for number in reversed(numbers)), ())
            return
        for place, number in enumerate(reversed(numbers[:SHOWN])):
            output.tell(*[""] * bool(place), *_told(Story(archive, number)))
    if len(numbers) > SHOWN:
        output.say(f"These are the latest {SHOWN} samples with this id. --until shows earlier ones.")
    elif len(numbers) > 1:
        output.say(f"This id was used for {len(numbers)} samples.")


def _told(story: Story) -> list[str]:
    first, last = story.scans[0].result, story.scans[-1]
    product = "" if first.product == DEFAULT_PRODUCT else f" of {first.product}"
    title = f"Sample {story.sample_id}{product}, measured {clock.local(first.measured_at)}"
    standing = [one for one in story.scans if not one.amended] or [last]
    now = f"{'Now':19}  {wording.instruction(standing[-1])}."
    records = groupby(_abridged(story.steps()), lambda step: step.record)
    return [title, "", *(line for record, steps in records for line in _lines(record, list(steps))), now]


def _abridged(steps: list[Step]) -> list[Step]:
    """An in-line sample has a result every few seconds."""
    scans = [n for n, step in enumerate(steps) if step.kind == "result"]
    if len(scans) <= SHOWN:
        return steps
    left_out = set(scans[2:-1])
    steps[scans[1]] = steps[scans[1]]._replace(lines=[f"{len(scans) - 2} more results, which --json gives."])
    return [step for n, step in enumerate(steps) if n not in left_out]


def _lines(record: Record, steps: list[Step]) -> list[str]:
    lines = [line for step in steps for line in step.lines]
    if steps[0].kind != "result" and (record.who != ITSELF or record.why):
        lines.append(f"By {record.who}" + (f": {record.why}" if record.why else "."))
    if sys.stdout.isatty():
        width = max(shutil.get_terminal_size().columns - 22, 30)
        wrapper = textwrap.TextWrapper(width, break_on_hyphens=False, break_long_words=False)  # hashes
        lines = [part for line in lines for part in wrapper.wrap(line)]
    return [f"{'' if n else clock.local(record.at):19}  {line}" for n, line in enumerate(lines)]
