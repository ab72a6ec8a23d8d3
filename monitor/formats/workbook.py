"""Excel workbooks, through calamine."""

import csv
import io
import re
import zipfile

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from monitor.errors import UnreadableError
from monitor.formats import limits

_PLACE = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^>/]{0,40}>')  # of a cell that is not empty


def sheets(data: bytes) -> list[str]:
    """The visible sheets that have more than one column, each as text with a line per row."""
    try:
        if data.startswith(b"PK"):
            _check_size(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = (
            book.get_sheet_by_name(about.name, load_merged_cells=False)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        )
        return [_as_text(sheet) for sheet in visible if sheet.width > 1]
    except (UnreadableError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise UnreadableError(
            "it is a damaged or protected workbook, or of an unknown format; "
            "save it again as .xlsx, CSV or JCAMP-DX"
        ) from error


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
                    seam = chunk[-80:]


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _as_text(sheet: CalamineSheet) -> str:
    text = io.StringIO()
    rows = sheet.to_python(skip_empty_area=False)
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_text, row) for row in rows)
    return text.getvalue()


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).splitlines())
