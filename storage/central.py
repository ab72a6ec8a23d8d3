"""The schema of a central database: a site's tables and views, with the site's id beside each row."""

from typing import Any

from sqlalchemy import Column, Connection, Index, Integer, MetaData, Table, Text, insert, inspect, select

from storage import schema
from storage.errors import StorageError
from storage.views import views

# What the views join by, and what people look for.
JOINS = {"prediction": "result", "amendment": "result", "withdrawal": "version", "ruling": "reference"}


def _copy(table: Table) -> Table:
    columns: list[Column[Any]] = [
        Column(one.name, one.type, primary_key=one.primary_key, nullable=one.nullable, autoincrement=False)
        for one in table.columns
        if one.name != "site"
    ]
    return Table(table.name, metadata, Column("site", Text, primary_key=True), *columns)


metadata = MetaData()
COPIES = {table: _copy(table) for table in (schema.record, *schema.TABLES.values())}
record = COPIES[schema.record]
stamp = Table("nirwatch_mirror", metadata, Column("schema_version", Integer, nullable=False))

for name, key in JOINS.items():
    Index(f"{name}_by_{key}", metadata.tables[name].c[key], metadata.tables[name].c.site)
Index("result_by_measured_at", metadata.tables["result"].c.measured_at)
# PostgreSQL refuses a long text in a B-tree, and one such id would block its site for good.
Index("result_by_sample_id", metadata.tables["result"].c.sample_id, postgresql_using="hash")


def prepare(connection: Connection) -> None:
    """Create it, unless it is there. Any other use of its names is refused untouched."""
    present = set(inspect(connection).get_table_names())
    if stamp.name in present:
        if (version := connection.scalar(select(stamp))) != schema.VERSION:
            raise StorageError(
                f"The central database has schema version {version}, but this nirwatch writes "
                f"{schema.VERSION}; use the nirwatch that made it, or mirror to another."
            )
    elif taken := present & set(metadata.tables):
        raise StorageError(
            f"The database has a table {min(taken)}, but is not a mirror; name a mirror or an empty database."
        )
    else:
        metadata.create_all(connection, checkfirst=False)
        for view, query in views(central=True).items():
            connection.exec_driver_sql(f"CREATE VIEW {view} AS {query}")
        connection.execute(insert(stamp).values(schema_version=schema.VERSION))
