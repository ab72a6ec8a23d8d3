import json
import time

import pytest

from monitor.outputs import Outputs, alarm_command
from monitor.workflows import alarms
from storage import clock
from tests.waiting import until

PAGE = ["sh", "-c", "test ! -e down && cat >> pages"]


def configure(plant, command=PAGE):
    plant.configure(f"[alarms]\ncommand = {json.dumps(command)}")


def pages(plant):
    with Outputs(plant.config) as outputs:
        outputs.drain()
    path = plant.root / "pages"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def steps(plant):
    return [(page["key"], page["state"]) for page in pages(plant)]


def test_each_step_of_an_alarm_arrives_once_as_json(plant):
    configure(plant)
    assert pages(plant) == []
    alarms.raise_(plant.site, "disk", text := 'Low "disk" $(touch hacked)', "wheat")
    (page,) = pages(plant)
    assert page.items() >= {"state": "raised", "text": text, "product": "wheat", "open": True}.items()
    plant("acknowledge", "--who", "Ann")
    alarms.clear(plant.site, "disk", "There is room.")
    _, seen, cleared = pages(plant)
    assert (seen["state"], seen["who"], seen["open"], cleared["state"]) == (
        "acknowledged",
        "Ann",
        False,
        "cleared",
    )
    assert len({one["uid"] for one in pages(plant)}) == len(pages(plant)) == 3


def test_arguments_reach_the_command_without_a_shell(plant):
    configure(plant, ["tee", "a; touch b"])
    alarms.raise_(plant.site, "disk", "Low.")
    pages(plant)
    assert "Low." in (plant.root / "a; touch b").read_text() and not (plant.root / "b").exists()


def test_a_new_command_gets_the_open_alarms_and_none_that_are_over(plant):
    for key in ("over", "open", "also over"):
        alarms.raise_(plant.site, key, "Trouble.")
    for key in ("over", "also over"):
        alarms.clear(plant.site, key, "Fine.")
    configure(plant)
    assert steps(plant) == [("open", "raised")]


def test_what_was_over_weeks_ago_calls_nobody_out(plant, monkeypatch):
    configure(plant)
    pages(plant)
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda then=clock.now(days=-30): then)  # noqa: B008
        for key in ("over", "open"):
            alarms.raise_(plant.site, key, "Trouble.")
        alarms.clear(plant.site, "over", "Fine.")
    assert steps(plant) == [("open", "raised")]


def test_what_a_failing_command_missed_arrives_in_order_after_a_restart(plant):
    configure(plant)
    down = plant.write("down", "")
    pages(plant)
    alarms.raise_(plant.site, "disk", "Low.")
    alarms.clear(plant.site, "disk", "Fine.")
    assert steps(plant) == []
    down.unlink()
    own = "output:alarm command"
    assert steps(plant) == [("disk", "raised"), ("disk", "cleared"), (own, "raised"), (own, "cleared")]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["./missing", "token123"], "./missing cannot be run"),
        (["sh", "-c", "exit 3", "token123"], "sh exited with 3"),
        (["sh", "-c", "sleep 30", "token123"], "sh took more than 0.3 s"),
    ],
)
def test_a_command_that_fails_is_an_alarm_that_keeps_its_arguments_secret(plant, monkeypatch, command, cause):
    monkeypatch.setattr(alarm_command, "TIME_LIMIT", 0.3 if "sleep" in str(command) else 10)
    configure(plant, command)
    alarms.raise_(plant.site, "disk", "Low.")
    pages(plant)
    assert cause in plant.site.state().alarms[-1].text and "token123" not in plant("events")


def test_the_exit_ends_a_hung_command_with_what_it_started(plant, monkeypatch):
    monkeypatch.setattr("monitor.outputs.dispatch.GRACE", 0.1)
    configure(plant, ["sh", "-c", "(while echo >> beat; do sleep 0.02; done) & wait"])
    alarms.raise_(plant.site, "disk", "Low.")
    with Outputs(plant.config):
        until((beat := plant.root / "beat").exists)
    size = beat.stat().st_size
    time.sleep(0.2)
    assert beat.stat().st_size == size
