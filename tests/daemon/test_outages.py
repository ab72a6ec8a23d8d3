"""The folder, the database, the disk and the clock fail, and nothing is lost."""

import errno
import os
import resource
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import datetime, timedelta
from threading import Event

import pytest

from monitor.errors import NirwatchError
from monitor.folder.wakeups import Wakeups
from monitor.workflows import alarms
from monitor.workflows.status import status
from storage import clock
from tests.daemon.harness import logged, next_result, once, process, running, steps
from tests.plant import material, spectrum_text
from tests.waiting import until


def unrecorded(plant):
    return [alarm.key for alarm in status(plant.site).alarms if not alarm.recorded]


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda folder: folder.rename(folder.with_name("gone"))])
def test_a_folder_that_goes_away_is_one_alarm_and_work_resumes(calibrated, remove):
    calibrated.measure(material(1))
    with running(calibrated):
        until(lambda: logged(calibrated))
        remove(calibrated.incoming)
        until(lambda: steps(calibrated, "folder"))
        assert not status(calibrated.site).well
        calibrated.measure(material(1))
        calibrated.measure(material(1, "t"))
        until(lambda: len(logged(calibrated)) == 2 and status(calibrated.site).well)
    assert steps(calibrated, "folder") == ["raised", "cleared"]


def test_a_folder_that_is_away_at_a_restart_is_an_alarm_but_fails_a_single_run(calibrated):
    once(calibrated)
    calibrated.incoming.rmdir()
    with pytest.raises(NirwatchError, match="is away"):
        once(calibrated)
    with running(calibrated):
        calibrated.measure(material(1))
        until(lambda: logged(calibrated) and not calibrated.alarms())
    assert steps(calibrated, "folder") == ["raised", "cleared"]


def test_the_empty_folder_that_a_share_was_mounted_on_counts_as_away(calibrated, monkeypatch):
    with monkeypatch.context() as mounted:
        mounted.setattr(os.path, "ismount", lambda _: True)
        once(calibrated)
    with pytest.raises(NirwatchError, match="nothing is mounted"):
        once(calibrated)


def test_a_folder_that_hangs_is_an_alarm_while_the_daemon_stays_alive(calibrated, monkeypatch):
    answering, stat = Event(), os.stat

    def hanging(path, **options):
        if "incoming" in str(path):
            answering.wait(60)
        return stat(path, **options)

    with running(calibrated, no_answer=0.3):
        calibrated.measure(material(1))
        monkeypatch.setattr(os, "stat", hanging)
        now = until(lambda: (now := status(calibrated.site)).alarms and now)
        assert (now.daemon, "does not answer" in now.alarms[0].text) == ("alive", True)
        answering.set()
        until(lambda: logged(calibrated) and not calibrated.alarms())
        answering.clear()
        until(calibrated.alarms)
    assert status(calibrated.site).daemon == "stopped"
    answering.set()


def test_a_sub_folder_that_cannot_be_read_is_an_alarm_until_it_can(calibrated, monkeypatch):
    def scandir(path, real=os.scandir):
        if "private" in str(path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path)

    calibrated.write("incoming/private/a.csv", spectrum_text(material(1).spectra[0]))
    monkeypatch.setattr(os, "scandir", scandir)
    with running(calibrated):
        until(calibrated.alarms)
        assert "private/ (Permission denied)" in status(calibrated.site).alarms[0].text
        monkeypatch.undo()
        until(lambda: logged(calibrated) and not calibrated.alarms())


def test_events_that_the_system_lost_lose_no_file(calibrated, monkeypatch):
    monkeypatch.setattr("monitor.folder.wakeups.MOST", -1)
    with running(calibrated):
        calibrated.measure(material(60))
        until(lambda: len(logged(calibrated)) == 60)


def test_without_an_observer_files_are_still_found(calibrated, monkeypatch):
    def out_of_watches(*_, **__):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr("watchdog.observers.api.BaseObserver.schedule", out_of_watches)
    monkeypatch.setattr(Wakeups, "dispatch", None)
    with running(calibrated):
        calibrated.measure(material(1))
        until(lambda: logged(calibrated))


