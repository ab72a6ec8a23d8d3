import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing

import pytest

from monitor.outputs import Outputs, dispatch, follower
from monitor.workflows import alarms
from storage import database
from storage.queries import events
from tests.plant import material
from tests.waiting import until

BOTH = '[results]\nfolder = "outgoing"\n[alarms]\ncommand = ["sh", "-c", "cat >> pages"]'


@pytest.fixture
def hasty(calibrated, monkeypatch):
    for name, seconds in {"POLL": 0.02, "LONGEST_PAUSE": 0.05, "PATIENCE": 0.3}.items():
        monkeypatch.setattr(follower, name, seconds)
    calibrated.configure(BOTH)
    return calibrated


def folder_alarm(plant):
    return events.open_alarm(plant.site.db, "output:results folder")


def test_without_an_output_nothing_is_started_or_imported(plant):
    script = (
        "import sys, threading, pathlib; from monitor.outputs import Outputs\n"
        "with Outputs(pathlib.Path(sys.argv[1])) as outputs:\n"
        "    outputs.wake(); outputs.drain()\n"
        "    print(threading.active_count(), [m for m in sys.modules if m.startswith('monitor.outputs.')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script, plant.config], text=True) == "1 []\n"


def test_a_receiver_that_stays_dead_is_one_alarm_which_clears_when_it_is_back(hasty):
    obstacle = hasty.write("outgoing", "a file where the folder should be")
    with Outputs(hasty.config) as outputs:
        hasty.log(material(2))
        outputs.wake()
        assert str(obstacle) in until(lambda: folder_alarm(hasty)).text
        obstacle.unlink()
        until(lambda: not folder_alarm(hasty))
        outputs.drain()
    assert len(list(hasty.root.glob("outgoing/*.csv"))) == 1
    pages = map(json.loads, (hasty.root / "pages").read_text().splitlines())
    assert [page["state"] for page in pages if "folder" in page["key"]] == ["raised", "cleared"]


def test_a_receiver_that_hangs_holds_up_neither_the_log_nor_the_others_nor_the_exit(hasty, monkeypatch):
    def hang(*_):
        released.wait(60)
        raise OSError("the share has gone")

    released = threading.Event()
    monkeypatch.setattr(os, "fsync", hang)
    monkeypatch.setattr(dispatch, "HUNG", 0.3)
    monkeypatch.setattr(dispatch, "GRACE", 0.05)
    try:
        with Outputs(hasty.config) as outputs:
            hasty.log(material(1))
            assert "does not answer" in until(lambda: folder_alarm(hasty)).text
            assert hasty.log(material(1, "more"))
            outputs.drain()
            until(lambda: (pages := hasty.root / "pages").exists() and "folder" in pages.read_text())
        assert list(hasty.root.glob("outgoing/*.csv")) == []
    finally:
        released.set()


def test_an_output_that_is_taken_out_of_the_settings_takes_its_alarm_with_it(hasty):
    hasty.write("outgoing", "")
    with Outputs(hasty.config) as outputs:
        hasty.log(material(1))
        outputs.drain()
    assert folder_alarm(hasty)
    hasty.configure("")
    with Outputs(hasty.config):
        assert not folder_alarm(hasty)


def test_a_locked_database_does_not_make_the_command_repeat_itself(hasty, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.01)
    with Outputs(hasty.config) as outputs:
        outputs.drain()
    alarms.raise_(hasty.site, "disk", "Low.")
    with closing(sqlite3.connect(hasty.site.db.path)) as other, ExitStack() as held:
        other.execute("BEGIN IMMEDIATE")
        outputs = held.enter_context(Outputs(hasty.config))
        for _ in range(3):
            outputs.drain()
    assert (hasty.root / "pages").read_text().count("Low.") == 1


def test_the_daemon_delivers_before_a_single_run_ends(calibrated):
    calibrated.configure(BOTH)
    calibrated.measure(material(3))
    assert calibrated.start("run", "--once").wait(60) == 0
    sent = "".join(path.read_text() for path in calibrated.root.glob("outgoing/*.csv"))
    assert [sent.count(f",s00{n},") for n in range(3)] == [1, 1, 1]
