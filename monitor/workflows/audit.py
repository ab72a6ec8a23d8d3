"""Looking through the log, and adding a person's note to it."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from monitor import settings
from monitor.errors import NirwatchError, listing
from monitor.workflows.site import Site
from storage.queries import lab, results
from storage.queries.results import Scored


class Compared(NamedTuple):
    scored: Scored
    references: dict[str, float | None]  # by property


def existing(config: Path) -> Site:
    """Opening a site would put a new log in the place of one that has gone, and that would verify."""
    path = settings.load(config).database
    if not path.is_file() or not path.stat().st_size:
        raise NirwatchError(f"{path} is missing or empty; restore it from a backup, or correct the settings.")
    return Site(config)


def with_references(site: Site, found: Iterable[Scored]) -> Iterator[Compared]:
    """Each with the sound values that its sample has now. A result that was amended has none."""
    remaining = iter(found)
    while part := list(islice(remaining, 1000)):
        values: dict[int | None, dict[str, float | None]] = {}
        for reference, ruling in lab.references(site.db, samples=[one.result.sample for one in part]):
            if ruling.state in lab.GOOD:
                values.setdefault(ruling.sample, {})[reference.property] = reference.value
        yield from (Compared(one, {} if one.amended else values.get(one.result.sample, {})) for one in part)


def note(site: Site, text: str, product: str | None = None, sample_id: str | None = None) -> int:
    """Returns its record's seq."""
    if not text.strip():
        raise NirwatchError("The note is empty; say what happened.")
    if sample_id is not None:
        require_sample(site, sample_id)
    return site.record("note", text.strip(), (), product and site.product(product), sample_id)


def require_sample(site: Site, sample_id: str) -> None:
    if not results.latest(site.db, 1, results.Filter(sample_id=sample_id)):
        raise NirwatchError(f"No result has the sample id {sample_id}; `nirwatch history` shows the ids.")


def require_property(site: Site, name: str) -> None:
    """An earlier model may have had it."""
    now = sorted({one for _, model in site.state().active.values() for one in model.properties})
    if name.lower() not in map(str.lower, now) and not results.has_property(site.db, name):
        raise NirwatchError(f"No result has the property {name}; this site has {listing(now) or 'none yet'}.")