def test_a_locked_database_loses_not_even_a_file_that_is_overwritten_meanwhile(calibrated):
    data = material(3)
    with running(calibrated) as daemon, closing(sqlite3.connect(calibrated.site.db.path, 60)) as other:
        other.execute("BEGIN IMMEDIATE")
        held = daemon.workers["folder"]._held
        for count, y in enumerate(data.spectra, 1):
            calibrated.write("incoming/last.csv", spectrum_text(y))
            until(lambda n=count: len({s.identity for load in list(held) for s in load.batch.scans}) == n)
        until(lambda: unrecorded(calibrated) == ["database"])
        until(lambda: any("not on record yet" in line and "locked" in line for line in daemon.said))
        assert (status(calibrated.site).daemon, daemon.shown) == ("alive", [])
        other.rollback()
        until(lambda: len(logged(calibrated)) == 3 and steps(calibrated, "database")[-1:] == ["cleared"])
    found = [row["predictions"]["protein"]["value"] for row in calibrated.rows("history")]
    assert found == pytest.approx(calibrated.scores(data).value[:, 0])


def test_a_single_run_gives_up_on_a_locked_database_with_a_sentence(calibrated):
    calibrated.measure(material(1))
    with closing(sqlite3.connect(calibrated.site.db.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(NirwatchError, match="locked"):
            once(calibrated)
    once(calibrated)
    assert logged(calibrated) == ["s000"]


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_is_told_although_it_cannot_be_recorded_and_loses_nothing(calibrated):
    calibrated.measure(material(1, "first"))
    with process(calibrated, "--json", stderr=subprocess.PIPE) as child:
        next_result(child)
        full = os.path.getsize(f"{calibrated.site.db.path}-wal")
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (full, resource.RLIM_INFINITY))
        calibrated.measure(data := material(5))
        until(lambda: unrecorded(calibrated) == ["database"])
        assert any(b"Nothing can be logged" in line for line in child.stderr)
        assert logged(calibrated) == ["first000"]
        resource.prlimit(child.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert [next_result(child)["sample_id"] for _ in data.ids] == list(data.ids)
        until(lambda: steps(calibrated, "database")[-1:] == ["cleared"])
    calibrated("verify")


def test_low_disk_space_is_an_alarm_that_stays_open_when_acknowledged(calibrated):
    once(calibrated, low_disk_bytes=2**60)
    alarms.acknowledge(calibrated.site, "disk")
    once(calibrated, low_disk_bytes=2**60)
    once(calibrated)
    assert steps(calibrated, "disk") == ["raised", "acknowledged", "cleared"]


def test_a_clock_that_steps_back_reorders_nothing_and_is_an_alarm(calibrated, monkeypatch):
    class Behind(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) - timedelta(hours=1)

    calibrated.measure(material(1, "z"))
    once(calibrated)
    with monkeypatch.context() as stepped:
        stepped.setattr(clock, "datetime", Behind)
        for name in "ba":
            calibrated.measure(material(1, name))
            os.utime(calibrated.incoming / f"{name}000.csv", (time.time() - 3600,) * 2)
            once(calibrated)
    calibrated.measure(material(1, "later"))
    once(calibrated)
    assert [row["sample_id"] for row in calibrated.rows("history")] == ["z000", "b000", "a000", "later000"]
    assert steps(calibrated, "clock") == ["raised", "cleared"]


def test_silence_is_an_alarm_that_only_a_spectrum_ends(calibrated):
    calibrated.configure("[alarms]\nsilence_minutes = 0.002")
    with running(calibrated):
        until(lambda: steps(calibrated, "silence"))
    calibrated.configure("[alarms]\nsilence_minutes = 60")
    with running(calibrated):
        assert calibrated.alarms() == ["silence"]
        calibrated.measure(material(1))
        until(lambda: not calibrated.alarms())
    assert steps(calibrated, "silence") == ["raised", "cleared"]
