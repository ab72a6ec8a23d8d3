"""`nirwatch verify`"""

import re
from itertools import islice
from pathlib import Path

import click

from monitor.cli import options, output
from monitor.workflows import audit
from monitor.workflows.site import Site
from storage import verification
from storage.records import Result
from storage.verification import Head

SHOWN = 10  # results that do not recompute


def _head(_: click.Context, __: click.Parameter, text: str | None) -> Head | None:
    if text is None:
        return None
    if not (parts := re.fullmatch(r"([1-9][0-9]{0,17}):([0-9a-f]{64})", text.strip().lower())):
        raise click.BadParameter("give the whole line that an earlier `nirwatch verify` printed, SEQ:HASH.")
    return Head(int(parts[1]), parts[2])


@click.command()
@click.option("--head", "kept", metavar="SEQ:HASH", callback=_head, help="A head that was kept elsewhere.")
@click.option("--recompute", is_flag=True, help="Also score every stored spectrum again, and compare.")
@options.config
def verify(kept: Head | None, recompute: bool, config: Path) -> None:
    """Check that no record was edited, removed or inserted.

    It prints the head of the chain. Keep that somewhere else and give it to --head later: only so can a
    cut tail or a full rewrite be seen. It exits 1 if anything is wrong.
    """
    with audit.existing(config) as site:
        with output.progress("Verifying") as advance:
            head, faults = verification.verify(site.db, kept, advance)
        if faults:
            _fail(faults, "Keep this file as it is, and compare it with a backup or the mirror.")
        if recompute:
            _recompute(site)
    output.say(f"All {head.seq:,} records are intact" + (", and include the kept head." if kept else "."))
    output.say("Keep this head somewhere else, for `nirwatch verify --head`:")
    output.tell(str(head))


def _recompute(site: Site) -> None:
    from monitor.workflows.recompute import differences

    count = site.db.next_id(Result) - 1
    with output.progress("Recomputing") as advance:
        found = differences(site, count, advance)
        first = list(islice(found, SHOWN))
        total = len(first) + sum(1 for _ in found)
    if total:
        _fail(first, f"{total:,} of {count:,} results differ; run this with the nirwatch that logged them.")
    output.say(f"All {count:,} results come out as they were reported.")


def _fail(faults: list[str], remedy: str) -> None:
    for fault in faults:
        output.say(fault)
    raise click.ClickException(f"The audit trail does not hold. {remedy}")
