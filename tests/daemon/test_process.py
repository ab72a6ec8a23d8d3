"""Starting, stopping, being killed and hanging."""

import os
import signal
import socket
import subprocess
import time
from threading import Event

import pytest

from monitor.daemon import process as child_process
from monitor.workflows import scoring
from monitor.workflows.status import status
from storage import heartbeat
from tests.daemon.harness import logged, next_result, once, process, refusals, running, truth, values
from tests.plant import material, spectrum_text
from tests.waiting import until


def test_kill_9_loses_and_doubles_nothing_and_what_was_printed_is_stored(calibrated):
    data = material(150)
    small_batches = "from monitor.daemon import intake; intake.BATCH_FILES = 4"
    for start, pause in (0, 0), (50, 0.003), (100, 0.011):
        calibrated.measure(data[start : start + 50])
        with process(calibrated, "--json", before=small_batches) as child:
            printed = next_result(child)["sample_id"]
            time.sleep(pause)
        assert printed in logged(calibrated)
        now = status(calibrated.site)
        assert (now.daemon, now.killed, now.well) == ("stopped", True, False)
    once(calibrated)
    assert sorted(logged(calibrated)) == list(data.ids)
    assert values(calibrated) == pytest.approx(truth(calibrated, data))
    calibrated("verify")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_systemd_hears_ready_then_the_watchdog_and_a_signal_stops_it_cleanly(calibrated, number):
    address = f"nirwatch-test-{os.getpid()}-{number}"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{address}")
        manager.settimeout(60)
        with process(calibrated, env={"NOTIFY_SOCKET": f"@{address}"}, stderr=subprocess.PIPE) as child:
            assert [manager.recv(99), manager.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            child.send_signal(number)
            until(lambda: manager.recv(99) == b"STOPPING=1" or child.poll() is not None)
            assert child.wait(60) == 0
            assert b"Traceback" not in child.stderr.read()
    now = status(calibrated.site)
    assert (now.daemon, now.killed) == ("stopped", False)


def test_another_program_can_run_the_daemon_and_stop_it_without_a_signal(calibrated):
    with child_process.running(calibrated.config) as daemon:
        until(lambda: status(calibrated.site).daemon == "alive")
    assert (daemon.returncode, status(calibrated.site).killed) == (0, False)


def test_a_frozen_daemon_is_silent(calibrated, monkeypatch):
    monkeypatch.setattr(heartbeat, "SILENT_AFTER", 0.3)
    with process(calibrated) as child:
        until(lambda: status(calibrated.site).daemon == "alive")
        child.send_signal(signal.SIGSTOP)
        until(lambda: status(calibrated.site).daemon == "silent")


def test_a_daemon_whose_scoring_hangs_is_silent(calibrated, monkeypatch):
    go_on, judge = Event(), scoring.judge
    monkeypatch.setattr(heartbeat, "SILENT_AFTER", 0.3)
    monkeypatch.setattr(scoring, "judge", lambda *given: go_on.wait(60) and judge(*given))
    with running(calibrated, stuck=0.3) as daemon:
        calibrated.measure(material(1))
        until(lambda: daemon.workers["folder"].is_stuck and status(calibrated.site).daemon == "silent")
        go_on.set()
        until(lambda: status(calibrated.site).daemon == "alive" and logged(calibrated))


def test_a_file_that_crashes_the_process_is_set_aside_until_it_changes(calibrated):
    crash = """
from monitor import formats
read = formats.read
formats.read = lambda data, name, **rest: os._exit(9) if name == "s001.csv" else read(data, name, **rest)
"""
    calibrated.measure(data := material(3))
    endings = []
    for _ in range(4):
        with process(calibrated, "--once", before=crash) as child:
            endings.append(child.wait(60))
    assert endings == [9, 9, 9, 0]
    once(calibrated)
    assert sorted(logged(calibrated)) == ["s000", "s002"]
    assert [source for source, _ in refusals(calibrated)] == ["s001.csv"]
    assert calibrated.alarms() == ["notice:set aside:s001.csv"]
    calibrated.write("incoming/s001.csv", spectrum_text(data.spectra[1]))
    once(calibrated)
    assert logged(calibrated)[-1] == "s001"


def test_only_one_daemon_runs_on_a_database(calibrated):
    with running(calibrated):
        assert "Another `nirwatch run`" in calibrated.error("run", "--once")
        assert status(calibrated.site).daemon == "alive"


def test_a_false_start_is_one_sentence_and_changes_nothing(plant):
    assert "no model yet" in plant.error("run")
    plant.calibrate()
    before = plant.site.db.head()
    plant.configure('watch = "incomming"')
    assert "incomming is not a folder" in plant.error("run")
    plant.configure("[products.default.properties.protien]\nlow = 1")
    assert "protien" in plant.error("run")
    assert plant.site.db.head() == before


def test_results_go_to_stdout_and_late_spectra_are_mentioned_on_stderr(calibrated):
    calibrated.measure(material(2))
    os.utime(calibrated.incoming / "s000.csv", (time.time() - 30 * 86400,) * 2)
    done = calibrated.attempt("run", "--once")
    assert [line.split()[2:4] for line in done.stdout.splitlines()] == [
        ["s000", "protein"],
        ["s001", "protein"],
    ]
    assert "older than the keeping time of 7 days" in done.stderr and "There were 1." in done.stderr


def test_each_event_is_one_line_whoever_wrote_it(calibrated):
    calibrated.write("incoming/a\nb\x1b[2J.csv", "1,2\nno\n")
    with process(calibrated, stderr=subprocess.PIPE) as child:
        refused = next(line for line in child.stderr if b"refused" in line)
        calibrated.site.acting("Kim", "service").record("note", "New lamp.")
        note = next(line for line in child.stderr if b"note" in line)
    assert rb"a\nb\x1b[2J.csv: " in refused
    assert note.endswith(b" note by Kim: New lamp. (service)\n")
