import os
import resource
import subprocess
import threading
from pathlib import Path

import pytest

from storage.database import Database
from storage.verification import verify
from tests.audited import restore, sql


def test_a_restored_backup_has_the_same_history_and_is_as_durable(audited):
    history = audited.rows("history")
    audited("backup", copy := audited.root / "copy.db")
    assert [path.name for path in audited.root.glob("*copy*")] == ["copy.db"]
    restore(audited, copy)
    assert audited.rows("history") == history
    assert audited("verify")
    assert sql(audited.site.db.path, "PRAGMA journal_mode") == [("wal",)]


def test_a_backup_made_during_writes_verifies(audited):
    def write():
        while not done.is_set():
            audited.site.record("note", "busy")

    done, writer = threading.Event(), threading.Thread(target=write)
    writer.start()
    try:
        audited("backup", copy := audited.root / "copy.db")
    finally:
        done.set()
        writer.join()
    with Database(copy) as db:
        head, faults = verify(db)
    assert faults == verify(audited.site.db, head).faults == []


@pytest.mark.parametrize(
    "name",
    ["nirwatch.db", "nirwatch.db-wal", "nirwatch.db-journal", "nirwatch.db.lock", "nirwatch.toml", "link.db"],
)
def test_the_sites_own_files_are_never_overwritten(plant, name):
    (plant.root / "link.db").symlink_to("nirwatch.db")
    before = {path.name: path.stat().st_ino for path in plant.root.iterdir()}
    assert "name another file" in plant.error("backup", plant.root / name)
    assert {path.name: path.stat().st_ino for path in plant.root.iterdir()} == before


def test_only_an_earlier_backup_of_the_same_log_is_overwritten(plant):
    old, new, other = (plant.root / name for name in ("old.db", "new.db", "other.db"))
    plant("backup", old)
    plant("backup", new)
    plant("note", "lamp changed")
    plant("backup", new)
    Database(other).close()
    assert "not an earlier backup" in plant.error("backup", other)
    restore(plant, old)
    assert "not an earlier backup" in plant.error("backup", new)
    assert sql(new, "SELECT text FROM event") == [("lamp changed",)]


def test_a_folder_gets_dated_files_and_keep_deletes_only_this_sites_oldest(plant):
    (folder := plant.root / "backups").mkdir()
    made = Path(plant("backup", folder).strip())
    prefix = made.name.rpartition("-")[0]
    older = [folder / f"{prefix}-202{n}0101T000000Z.db" for n in range(3)]
    foreign = folder / "nirwatch-00000000-20200101T000000Z.db"
    for path in (*older, foreign):
        path.write_bytes(made.read_bytes())
    made.unlink()
    newest = Path(plant("backup", folder, "--keep", 2).strip())
    assert set(folder.iterdir()) == {newest, older[-1], foreign}


@pytest.mark.parametrize(
    ("target", "message"),
    [("share/", "not a folder"), ("share/copy.db", "not a folder"), ("incoming", "watched folder")],
)
def test_a_place_that_is_missing_or_the_instruments_is_refused(plant, target, message):
    assert message in plant.error("backup", f"{plant.root}/{target}")
    assert not (plant.root / "share").exists() and not os.listdir(plant.incoming)


def test_a_full_disk_leaves_the_earlier_backup_and_no_half_file(audited):
    (folder := audited.root / "backups").mkdir()
    audited("backup", copy := folder / "copy.db")
    before, limit = copy.read_bytes(), (100_000, 100_000)
    process = audited.start(
        "backup",
        copy,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert b"cannot be written" in process.communicate()[1] and process.returncode == 1
    assert (os.listdir(folder), copy.read_bytes()) == (["copy.db"], before)


def test_a_backup_is_as_private_as_the_database(plant):
    plant.site.db.path.chmod(0o640)
    plant("backup", copy := plant.root / "copy.db")
    assert not copy.stat().st_mode & 0o007
