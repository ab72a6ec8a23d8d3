"""Pieces that several queries share."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, exists

from storage.records import Amendment, Result
from storage.schema import TABLES

T = TypeVar("T")


def columns(kind: type) -> Any:
    return TABLES[kind].c


def is_latest(kind: type, key: str) -> ColumnElement[bool]:
    """No later row has this row's key."""
    table = TABLES[kind]
    later = table.alias()
    return ~exists().where(later.c[key] == table.c[key], later.c.n > table.c.n)


def chunks(values: Sequence[T]) -> Iterator[Sequence[T]]:
    """SQLite limits the parameters of one statement."""
    return (values[start : start + 5000] for start in range(0, len(values), 5000))


# The result has been neither voided nor replaced.
STANDS = ~exists().where(columns(Amendment).result == columns(Result).id)
