"""Stored spectra and their axes."""

from collections.abc import Sequence

from storage.database import Database
from storage.queries.common import chunks, columns
from storage.records import Axis, Spectrum

spectrum = columns(Spectrum)


def known(db: Database, identities: Sequence[bytes]) -> set[bytes]:
    query = "SELECT identity FROM spectrum WHERE identity IN ({})"
    return {
        identity
        for part in chunks(identities)
        for (identity,) in db.ask(query.format(",".join("?" * len(part))), *part)
    }


def has_axis(db: Database, digest: str) -> bool:
    return bool(db.ask("SELECT 1 FROM axis WHERE digest = ?", digest))


def by_id(db: Database, ids: Sequence[int]) -> list[tuple[Axis, Spectrum]]:
    """In the order asked for."""
    found = {one.id: one for part in chunks(ids) for one in db.find(Spectrum, spectrum.id.in_(part))}
    digests = list({one.axis for one in found.values()})
    axes = {a.digest: a for part in chunks(digests) for a in db.find(Axis, columns(Axis).digest.in_(part))}
    return [(axes[found[n].axis], found[n]) for n in ids]
