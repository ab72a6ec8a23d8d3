"""Scans of check samples."""

from sqlalchemy import func, select

from storage.database import Database
from storage.queries.common import columns
from storage.records import Baseline, Check

check = columns(Check)


def baseline(db: Database, standard: str, product: str) -> int | None:
    row = db.last(Baseline, columns(Baseline).standard == standard, columns(Baseline).product == product)
    return row and row.spectrum


def latest(db: Database) -> list[Check]:
    """The last measured of each standard, for each product."""
    place = func.row_number().over(
        partition_by=(check.standard, check.product), order_by=(check.measured_at.desc(), check.n.desc())
    )
    ranked = select(check.n, place.label("place")).subquery()
    return db.find(Check, check.n.in_(select(ranked.c.n).where(ranked.c.place == 1)))


def chart(db: Database, product: str, count: int = 200) -> list[Check]:
    """The last ones, in order of measurement."""
    return sorted(db.find(Check, check.product == product, newest=count), key=lambda c: c.measured_at)
