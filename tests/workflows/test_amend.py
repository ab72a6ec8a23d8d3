import time
from dataclasses import replace

import pytest

from tests.plant import CHANGES, PROTEIN, material


def standing(plant):
    return [row for row in plant.rows("history") if not row["amended"]]


def test_a_new_id_keeps_the_number_and_the_old_result_stays_on_record(calibrated):
    (old,) = calibrated.log(material(1))
    calibrated("model", "activate", calibrated.calibrate(data=material(40, "other")).id)
    calibrated("amend", "s000", "--sample-id", "lot17")
    first, second = calibrated.rows("history")
    assert (first["sample_id"], first["amended"], second["sample_id"], second["model"]) == (
        "s000",
        True,
        "lot17",
        1,
    )
    assert second["predictions"]["protein"]["value"] == pytest.approx(old.predictions[0].value, abs=1e-12)
    assert calibrated.log(material(1)) == []
    calibrated("verify", "--recompute")


def test_another_product_is_scored_by_that_products_model(plant):
    plant.calibrate("protein", product="corn")
    plant.log(material(1))
    plant.calibrate("oil", product="wheat")
    plant("amend", "s000", "--product", "wheat")
    (row,) = standing(plant)
    assert (row["product"], list(row["predictions"])) == ("wheat", ["oil"])


def test_the_queue_follows(changed):
    first = changed.rows("queue")[0]["sample_id"]
    changed("amend", first, "--void")
    assert first not in [row["sample_id"] for row in changed.rows("queue")]
    changed.learn()
    assert len(changed.rows("queue")) == 5


def test_a_model_that_learnt_from_a_voided_scan_is_withdrawn(updated):
    updated("amend", updated.rows("lab", "list")[0]["sample_id"], "--void")
    updated.learn()
    assert not updated.scores(material(20, "x", CHANGES[0])).usable.any()


def test_reference_values_follow_their_ids_when_two_scans_were_swapped(calibrated):
    data = material(2)
    calibrated.log(replace(data, ids=data.ids[::-1]))
    calibrated.answer(data, only=data.ids)
    calibrated("amend", "s001", "--sample-id", "s000")
    assert "--result" in calibrated.error("amend", "s000", "--sample-id", "s001")
    calibrated("amend", "s000", "--result", 2, "--sample-id", "s001")
    values = [row for row in calibrated.rows("lab", "list") if row["state"] != "replaced"]
    assert {(row["sample_id"], row["result"], row["state"]) for row in values} == {
        ("s000", 3, "accepted"),
        ("s001", 4, "accepted"),
    }


def test_voiding_a_replicate_takes_it_out_of_the_mean(calibrated):
    calibrated.configure('[files]\npatterns = ["{sample}_{replicate}.csv"]')
    data = replace(material(1)[[0, 0, 0]], ids=("a_1", "a_2", "a_3"))
    data.spectra[1] += 0.02 * PROTEIN
    assert not calibrated.log(data)[-1].predictions[0].usable
    calibrated("amend", "a", "--result", 2, "--void")
    last = standing(calibrated)[-1]
    assert (last["replicate"], last["scans"], last["predictions"]["protein"]["usable"]) == ("3", 2, True)


def test_a_number_from_a_withdrawn_model_is_not_made_good_by_a_new_id(updated):
    updated.log(material(1, "used", CHANGES[0]), at=time.time())
    updated("episode", "dismiss", 1)
    updated("amend", "used000", "--sample-id", "lot17")
    assert not standing(updated)[-1]["predictions"]["protein"]["usable"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["s000"], "--void"),
        (["s000", "--void", "--sample-id", "x"], "--void"),
        (["s000", "--sample-id", " "], "empty"),
        (["s000", "--sample-id", "s000"], "already"),
        (["s000", "--product", "rye"], "no product rye"),
        (["s9", "--void"], "no standing result"),
    ],
)
def test_a_mistaken_amendment_changes_nothing(calibrated, words, message):
    calibrated.log(material(1))
    head = calibrated.site.db.head()
    assert message in calibrated.error("amend", *words)
    assert calibrated.site.db.head() == head


def test_a_value_stays_with_the_other_replicates_and_the_model_learns_their_mean(calibrated):
    calibrated.configure('[files]\npatterns = ["{sample}_{replicate}.csv"]')
    new = material(12, "n", CHANGES[0])
    for k in 1, 2:
        scans = replace(new, ids=tuple(f"{name}_{k}" for name in new.ids), spectra=new.spectra + k * 1e-5)
        calibrated.log(scans)
    calibrated.learn()
    first, *_ = calibrated.answer(new, count=3)
    calibrated.learn()
    calibrated("amend", first, "--result", new.ids.index(first) + 1, "--void")
    calibrated.learn()
    values = [(row["state"], row["result"]) for row in calibrated.rows("lab", "list")]
    assert (values[0][0], values[-1]) == ("replaced", ("accepted", 25))
    assert calibrated.rows("model", "list")[1]["state"] == "withdrawn"
    assert len(calibrated.rows("model", "show")[0]["domains"][1]["references"]) == 3


def test_a_value_that_has_lost_its_scan_does_not_go_to_an_older_namesake(calibrated):
    calibrated.log(material(1, seed=1), at=time.time() - 30 * 86400)
    calibrated.log(data := material(1))
    calibrated.answer(data, only=data.ids)
    calibrated("amend", "s000", "--result", 2, "--sample-id", "lot17")
    assert [(row["state"], row["result"]) for row in calibrated.rows("lab", "list")] == [("held", None)]
    calibrated("lab", "discard", "s000", "--result", 2)
    assert calibrated.alarms() == []
