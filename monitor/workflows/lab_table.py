"""The rows of a lab's table of reference values."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from monitor.errors import UnreadableError, listing
from monitor.formats import cells, rows, table
from storage import clock

SAMPLED_AT = ("sampled at", "sampled", "sampling time", "sample time", "sampling date", "sample date")


class Cell(NamedTuple):
    text: str
    value: float | UnreadableError

    @property
    def censored(self) -> bool:
        """A lab's way of saying that it could not measure so little, or so much."""
        return self.text.startswith(("<", ">", "≤", "≥"))


class Entry(NamedTuple):
    """What the lab says of one sample."""

    sample_id: str
    values: dict[str, Cell]
    when: date | UnreadableError | None = None  # a datetime if it has a time of day
    sampled: bool = False  # `when` is said to be the time of sampling, and so not that of the analysis
    product: str | None = None
    result: int | None = None  # which scan is meant, where a person has said
    place: str = ""

    @property
    def stamp(self) -> str | None:
        """A date alone is taken for its noon."""
        if not isinstance(when := self.when, date):
            return None
        return clock.stamp(when if isinstance(when, datetime) else datetime.combine(when, time(12)))

    @property
    def name(self) -> str:
        """An in-line sample may have nothing but its time."""
        return self.sample_id or (clock.local(stamp) if (stamp := self.stamp) else self.place)


def entries(data: bytes, properties: Sequence[str], product_column: str | None, inline: bool) -> list[Entry]:
    """Where a product is `inline`, a time can take the place of a sample id."""
    sheet = table.read_table(data, [*properties, *SAMPLED_AT])
    found = {name: column for name in properties if (column := sheet.find(name)) is not None}
    if not found:
        raise UnreadableError(
            f"it has no column for {listing(properties)}, only {listing(sheet.headers, 12)}; "
            "correct the header"
        )
    times = cells.moments(rows.time_cells(sheet, *SAMPLED_AT))
    sampled = sheet.find(*SAMPLED_AT) is not None
    if sheet.id_column is None and not (inline and sampled):
        also = ", or give the times of in-line samples as sampled_at" if inline else ""
        raise UnreadableError(f"it has no column of sample ids; head one sample_id{also}")
    numbers = {name: sheet.numbers(column) for name, column in found.items()}
    id_column, product = sheet.id_column, sheet.find(product_column or "product")
    made = []
    for n, (line, row) in enumerate(sheet.rows):
        values = {p: Cell(row[found[p]], value) for p in found if (value := numbers[p][n]) is not None}
        sample_id, named = ("" if column is None else row[column] for column in (id_column, product))
        if values:
            made.append(Entry(sample_id, values, times[n], sampled, named or None, place=f"line {line}"))
    return made
