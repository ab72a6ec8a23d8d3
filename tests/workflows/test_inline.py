import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from tests.plant import CHANGES, PROTEIN, material

WINDOW, SCANS = 600, 6


@pytest.fixture
def probe(calibrated):
    calibrated.configure("[products.default]\ninline = true")
    return calibrated


def flow(plant, windows, ago=0):
    """Each row flows for one window, and the last is `ago` windows before this one. Returns their middles."""
    last, middles = time.time() // WINDOW - 1 - ago, []
    for n in range(len(windows)):
        start = (last - len(windows) + 1 + n) * WINDOW
        scans = replace(windows[np.full(SCANS, n)], ids=tuple(f"{windows.ids[n]}-{k}" for k in range(SCANS)))
        scans.spectra[:] += np.random.default_rng(n).normal(0, 1e-4, scans.spectra.shape)
        plant.log(scans, at=start + 550, step=100)
        middles.append(datetime.fromtimestamp(start + 300, UTC))
    return middles


def send(plant, rows):
    text = "sampled_at,protein\n" + "".join(f"{moment},{value}\n" for moment, value in rows)
    return plant.attempt("lab", "import", plant.write("lab.csv", text))


def test_a_window_counts_once_toward_an_episode(probe):
    flow(probe, material(9, "n", CHANGES[0]), ago=1)
    probe.learn()
    assert probe.rows("episode", "list") == []
    flow(probe, material(1, "m", CHANGES[0]))
    probe.learn()
    assert probe.rows("episode", "list")[0]["samples"] == 10


def test_a_request_means_now_and_stands_only_while_such_material_flows(probe):
    flow(probe, material(12, "n", CHANGES[0]), ago=1)
    flow(probe, material(1, "m", CHANGES[0]))
    probe.learn()
    (request,) = probe.rows("queue")
    assert request["why"] == "take a sample now, to learn new material"
    probe.log(material(1, "usual"))
    probe.learn()
    assert probe.rows("queue") == []


def test_nothing_is_requested_once_the_flow_has_stopped(probe):
    flow(probe, material(12, "n", CHANGES[0]), ago=3)
    probe.learn()
    assert probe.rows("queue") == []


def test_a_stream_goes_through_an_update_with_times_as_labs_spell_them(probe):
    new, fresh = material(20, "n", CHANGES[0]), material(100, "fresh", CHANGES[0])
    middles, before = flow(probe, new), probe.rmsep(fresh)
    probe.learn()
    spelt = {
        5: f"{middles[5].astimezone():%d.%m.%Y %H:%M}",
        11: middles[11].astimezone(timezone(timedelta(hours=5))).isoformat(),
        19: f"{middles[19].astimezone():%d %b %Y %I:%M %p}",
    }
    done = send(probe, [(text, new.values["protein"][n]) for n, text in spelt.items()])
    assert "3 accepted" in done.stderr
    assert probe.rows("queue") == []
    probe.learn()
    assert probe.version() == 2
    assert probe.rmsep(fresh) < before / 3


def test_a_value_from_an_unsteady_process_is_held(probe):
    ramp = material(1)[np.zeros(SCANS, int)]
    ramp.spectra[:] += np.outer(np.linspace(0, 0.01, SCANS), PROTEIN)
    probe.log(ramp, step=60)
    moment = datetime.now().astimezone() - timedelta(seconds=150)
    assert "the process was unsteady" in send(probe, [(moment.isoformat(), ramp.values["protein"][0])]).stderr


def test_a_value_needs_a_time_at_which_spectra_were_measured(probe):
    flow(probe, material(1))
    assert "no scanned sample" in send(probe, [("2020-01-01 10:00", 10)]).stderr
    assert "date and time" in send(probe, [("2020-01-01", 10)]).stderr
    assert "day or the month first" in send(probe, [("01/02/2020 10:00", 10)]).stderr
    assert "sampled_at" in probe.error("lab", "enter", "s000-0", "protein=10")


def test_a_time_alone_does_not_attach_a_value_of_something_else(plant):
    plant.calibrate(product="flour")
    plant.configure("[products.flour]\ninline = true")
    (moment,) = flow(plant, material(1))
    for text in (
        f"id,analysed,protein\nx,{moment},10.8",
        f"id,date,protein\nx,{moment},10.8",
        f"product,sampled_at,protein\nbran,{moment},10.8",
    ):
        assert "no scanned sample" in plant.error("lab", "import", plant.write("lab.csv", text))
    plant("lab", "import", plant.write("lab.csv", f"product,sampled_at,protein\nFlour,{moment},10.8"))
    assert len(plant.rows("lab", "list")) == 1


def test_two_values_of_one_sample_answer_one_request(plant):
    plant.calibrate("protein", "oil")
    plant.configure("[products.default]\ninline = true")
    new = material(12, "n", CHANGES[0])
    *_, moment = flow(plant, new)
    for _ in range(2):
        plant.learn()
        plant("queue", "sent", plant.rows("queue")[-1]["sample_id"])
        plant.log(material(1, "m", CHANGES[0]))
    typed = [f"{name}={values[-1]:.2f}" for name, values in new.values.items()]
    plant("lab", "enter", "x", *typed, "--sampled-at", moment.isoformat())
    assert [row["sample_id"] for row in plant.rows("queue")] == ["m000"]


def test_voiding_a_spectrum_of_a_sampled_window_makes_its_value_a_new_one(probe):
    data = material(1)
    (moment,) = flow(probe, data)
    send(probe, [(moment.isoformat(), data.values["protein"][0])])
    probe("amend", "s000-4", "--void")
    assert [row["state"] for row in probe.rows("lab", "list")] == ["replaced", "accepted"]
