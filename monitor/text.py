"""Users' text stays text, in a terminal and in a spreadsheet."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from types import NoneType
from typing import TextIO

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """Control characters are spelt out, so that a name cannot move the cursor or forge a line."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def write_csv(stream: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    """Streamed, and spelt a column at a time: the csv module takes three times as long over the numbers."""
    remaining = iter(rows)
    stream.write(",".join(map(_cell, columns)) + "\n")
    while part := [tuple(map(row.get, columns)) for row in islice(remaining, 500)]:
        cells = zip(*map(_column, zip(*part, strict=True)), strict=True)
        stream.write("\n".join(map(",".join, cells)) + "\n")


def _column(values: Sequence[object]) -> Iterable[str]:
    from msgspec.json import encode  # late, because --help needs none of it

    if {*map(type, values)} <= {float, int, bool, NoneType}:
        text = encode(values)[1:-1].decode()
        if "null" not in text or text.count("null") == values.count(None):  # JSON has no infinity
            return text.replace("null", "").split(",")
    return map({value: _cell(value) for value in set(values)}.__getitem__, values)


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value).lower()
    text = printable("'" + value if value.lstrip(" ").startswith(FORMULA_STARTS) else value)
    return '"' + text.replace('"', '""') + '"' if '"' in text or "," in text else text
