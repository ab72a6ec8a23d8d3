"""The tables, made from the record types so that each column is declared once."""

import re
from typing import Any, get_args

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from storage import records
from storage.records import Record, Row

VERSION = 1

# In SQLite only a key declared INTEGER is the rowid.
WHOLE = BigInteger().with_variant(Integer, "sqlite")
SQL_TYPES: dict[type, Any] = {int: WHOLE, float: Double, bool: Boolean, str: Text, bytes: LargeBinary}
ROW_TYPES: tuple[type[Row], ...] = get_args(Row)

INDEXES: dict[type, list[str]] = {
    records.Axis: ["digest"],
    records.Spectrum: ["identity"],
    records.Result: ["sample", "sample_id", "measured_at"],
    records.Prediction: ["result"],
    records.Amendment: ["result"],
    records.Refusal: ["source", "measured_at"],
    records.Blob: ["digest"],
    records.Decision: ["product"],
    records.Withdrawal: ["version"],
    records.Member: ["sample", "episode ordinal"],
    records.Request: ["sample", "expires_at"],
    records.Reference: ["sample_id"],
    records.Ruling: ["reference", "sample"],
    records.Alarm: ["key"],
}
# Words that SQL keeps for itself would have to be quoted in every auditor's query.
NAMES: dict[type, str] = {records.Check: "check_scan", records.Reference: "reference_value"}


def name_of(kind: type) -> str:
    return NAMES.get(kind) or re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()


def value_type(annotation: Any) -> type:
    """`float | None` gives float, and a Literal of words gives str."""
    while arguments := get_args(annotation):
        annotation = arguments[0]
    return annotation if isinstance(annotation, type) else type(annotation)


def columns_of(kind: type, key: str | None = None) -> list[Column[Any]]:
    return [
        Column(
            name, SQL_TYPES[value_type(hint)], primary_key=name == key, nullable=type(None) in get_args(hint)
        )
        for name, hint in kind.__annotations__.items()
    ]


def _table(kind: type[Row]) -> Table:
    """Its rows are in order of `id` or, where the type has none, of `n`."""
    name = name_of(kind)
    order = [] if "id" in kind._fields else [Column("n", WHOLE, primary_key=True)]
    indexes = [
        Index(f"{name}_by_{names.split()[0]}", *names.split()) for names in ["seq", *INDEXES.get(kind, [])]
    ]
    return Table(
        name, metadata, *columns_of(kind, "id"), Column("seq", WHOLE, nullable=False), *order, *indexes
    )


metadata = MetaData()
record = Table("record", metadata, *columns_of(Record, "seq"))
TABLES: dict[type, Table] = {kind: _table(kind) for kind in ROW_TYPES}

# The rest is mutable, and neither chained nor mirrored.
position = Table(
    "position", metadata, Column("follower", Text, primary_key=True), Column("seq", WHOLE, nullable=False)
)
watched_folder = Table(
    "watched_folder",
    metadata,
    Column("id", WHOLE, primary_key=True),
    Column("path", LargeBinary, nullable=False, unique=True),
    Column("mounted", Boolean, nullable=False),
)
ledger = Table(
    "ledger",
    metadata,
    Column("folder", WHOLE, primary_key=True),
    Column("path", LargeBinary, primary_key=True),  # a file's name need not be UTF-8
    Column("mark", WHOLE, nullable=False),
    Column("modified", Double, nullable=False),
    Column("resume", Text),
    Column("refused_under", Text),
    sqlite_with_rowid=False,
)
Index("ledger_by_refusal", ledger.c.refused_under, sqlite_where=ledger.c.refused_under.is_not(None))


def guards(table: Table) -> list[str]:
    """Triggers that stop an accidental edit. INSERT OR REPLACE would pass the one on DELETE."""
    (key,) = table.primary_key.columns.keys()
    name, refuse = table.name, "BEGIN SELECT RAISE(ABORT, 'records are only added'); END"
    return [
        f"CREATE TRIGGER {name}_no_update BEFORE UPDATE ON {name} {refuse}",
        f"CREATE TRIGGER {name}_no_delete BEFORE DELETE ON {name} {refuse}",
        f"CREATE TRIGGER {name}_no_replace BEFORE INSERT ON {name} "
        f"WHEN EXISTS (SELECT 1 FROM {name} WHERE {key} = NEW.{key}) {refuse}",
    ]
