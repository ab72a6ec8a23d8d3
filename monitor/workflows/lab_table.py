"""The rows of a lab's table of reference values."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from monitor.errors import UnreadableError, listing
from monitor.formats import cells, rows, table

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
    product: str | None = None
    result: int | None = None  # which scan is meant, where a person has said
    place: str = ""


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
    if sheet.id_column is None and not (inline and any(times)):
        raise UnreadableError("it has no column of sample ids; head one sample_id")
    numbers = {name: sheet.numbers(column) for name, column in found.items()}
    id_column, product = sheet.id_column, sheet.find(product_column or "product")
    made = []
    for n, (line, row) in enumerate(sheet.rows):
        values = {p: Cell(row[found[p]], value) for p in found if (value := numbers[p][n]) is not None}
        sample_id, named = ("" if column is None else row[column] for column in (id_column, product))
        if values:
            made.append(Entry(sample_id, values, times[n], named or None, place=f"line {line}"))
    return made
