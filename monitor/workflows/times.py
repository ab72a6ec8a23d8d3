"""The start and end of a period, as people type them."""

import re
from datetime import date, datetime, time, timedelta

from monitor.errors import NirwatchError
from monitor.formats import cells
from storage import clock

_AGO = re.compile(r"(\d{1,5}) ?(min|h|d|w)(?:inutes?|ours?|ays?|eeks?)?(?: ago)?")
_UNITS = {"min": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_CLOCK = re.compile(r"\d:\d\d(:\d\d)?([.,]\d)?")


def bound(text: str, end: bool = False) -> str:
    """As the log holds times. An `end` is the first moment that is left out."""
    try:
        start, length = _span(text.strip())
        return clock.stamp(start + length if end else start)
    except (OverflowError, ValueError, OSError):
        raise NirwatchError(f"{text} is out of range; give another time") from None


def _span(text: str) -> tuple[datetime, timedelta]:
    """When the time that was typed begins, and how long it lasts."""
    if ago := _AGO.fullmatch(text.lower()):
        return datetime.now().astimezone() - timedelta(**{_UNITS[ago[2]]: int(ago[1])}), timedelta()
    for word, days in [("today", 0), ("yesterday", 1)]:
        text = re.sub(f"(?i)^{word}", str(date.today() - timedelta(days)), text)
    (found,) = cells.moments([f"{date.today()} {text}" if re.fullmatch(r"\d\d?(:\d\d){1,2}", text) else text])
    if not isinstance(found, date):
        raise found or NirwatchError("it holds no time; write it like 2025-03-31 14:30")
    if not isinstance(found, datetime):
        return datetime.combine(found, time.min), timedelta(days=1)
    typed = _CLOCK.search(text)
    return found, timedelta(seconds=1e-6 if not typed or typed[2] else 1 if typed[1] else 60)
