import sys
from dataclasses import replace
from pathlib import Path

import pytest

from monitor.daemon import learner
from monitor.daemon.health import Health
from storage.records import Request
from tests.daemon.harness import QUICK, logged, process, running, steps
from tests.plant import CHANGES, material
from tests.waiting import until


def test_the_daemon_asks_learns_and_uses_the_update_even_while_its_settings_are_broken(calibrated):
    new = material(30, "n", CHANGES[0])
    with running(calibrated, learning=True) as daemon:
        calibrated.measure(new[:25])
        until(lambda: len(logged(calibrated)) == 25 and len(calibrated.rows("queue")) >= 3)
        wanted = [row["sample_id"] for row in calibrated.rows("queue")][:3]
        broken, calibrated.config = calibrated.config, calibrated.write("sound.toml", "")
        broken.write_text("broken =")
        calibrated.answer(new, only=wanted)
        until(lambda: calibrated.version() == 2)
        calibrated.measure(new[25:])
        until(lambda: len(daemon.shown) == 30)
    assert {one.result.model for one in daemon.shown[25:]} == {2}
    assert steps(calibrated, "learning") == []


@pytest.mark.parametrize("fault", ["os.abort()", "time.sleep(60)", "print('it is singular')"])
def test_learning_that_fails_is_an_alarm_and_is_tried_again_while_scoring_goes_on(
    calibrated, monkeypatch, fault
):
    def child(code):
        no_core = "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
        program = f"import os, resource, time\n{no_core}\nwhile os.read(0, 99999): {code}"
        monkeypatch.setattr(learner, "COMMAND", [sys.executable, "-Suc", program])

    child(fault)
    with running(calibrated, learning=True, learning_step=0.5):
        until(lambda: steps(calibrated, "learning"))
        calibrated.measure(material(1))
        until(lambda: logged(calibrated))
        child("print()")
        until(lambda: not calibrated.alarms())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_learning_process_has_a_low_priority_and_dies_with_the_daemon(calibrated):
    def state(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        except OSError:
            return ["Z"]

    with process(calibrated, before="Learner.turn = real_turn") as daemon:
        (pid,) = until(lambda: Path(f"/proc/{daemon.pid}/task/{daemon.pid}/children").read_text().split())
        until(lambda: int(state(pid)[16]) >= 15)
    until(lambda: state(pid)[0] == "Z")


class Schedule:
    """A learner on a clock of our own, whose steps take no time."""

    def __init__(self, plant, monkeypatch):
        self.now, self.steps = 1000.0, []
        self._learner = learner.Learner(plant.site, Health(print, 1), replace(QUICK, tick=1))
        monkeypatch.setattr(learner, "time", self)
        monkeypatch.setattr(self._learner, "_ask", self._ask)

    def monotonic(self):
        return self.now

    def go(self, seconds, head, is_behind=False):
        for _ in range(4 * seconds):
            self.now += 0.25
            self._learner.turn(head(), is_behind)

    def _ask(self, now):
        self.steps.append(now)
        self._learner._due_since = None


def test_a_step_follows_a_lull_waits_for_a_backlog_and_is_not_starved_by_a_stream(calibrated, monkeypatch):
    schedule = Schedule(calibrated, monkeypatch)
    schedule.go(200, lambda: 1)
    assert len(schedule.steps) == 1
    schedule.go(60, lambda: 2, is_behind=True)
    assert len(schedule.steps) == 1
    schedule.go(35, lambda: schedule.now)
    assert len(schedule.steps) == 5


def test_a_request_that_runs_out_brings_a_step_although_nothing_is_recorded(changed, monkeypatch):
    schedule = Schedule(changed, monkeypatch)
    schedule.go(130, lambda: 1)
    request = changed.site.db.last(Request)
    changed.site.append("requests", [request._replace(expires_at="2000-01-01")])
    schedule.go(61, lambda: 1)
    assert len(schedule.steps) == 2
