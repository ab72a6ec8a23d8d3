import time
from dataclasses import replace

import numpy as np
import pytest

from monitor.workflows import wording
from tests.plant import CHANGES, PROTEIN, material


@pytest.fixture
def repeats(calibrated):
    calibrated.configure('[files]\npatterns = ["{sample}_{replicate}.csv"]')
    return calibrated


def scan(plant, name, more_protein=0.0, change=0.0, at=None):
    """One more scan of the same material."""
    data = replace(material(1, change=change), ids=(name,))
    data.spectra[:] += 0.02 * more_protein * PROTEIN + np.random.default_rng(plant.site.db.head()[0]).normal(
        0, 1e-6
    )
    return plant.log(data, at=at)[0]


def test_replicates_are_each_logged_and_give_their_mean(repeats):
    first, second = scan(repeats, "lot_7_1"), scan(repeats, "lot_7_2", 0.04)
    assert (second.result.sample_id, second.result.sample, second.result.scans) == (
        "lot_7",
        first.result.id,
        2,
    )
    assert second.predictions[0].mean == pytest.approx(first.predictions[0].value + 0.02, abs=1e-3)
    assert second.predictions[0].usable


def test_replicates_that_disagree_are_not_usable_until_the_repack_agrees(repeats):
    scan(repeats, "a_1")
    second = scan(repeats, "a_2", 0.5)
    assert (second.result.status, second.predictions[0].usable) == ("ok", False)
    assert "repack" in wording.instruction(second)
    again = scan(repeats, "a_2", 0.01)
    assert (again.result.sample, again.result.scans, again.predictions[0].usable) == (1, 2, True)


def test_a_sample_has_the_worst_status_of_its_replicates_bad_scans_aside(repeats):
    scan(repeats, "a_1", change=CHANGES[0])
    second = scan(repeats, "a_2")
    assert (second.result.sample_status, second.predictions[0].usable) == ("new_variance", False)
    assert scan(repeats, "b_1", change=-material(1).spectra[0]).result.status == "bad_scan"
    assert wording.instruction(scan(repeats, "b_2")) == "Use the result"


def test_a_ticket_number_that_comes_round_again_is_a_new_sample(repeats):
    scan(repeats, "a_1", at=time.time() - 86400)
    assert scan(repeats, "a_2", 1).result.scans == 1
    assert scan(repeats, "a_2", -1).result.scans == 1


def test_without_a_pattern_scans_with_one_id_are_not_replicates(calibrated):
    assert [scan(calibrated, "a", n).result.sample for n in range(2)] == [1, 2]


def test_replicates_count_once_toward_an_episode_and_share_a_reference_value(repeats):
    new = material(9, "n", CHANGES[0])
    for replicate in "12":
        repeats.log(replace(new, ids=tuple(f"{name}_{replicate}" for name in new.ids)))
    repeats.learn()
    assert repeats.rows("episode", "list") == []
    repeats.answer(new, only=["n003"])
    assert repeats.rows("lab", "list")[0]["state"] == "accepted"


def test_only_a_usable_number_is_called_in_or_out_of_specification(calibrated):
    value = material(1).values["protein"][0]
    calibrated.configure(f"[products.default.properties.Protein]\nlow = {value - 0.9}\nhigh = {value + 0.9}")
    results = [scan(calibrated, "a"), scan(calibrated, "b", -1.2), scan(calibrated, "c", change=CHANGES[0])]
    assert [one.predictions[0].specification for one in results] == ["in", "out", None]
    assert results[1].result.status == "ok"
    assert "OUT OF SPEC" in calibrated("history")


def test_units_and_decimals_are_the_products_own(calibrated):
    calibrated.configure('[products.default.properties.protein]\nunit = "% dm"\ndecimals = 1')
    value = scan(calibrated, "a").predictions[0].value
    assert f"{value:.1f} ± 0.1 % dm" in calibrated("history")


def test_a_repack_may_scan_every_replicate_again(repeats):
    first, _ = scan(repeats, "a_1"), scan(repeats, "a_2", 0.5)
    scan(repeats, "a_2", 0.01)
    last = scan(repeats, "a_1", 0.02)
    assert (last.result.sample, last.result.scans, last.predictions[0].usable) == (first.result.id, 2, True)
