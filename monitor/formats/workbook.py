"""Excel workbooks, through calamine."""

import csv
import io
import re
import zipfile
from datetime import date, time

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from monitor.errors import UnreadableError
from monitor.formats import limits

_PLACE = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"')
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def as_text(data: bytes) -> str:
    """The first visible sheet that holds a table, with a line per row."""
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        rows = _first_table(CalamineWorkbook.from_filelike(io.BytesIO(data)))
    except (UnreadableError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise UnreadableError(
            "it is a damaged or protected workbook, or of an unknown format; "
            "save it again as .xlsx, CSV or JCAMP-DX"
        ) from error
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_text, row) for row in rows)
    return text.getvalue()


def _check_size(data: bytes) -> None:
    """Calamine takes memory for the whole rectangle between a sheet's farthest cells."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        limits.at_most(sum(part.file_size for part in parts), limits.WORKBOOK_BYTES, "bytes when unpacked")
        for part in parts:
            if "worksheets/" not in part.filename:
                continue
            width = height = 0
            with archive.open(part) as sheet:
                seam = b""
                while chunk := sheet.read(2**20):
                    if places := _PLACE.findall(seam + chunk):
                        letters, rows = map(set, zip(*places, strict=True))
                        width, height = max(width, *map(_column, letters)), max(height, *map(int, rows))
                        limits.at_most(width * height, limits.WORKBOOK_CELLS, "cells in a sheet")
                    seam = chunk[-32:]


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _first_table(book: CalamineWorkbook) -> list[list[object]]:
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            if sheet.width > 1:
                return [list(row) for row in sheet.to_python(skip_empty_area=False)]
    return []


def _text(cell: object) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text  # a stored number is never in doubt
    if isinstance(cell, date | time):
        return str(cell)
    return " ".join(str(cell).splitlines())
