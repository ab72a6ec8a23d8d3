"""Where a backup goes, and which older ones give way to it."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from monitor.errors import NirwatchError
from monitor.workflows.site import Site
from storage import backup
from storage.queries import events
from storage.verification import Head


class Backup(NamedTuple):
    path: Path
    head: Head
    removed: list[Path]


def back_up(site: Site, target: Path, keep: int | None = None) -> Backup:
    """In a folder the file gets a dated name, and `keep` is how many of this site's are to stay there."""
    # Several instruments may share the folder.
    prefix, now = f"nirwatch-{events.origin(site.db)[:8]}-", f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}"
    path = target / f"{prefix}{now}.db" if target.is_dir() else target
    if not path.parent.is_dir():
        raise NirwatchError(f"{path.parent} is not a folder; create or mount it first.")
    if path.resolve().is_relative_to(site.settings.watch.resolve()):
        raise NirwatchError(f"{target} lies inside the watched folder, which is only read; name another.")
    if keep and path == target:
        raise NirwatchError(f"--keep needs a folder, and {target} is not one; create it first.")
    head, removed = backup.copy(site.db, path), []
    if keep:
        others = sorted(set(target.glob(f"{prefix}????????T??????Z.db")) - {path}, reverse=True)
        removed = [old for old in others[keep - 1 :] if backup.is_replaceable(site.db, old)]
    for old in removed:
        old.unlink()
    return Backup(path, head, removed)
