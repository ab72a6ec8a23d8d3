"""A table of text cells under a header, however it was saved."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from monitor.errors import UnreadableError
from monitor.formats import cells, labels, limits, lines
from monitor.formats.cells import key

# Best first.
ID_HEADERS = (
    *("sample id", "sample no", "sample number", "sample nr", "sample code", "sample name", "sample"),
    *("sample identifier", "sample label", "sample ref", "identifier", "probennummer"),
    *("id", "lab id", "lab no", "probe", "proben id", "proben nr", "probenname", "échantillon", "muestra"),
    *("name", "file name", "file", "spectrum", "spectrum name", "unnamed: 0"),
)
_UNIT_IN_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]\s*$")
_UNIT = re.compile(r"|[-%]|[(\[][^()\[\]]*[)\]]|%\D*|\D+/(100 ?)?\D+|units?|nm|a\.?u\.?", re.IGNORECASE)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')


class Row(NamedTuple):
    line: int  # in the file, from 1
    cells: list[str]  # one per header


class _Layout(NamedTuple):
    merit: tuple[int, ...]
    delimiter: str
    header_line: int


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[Row]
    decimal: str | None = None  # the decimal mark that the file shows, for `cells.numbers`

    def find(self, *names: str) -> int | None:
        """The column of the first name that has one. `Protein (%)` does for `protein`."""
        return find(self.headers, *names)

    @property
    def id_column(self) -> int | None:
        return id_column(self.headers)

    def column(self, index: int) -> list[str]:
        return [row.cells[index] for row in self.rows]

    def numbers(self, index: int) -> list[float | UnreadableError | None]:
        return cells.numbers(self.column(index), self.decimal)


def find(headers: Sequence[str], *names: str) -> int | None:
    exact = [key(header) for header in headers]
    bare = [key(_UNIT_IN_BRACKETS.sub("", header)) for header in headers]
    for keys in exact, bare:
        for name in filter(None, map(key, names)):
            if keys.count(name) > 1:
                raise UnreadableError(
                    f"{keys.count(name)} columns are headed {cells.shown(headers[keys.index(name)])} "
                    "or nearly so; rename or remove all but one"
                )
            if name in keys:
                return keys.index(name)
    return None


def id_column(headers: Sequence[str]) -> int | None:
    """R, pandas and some instruments put the ids first, under no header."""
    found = find(headers, *ID_HEADERS)
    return 0 if found is None and headers and not headers[0] else found


def tidy(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b")
    return text[1] if cell.startswith("=") and (text := _EXCEL_TEXT.fullmatch(cell)) else cell


def misfit(row: Sequence[str], width: int, strict: bool = False) -> str | None:
    """Why a row does not fit a header of this width. Unless `strict`, empty cells may follow."""
    if len(row) > width and (strict or any(map(str.strip, row[width:]))):
        return (
            f"it has {len(row)} cells and the header has {width}; "
            "look for a decimal comma or a stray separator, and put that cell in quotes"
        )
    return None


def is_comment(row: Sequence[str]) -> bool:
    """`#12` with values beside it is a sample."""
    return row[0].startswith("#") and not any(map(str.strip, row[1:]))


def is_units(row: Sequence[str]) -> bool:
    """A line of units under the header names no sample and has no numbers."""
    return all(_UNIT.fullmatch(cell.strip()[:40]) for cell in row)


def decimal_mark(texts: Sequence[str], delimiter: str) -> str | None:
    """Where no number settles it, a semicolon does: it is chosen because the comma is taken."""
    marks = cells.decimal_marks(texts)
    if not marks and delimiter == ";" and any("," in text for text in texts):
        return ","
    return labels.only(marks)


def read_table(data: bytes, wanted: Sequence[str] = ()) -> Table:
    """`wanted` are headers that it is expected to have, which tell its header from a title."""
    known = {key(name) for name in (*ID_HEADERS, *wanted)}
    sheets = [(layout, text) for text in lines.texts_of(data) if (layout := _layout(text, known))]
    if not sheets or any("\0" in text for _, text in sheets):
        raise UnreadableError(
            "it holds no table; save it as CSV or .xlsx, with a header row and two or more columns"
        )
    (merit, delimiter, header_line), text = max(sheets, key=lambda sheet: sheet[0].merit[:2])
    if sum(layout.merit[:2] == merit[:2] for layout, _ in sheets) > 1:
        raise lines.several_sheets()
    header, *body = (
        Row(line, [tidy(cell) for cell in row])
        for line, row in lines.cell_rows(text, delimiter)
        if line == header_line or (line > header_line and not is_comment(row))
    )
    width = len(header.cells)
    limits.at_most(width * len(body), limits.VALUES, "cells")
    # An extra empty cell is harmless if every row has it. On some rows, it was pushed there by a comma.
    uneven = delimiter == "," and len({len(row.cells) for row in body}) > 1
    for line, row in body:
        if cause := misfit(row, width, strict=uneven):
            raise UnreadableError(f"line {line}: {cause}")
        if delimiter == " " and len(row) < width:
            raise UnreadableError(
                f"line {line} has {len(row)} of {width} cells, and spaces do not show which is empty; "
                "write NA there, or save the table as CSV"
            )
        row.extend([""] * (width - len(row)))
    if body and is_units(body[0].cells):
        del body[0]
    body = [row for row in body if row.cells != header.cells]  # as in exports joined end to end
    used = [n for n in range(width) if header.cells[n] or any(row.cells[n] for row in body)]
    rows = [Row(line, [row[n] for n in used]) for line, row in body]
    decimal = decimal_mark(list(islice((cell for row in rows for cell in row.cells), 20_000)), delimiter)
    return Table([header.cells[n] for n in used], rows, decimal)


def _layout(text: str, known: set[str]) -> _Layout | None:
    """The header is the line with most known names that is as wide as the rows below it."""
    head = "\n".join(text[:1_000_000].split("\n", limits.HEAD_LINES)[: limits.HEAD_LINES])
    candidates = []
    for rank, delimiter in enumerate(lines.DELIMITERS):
        below: Counter[int] = Counter()
        for line, row in reversed(list(lines.cell_rows(head, delimiter))):
            filled = [cell for cell in row[:200] if cell.strip()]
            if len(filled) > 1:
                names = len({key(_UNIT_IN_BRACKETS.sub("", cell)) for cell in filled} & known)
                words = sum(cell.strip()[0] not in "-.0123456789" for cell in filled) > len(filled) / 2
                fits = below[len(row)] > below.total() / 2
                plausible = delimiter != " " or fits  # any title splits at its spaces
                merit = (plausible, min(names, 2), fits, words, -rank, len(filled), -line)
                candidates.append(_Layout(merit, delimiter, line))
            below[len(row)] += 1
    return max(candidates, default=None)
