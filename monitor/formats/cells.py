"""Headers, numbers and times as people type them. What a cell leaves open, its column may settle."""

import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from unicodedata import normalize

from monitor.errors import UnreadableError

MISSING = frozenset({"", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"})

_PLAIN = re.compile(r"[-+]?(?:\d+(?:([.,])\d*)?|([.,])\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
TYPOGRAPHY = str.maketrans("−–\xa0\u202f\u2009", "--   ") | {
    0xFEE0 + ord(character): character
    for character in "+,-.0123456789"  # as East Asian keyboards type them
}

_YEAR_FIRST = re.compile(r"\d{4}(\D|\d{4})")
_DAY_AND_MONTH = re.compile(r"(?<![\d:.])(\d\d?)([-/.])(\d\d?)\2\d\d")
_EXCEL_SERIAL = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_SHORT_DATE = re.compile(r"\d\d?([-/])\d\d?\1\d\d\b")
_GMT = re.compile(r"\(?(?:GMT|UTC) ?([-+][\d:]+)\)?")  # dateutil would reverse its sign, as POSIX does
_YEAR_FIRST_DAY = re.compile(r"^(\d{4})/(\d\d)/(\d\d)")


def folded(sample_id: str) -> str:
    """The same for ids that differ in case, in their kind of space, or in how an accent is stored."""
    return normalize("NFKC", sample_id).casefold()


def key(header: str) -> str:
    """A header without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, header.casefold()))


def is_missing(text: str) -> bool:
    return text.strip().lower() in MISSING


def shown(text: str) -> str:
    """A cell as a message quotes it: short, and without control characters."""
    return repr(text if len(text) <= 40 else text[:40] + "…")


def number(text: str, decimal: str | None = None) -> float | None:
    """None for an empty cell. `decimal` is the mark that the rest of the file uses, if that is known."""
    (value,) = numbers([text], decimal)
    if isinstance(value, UnreadableError):
        raise value
    return value


def numbers(cells: Sequence[str], decimal: str | None = None) -> list[float | UnreadableError | None]:
    """A column's values, with an error in the place of each cell that is neither a number nor empty."""
    texts = [_tidy(cell) for cell in cells]
    marks = decimal_marks(texts) or {decimal or "."}
    grouping = {m[1] for text in texts if (m := _GROUPED.fullmatch(text)) and not _PLAIN.fullmatch(text)}
    return [_number(text, marks - grouping, grouping) for text in texts]


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that can only be decimal ones: that of 1,23 or 0,123 or 1.234,5, but not that of 1,234."""
    marks = set()
    for cell in cells:
        if grouped := _GROUPED.fullmatch(cell):
            marks.add(grouped[2])
        elif plain := _PLAIN.fullmatch(cell):
            marks.add(plain[1] or plain[2])
    return {mark for mark in marks if mark}


def _tidy(cell: str) -> str:
    """Properties are mostly percentages, so 12.5 % is 12.5. Excel marks text with an apostrophe."""
    return cell.translate(TYPOGRAPHY).strip().removeprefix("'").removesuffix("%").rstrip()


def _number(text: str, marks: set[str], grouping: set[str]) -> float | UnreadableError | None:
    if is_missing(text):
        return None
    plain, grouped = _PLAIN.fullmatch(text), _GROUPED.fullmatch(text)
    if grouped and (not plain or grouped[1] in grouping):
        text = text.replace(grouped[1], "")
    elif grouped and grouped[1] not in marks:
        whole, fraction = text.split(grouped[1])
        return UnreadableError(
            f"{shown(text)} could be a decimal or {whole}{fraction}; write {whole}{fraction} or {text}0"
        )
    if (plain or grouped) and math.isfinite(value := float(text.replace(",", "."))):
        return value
    return UnreadableError(f"{shown(text)} is not a number; correct it, or leave the cell empty")


def moments(cells: Sequence[str]) -> list[datetime | date | UnreadableError | None]:
    """A column's times, naive unless they have an offset. A cell without a time of day gives a `date`.

    Mind that a `datetime` is also a `date`: test for `datetime`.
    """
    texts = [_tidy_time(cell) for cell in cells]
    dates = [m for text in texts if not _YEAR_FIRST.match(text) and (m := _DAY_AND_MONTH.search(text))]
    orders = {True for m in dates if int(m[1]) > 12 or m[2] == "."} | {False for m in dates if int(m[3]) > 12}
    day_first = orders.pop() if len(orders) == 1 else None
    return [_moment(text, day_first) for text in texts]


def file_time(text: str, day_first: bool | None = None) -> datetime | None:
    """The time that an instrument wrote, unless it is in doubt. Some put a two-digit year first."""
    text = _tidy_time(text)
    if ":" not in text or (day_first is None and _SHORT_DATE.match(text)):
        return None
    moment = moments([text])[0] if day_first is None else _moment(text, day_first)
    return moment if isinstance(moment, datetime) else None


def _tidy_time(text: str) -> str:
    return _YEAR_FIRST_DAY.sub(r"\1-\2-\3", _GMT.sub(r"\1", text).replace("@", " ").strip())


def _moment(text: str, day_first: bool | None) -> datetime | date | UnreadableError | None:
    if is_missing(text):
        return None
    if _EXCEL_SERIAL.fullmatch(text):
        seconds = round(float(text.replace(",", ".")) * 86400)
        moment = datetime(1899, 12, 30) + timedelta(seconds=seconds)
        return moment.date() if text.isdigit() else moment
    if _YEAR_FIRST.match(text):
        day_first = False
    elif day_first is None and (m := _DAY_AND_MONTH.search(text)):
        first, second = int(m[1]), int(m[3])
        if first != second and max(first, second) <= 12:
            return UnreadableError(
                f"{shown(text)} could have the day or the month first; write it like 2025-03-31 14:30"
            )
    try:
        return _parse(text, bool(day_first))
    except (ValueError, ArithmeticError):
        return UnreadableError(f"{shown(text)} is not a date and time; write it like 2025-03-31 14:30")


def _parse(text: str, day_first: bool) -> datetime | date:
    if ":" in text and text[4:5] == "-":
        try:
            return datetime.fromisoformat(text)  # the usual case, and a hundred times faster
        except ValueError:
            pass
    from dateutil import parser

    # The parser fills what is absent from a default, so two defaults show what the text really says.
    one, other = (
        parser.parse(text[:80], default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
    )
    if one.date() != other.date():
        raise ValueError(text)
    one.utcoffset()  # raises if it is a day or more
    return one if one.hour == other.hour else one.date()


def _zone(name: str | None, offset: int | None) -> int | None:
    """Names such as CST mean several zones, and nearly always the local one."""
    return offset
