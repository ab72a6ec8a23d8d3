"""Times as the log holds them: UTC text of one width, so that it sorts as time does."""

from datetime import UTC, datetime, timedelta


def stamp(moment: datetime) -> str:
    """A naive moment is local time."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds")[:-6] + "Z"


def now(**shift: float) -> str:
    """`now(days=-7)` is a week ago."""
    return stamp(datetime.now(UTC) + timedelta(**shift))


def shifted(text: str, **shift: float) -> str:
    return stamp(datetime.fromisoformat(text) + timedelta(**shift))


def seconds_between(earlier: str, later: str) -> float:
    return (datetime.fromisoformat(later) - datetime.fromisoformat(earlier)).total_seconds()


def local(text: str) -> str:
    """For people."""
    return f"{datetime.fromisoformat(text).astimezone():%Y-%m-%d %H:%M:%S}"
