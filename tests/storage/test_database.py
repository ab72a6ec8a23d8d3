import math
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storage import clock, database, positions, schema
from storage.database import Database
from storage.errors import StorageError
from storage.files import whole
from storage.records import Event, Origin, Prediction
from storage.verification import verify
from tests.audited import sql


@pytest.fixture
def db(tmp_path):
    with Database(tmp_path / "log.db") as db:
        yield db


def texts(db):
    return [event.text for event in db.find(Event)]


def test_each_new_database_has_a_site_id_of_its_own_and_keeps_it(tmp_path):
    def site(name):
        with Database(tmp_path / name) as db:
            return db.find(Origin)

    assert site("a.db") == site("a.db") != site("b.db")


def test_a_row_comes_back_with_who_when_and_why(db):
    before = clock.now()
    seq = db.append("note", [Event("lamp changed")], "Ann", "it was dim")
    ((row, record),) = db.stamped(Event)
    assert (row, record.seq, record.who, record.why) == (Event("lamp changed"), seq, "Ann", "it was dim")
    assert before <= record.at <= clock.now()


CELLS = {
    int: st.integers(-(2**63), 2**63 - 1),
    float: st.floats(allow_nan=False) | st.integers(-5, 5),
    bool: st.booleans() | st.sampled_from([0, 1]),
    str: st.text(st.characters(), max_size=4) | st.sampled_from(["007", "1e3", "\0", "\udcff"]),
    bytes: st.binary(max_size=4),
}


def rows_of(kind):
    table = schema.TABLES[kind]
    cells = [
        CELLS[schema.value_type(hint)] | (st.none() if table.c[name].nullable else st.nothing())
        for name, hint in kind.__annotations__.items()
    ]
    return st.tuples(*cells).map(kind._make)


@given(rows=st.lists(st.one_of(list(map(rows_of, schema.ROW_TYPES))), max_size=6), why=CELLS[str])
def test_whatever_is_appended_verifies(db, rows, why):
    with db.writing():
        numbered = [
            row._replace(id=db.next_id(type(row)) + n) if "id" in row._fields else row
            for n, row in enumerate(rows)
        ]
        db.append("anything", numbered, why, why)
    assert verify(db) == (db.head(), [])


def test_nan_is_refused_because_sqlite_would_store_null(db):
    row = Prediction(1, "oil", math.nan, 0, 0, True, 0, 0, 0, 0, 0, None, None)
    with pytest.raises(ValueError, match="NaN"):
        db.append("results", [row], "x")
    assert db.head()[0] == 1


def test_a_write_that_fails_leaves_nothing_of_its_records(db):
    with pytest.raises(KeyError), db.writing():
        db.append("note", [Event("one")], "x")
        db.append("note", [Event("two")], "x")
        raise KeyError
    assert (db.append("note", [Event("three")], "x"), texts(db)) == (2, ["three"])


def test_a_snapshot_does_not_see_later_records(db):
    with Database(db.path) as other, db.snapshot():
        assert texts(db) == []
        other.append("note", [Event("later")], "x")
        assert texts(db) == []
    assert texts(db) == ["later"]


def test_processes_that_create_and_write_at_once_make_one_chain(tmp_path):
    script = (
        "import sys, pathlib; from storage.database import Database; from storage.records import Event\n"
        "print(flush=True); input()\n"
        "with Database(pathlib.Path(sys.argv[1])) as db:\n"
        "    for n in range(30): db.append('note', [Event(str(n))], 'x')"
    )
    call, pipes = [sys.executable, "-c", script, tmp_path / "log.db"], subprocess.PIPE
    writers = [subprocess.Popen(call, stdin=pipes, stdout=pipes) for _ in range(3)]
    for writer in writers:
        writer.stdout.readline()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda writer: writer.communicate(b"\n"), writers))
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    with Database(tmp_path / "log.db") as db:
        assert (db.head()[0], verify(db).faults) == (91, [])


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE event SET text = 'b'",
        "DELETE FROM event",
        "DELETE FROM record",
        "INSERT OR REPLACE INTO event (n, seq, text) VALUES (1, 2, 'b')",
    ],
)
def test_sql_cannot_change_a_record_by_accident(db, statement):
    db.append("note", [Event("a")], "x")
    with pytest.raises(sqlite3.IntegrityError, match="records are only added"):
        sql(db.path, statement)
    assert texts(db) == ["a"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "schema version 99"), ("CREATE TABLE orders (n)", "schema version 0")],
)
def test_a_database_of_an_unknown_schema_is_refused_untouched(tmp_path, statement, message):
    sql(path := tmp_path / "other.db", statement)
    before = path.read_bytes()
    with pytest.raises(StorageError, match=message):
        Database(path)
    assert (path.read_bytes(), os.listdir(tmp_path)) == (before, ["other.db"])


def test_a_file_that_is_no_database_is_refused_with_the_remedy(tmp_path):
    (path := tmp_path / "log.db").write_text("sample_id,protein\n" * 100)
    with pytest.raises(StorageError, match="restore it from a backup"):
        Database(path)


def test_a_held_lock_is_an_error_that_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)
    with Database(tmp_path / "log.db") as db:
        with closing(sqlite3.connect(db.path)) as other:
            other.execute("BEGIN IMMEDIATE")
            with pytest.raises(StorageError, match="close the program"):
                db.append("note", [Event("a")], "x")
        db.append("note", [Event("a")], "x")
        assert texts(db) == ["a"]


def test_a_position_is_kept_but_is_no_record(db):
    positions.advance(db, "lims", 5)
    positions.advance(db, "lims", 7)
    assert (positions.get(db, "lims"), positions.get(db, "other"), db.head()[0]) == (7, None, 1)


@given(st.lists(st.datetimes(timezones=st.timezones()).filter(lambda t: 1 < t.year < 9999), min_size=2))
def test_stamps_sort_as_time_does(moments):
    by_time = sorted(moments, key=lambda t: t.replace(tzinfo=None) - t.utcoffset())
    assert list(map(clock.stamp, by_time)) == sorted(map(clock.stamp, moments))


def test_a_file_whose_writing_fails_leaves_the_old_one_and_nothing_else(tmp_path):
    (path := tmp_path / "a.csv").write_text("old")
    with pytest.raises(OSError), whole(path) as part:
        part.write_text("half")
        raise OSError
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["a.csv"])
