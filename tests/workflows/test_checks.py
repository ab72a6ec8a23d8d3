import time
from dataclasses import replace

import numpy as np
import pytest

from monitor.chemometrics.labelled import Labelled
from monitor.workflows import wording
from tests.plant import CHANGES, PROTEIN, X, material

GLASS = 0.2 + 0.1 * np.sin(X / 40)


@pytest.fixture
def checked(calibrated):
    calibrated.configure('[files]\nchecks = ["glass*"]')
    check(calibrated)
    return calibrated


def check(plant, change=0.0, at=None):
    seq = plant.site.db.head()[0]
    noise = np.random.default_rng(seq).normal(0, 3e-4, len(X))
    return plant.log(Labelled((f"Glass {seq}",), (GLASS + noise + change)[None], {}), at=at)


def usable(plant, change=0.0):
    results = plant.log(material(10, f"u{plant.site.db.head()[0]}-", change))
    return any(one.predictions[0].usable for one in results)


def test_a_sound_instrument_passes_and_its_checks_stay_out_of_history_and_queue(checked):
    for _ in range(30):
        assert check(checked) == []
    checked.learn()
    assert [row["passed"] for row in checked.rows("check", "list")] == [True] * 31
    assert (checked.rows("history"), checked.rows("queue"), checked.alarms()) == ([], [], [])


@pytest.mark.parametrize("change", [CHANGES[0], 0.02 * 0.3 * PROTEIN], ids=["a new band", "a quiet bias"])
def test_after_a_failed_check_nothing_is_usable_until_one_passes(checked, change):
    check(checked, change)
    (result,) = checked.log(material(1))
    assert (result.result.status, result.predictions[0].usable) == ("ok", False)
    assert "check sample failed" in wording.instruction(result)
    checked("acknowledge", checked.alarms()[0])
    assert not usable(checked)
    check(checked)
    assert usable(checked)


def test_an_older_scan_from_a_backlog_does_not_lift_the_alarm(checked):
    check(checked, CHANGES[0])
    check(checked, at=time.time() - 3600)
    assert not usable(checked)


@pytest.mark.parametrize(("options", "next_passes"), [([], False), (["--new-baseline"], True)])
def test_a_person_can_override_a_failed_check(checked, options, next_passes):
    assert "nothing to override" in checked.error("check", "override")
    check(checked, CHANGES[0])
    checked("check", "override", *options)
    assert usable(checked)
    check(checked, CHANGES[0])
    assert usable(checked) == next_passes


def test_an_update_that_has_seen_the_changed_instrument_lifts_the_alarm(checked):
    check(checked, CHANGES[0])
    new = material(20, "n", CHANGES[0])
    checked.log(new)
    checked.learn()
    checked.answer(new, count=3)
    checked.learn()
    check(checked, CHANGES[0])
    assert usable(checked, CHANGES[0])


def test_an_update_for_other_material_leaves_a_quiet_bias_under_its_alarm(checked):
    bias = 0.02 * 0.3 * PROTEIN
    check(checked, bias)
    new = material(20, "n", CHANGES[0] + bias)
    checked.log(new)
    checked.learn()
    checked.answer(new, count=3)
    checked.learn()
    assert checked.version() == 2
    assert not usable(checked, bias)


def test_an_amended_result_is_judged_by_the_check_of_its_own_time(checked):
    checked.log(material(1, "before"))
    check(checked, CHANGES[0])
    checked.log(material(1, "during"))
    checked("amend", "before000", "--sample-id", "a")
    check(checked)
    checked("amend", "during000", "--sample-id", "b")
    verdicts = {row["sample_id"]: row["predictions"]["protein"]["usable"] for row in checked.rows("history")}
    assert (verdicts["a"], verdicts["b"]) == (True, False)


def test_a_replicate_from_a_failed_instrument_spoils_the_mean(checked):
    checked.configure('[files]\nchecks = ["glass*"]\npatterns = ["{sample}_{replicate}.csv", "{sample}.csv"]')
    check(checked, CHANGES[0])
    checked.log(replace(material(1), ids=("a_1",)))
    check(checked)
    (second,) = checked.log(replace(material(1, change=1e-6), ids=("a_2",)))
    assert (second.result.scans, second.predictions[0].usable) == (2, False)
