import re
import tracemalloc

import pytest

from storage import schema
from storage.database import Database
from storage.records import Blob, Event
from storage.verification import Head, verify
from tests.audited import sql

SAMPLES = {int: 1, float: 1.5, bool: True, str: "a", bytes: b"a"}


def row_of(kind, number):
    row = kind._make(SAMPLES[schema.value_type(hint)] for hint in kind.__annotations__.values())
    return row._replace(id=number) if "id" in kind._fields else row


@pytest.fixture
def db(tmp_path):
    """Records 2 to 5 each have a row in every table."""
    with Database(tmp_path / "log.db") as db:
        for number in range(1, 5):
            db.append("all", [row_of(kind, number) for kind in schema.ROW_TYPES], "Ann", "testing")
        yield db


def first_fault(db, *statements):
    sql(db.path, *statements, unguarded=True)
    return verify(db).faults[0]


def test_an_untouched_log_gives_its_head(db):
    assert verify(db) == (db.head(), [])


def test_an_edit_of_any_column_of_any_table_is_found_at_its_record(db):
    tables = [schema.record, *schema.TABLES.values()]
    guards = [text.split()[2] for table in tables for text in schema.guards(table)]
    sql(db.path, *(f"DROP TRIGGER {name}" for name in guards if name.endswith("update")))
    db.execute("PRAGMA synchronous = OFF")
    for table in tables:
        for name in set(table.c.keys()) - {"seq"}:
            change = f'UPDATE {table.name} SET "{name}" = ? WHERE seq = 4'
            before = db.execute(f'SELECT "{name}" FROM {table.name} WHERE seq = 4').scalar()
            db.execute(change, (99,))
            assert verify(db).faults[0].startswith("Record 4 "), (table.name, name)
            db.execute(change, (before,))
    assert verify(db).head == db.head()


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("UPDATE prediction SET value = value + 1e-15 WHERE seq >= 3", "Record 3 .* edited"),
        ("UPDATE prediction SET value = 'high' WHERE seq = 3", "Record 3 "),
        ("UPDATE prediction SET usable = 2 WHERE seq = 3", "Record 3 "),
        ("UPDATE prediction SET usable = 'yes' WHERE seq = 3", "Record 3 "),
        ("UPDATE prediction SET mean = NULL WHERE seq = 3", "Record 3 "),
        ("UPDATE result SET sample_id = x'61' WHERE seq = 3", "Record 3 "),
        ("UPDATE result SET sample_id = CAST(x'ff' AS TEXT) WHERE seq = 3", "Record 3 "),
        ("UPDATE spectrum SET y = 'a' WHERE seq = 3", "Record 3 "),
        ("UPDATE event SET seq = 2 WHERE seq = 4", "Record 2 "),
        ("DELETE FROM prediction WHERE seq = 3", "Record 3 "),
        ("DELETE FROM record WHERE seq = 3", "Record 3 was removed"),
        ("DELETE FROM record WHERE seq = 5", "Record 5 does not exist"),
        ("DELETE FROM record", "Record 1 does not exist"),
        ("INSERT INTO event (seq, text) VALUES (3, 'x')", "Record 3 "),
        ("INSERT INTO event (seq, text) VALUES (1, 'x')", "Record 1 "),
        ("INSERT INTO event (seq, text) VALUES (0, 'x')", "Record 0 does not exist, but event"),
        ("INSERT INTO event (seq, text) VALUES (3.5, 'x')", "Record 3.5 does not exist"),
        ("INSERT INTO event (seq, text) VALUES (77, 'x')", "Record 77 does not exist"),
        ("INSERT INTO event (seq, text) VALUES ('soon', 'x')", "Record soon does not exist"),
        ("INSERT INTO record VALUES (0, 'a', 'b', 'c', NULL, 'd')", "Record 0 was inserted"),
        ("INSERT INTO record VALUES (6, 'a', 'b', 'c', NULL, 'd')", "Record 6 .* inserted"),
    ],
)
def test_the_first_record_that_was_meddled_with_is_named(db, statement, fault):
    assert re.match(fault, first_fault(db, statement))


@pytest.mark.parametrize(
    ("statements", "fault"),
    [
        (["DROP TRIGGER result_no_update"], "The trigger result_no_update was dropped."),
        (["CREATE TRIGGER t AFTER INSERT ON RESULT BEGIN SELECT 1; END"], "The trigger t was added."),
        (["DROP VIEW event_history"], "The view event_history was dropped."),
        (
            ["DROP VIEW prediction_history", "CREATE VIEW prediction_history AS SELECT 1 AS value"],
            "The view prediction_history was altered.",
        ),
        (["ALTER TABLE event ADD COLUMN extra"], "The table event was altered."),
        (["DROP TABLE alarm"], "The table alarm was dropped."),
    ],
)
def test_a_change_of_the_schema_is_named(db, statements, fault):
    sql(db.path, *statements)
    assert verify(db).faults == [fault]


def test_an_auditor_may_add_views_and_indexes(db):
    sql(db.path, "CREATE VIEW mine AS SELECT * FROM result", "CREATE INDEX quick ON result (status)")
    assert verify(db).faults == []


def test_an_index_that_hides_rows_from_queries_is_found(db):
    swap = "UPDATE sqlite_master SET sql = replace(sql, '(sample_id)', '(scans)') WHERE name = '{}'"
    sql(db.path, "PRAGMA writable_schema = ON", swap.format("result_by_sample_id"))
    assert "damaged" in verify(db).faults[0]


def test_only_a_kept_head_shows_a_cut_tail_or_a_rewrite(db):
    kept = Head(*db.head())
    tables = [schema.record, *schema.TABLES.values()]
    sql(db.path, *(f"DELETE FROM {table.name} WHERE seq > 3" for table in tables), unguarded=True)
    assert verify(db).faults == []
    assert verify(db, kept).faults == ["Records 4 to 5 were removed from the end."]
    for _ in range(3):
        db.append("note", [Event("all was well")], "Ann")
    assert verify(db).faults == []
    assert "Record 5 does not have the hash that was kept" in verify(db, kept).faults[0]


def test_records_that_are_added_meanwhile_neither_wait_nor_count(db):
    head = Head(*db.head())
    assert verify(db, progress=lambda _: db.append("note", [Event("a")], "x")) == (head, [])
    assert verify(db, head) == (db.head(), []) and db.head()[0] == 10


def test_memory_does_not_grow_with_the_log(db):
    with db.writing():
        for n in range(200):
            db.append("model", [Blob(str(n), bytes(50_000))], "x")
    tracemalloc.start()
    faults, (_, peak) = verify(db).faults, tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert not faults and peak < 1e6
