import time

import pytest

from tests.plant import CHANGES, material


@pytest.fixture
def two(plant):
    """An episode is open, for a model of protein and oil."""
    plant.calibrate("protein", "oil")
    plant.new = material(30, "n", CHANGES[0])
    plant.log(plant.new, at=time.time() - 86400)
    plant.learn()
    return plant


def answer(plant, *properties, **which):
    answered = plant.answer(plant.new, *properties, **which)
    plant.learn()
    return answered


def state(plant):
    return plant.rows("episode", "list")[0]["state"]


def test_a_domain_waits_for_the_slower_property_while_the_lab_keeps_the_samples(two):
    answer(two, "protein", "oil", count=3)
    later = answer(two, "protein", count=5)
    assert (state(two), two.rows("queue")) == ("provisional: 0 of 5 later reference values of oil", [])
    two.configure("[lab]\nkeep_days = 0.5")
    two.log(material(8, "m", CHANGES[0]))
    two.learn()
    assert [row["purpose"] for row in two.rows("queue")] == ["confirmation"] * 5
    answer(two, "oil", only=later)
    assert state(two) == "confirmed"


def test_a_property_that_is_learnt_late_does_not_restart_the_trial_of_another(two):
    first = answer(two, "protein", count=3)
    later = answer(two, "protein", count=2)
    answer(two, "oil", only=first)
    assert two.version() == 3
    answer(two, "oil", only=later)
    assert state(two) == "provisional: 2 of 5 later reference values"


def test_one_property_alone_refutes_a_domain(two):
    answer(two, "protein", "oil", count=3)
    two.new.values["oil"] += 0.5
    answer(two, "oil", count=3)
    assert not two.scores(two.new).usable.any()


def test_values_that_refuted_an_update_make_another_once_they_are_corrected(updated):
    updated.new.values["protein"] += 0.8
    wrong = answer(updated, count=3)
    assert state(updated) == "6 of 9 reference values"
    updated.new.values["protein"] -= 0.8
    answer(updated, only=wrong)
    assert updated.scores(updated.new).usable.mean() > 0.9


def test_correcting_a_value_that_came_after_a_refutation_does_not_undo_it(updated):
    updated.new.values["protein"] += 0.8
    answer(updated, count=3)
    after = answer(updated, count=1)
    updated.new.values["protein"] += 0.01
    answer(updated, only=after)
    assert state(updated) == "7 of 9 reference values"


def test_a_confirmation_lapses_with_the_values_that_gave_it(updated):
    later = answer(updated, count=5)
    assert state(updated) == "confirmed"
    for name in later[:3]:
        updated("lab", "discard", name)
    updated.learn()
    assert updated.log(material(1, "a", CHANGES[0]))[0].result.provisional
    assert (state(updated), len(updated.rows("queue"))) == ("provisional: 2 of 5 later reference values", 3)


def test_an_episode_whose_values_are_all_held_asks_for_a_chemist_and_not_for_more(changed):
    changed.new.values["protein"] *= 10
    held = answer(changed)
    assert changed.rows("queue") == []
    assert state(changed) == "0 of 3 reference values; its held values need a chemist"
    changed("lab", "discard", held[0])
    changed.learn()
    assert len(changed.rows("queue")) == 5


def test_a_retired_domain_that_is_brought_back_goes_on_to_be_confirmed(updated):
    updated("model", "retire", 1)
    assert state(updated) == "retired"
    updated("model", "rollback")
    updated.log(material(5, "m", CHANGES[0]))
    updated.learn()
    assert updated.rows("episode", "list")[0]["samples"] == 35
    answer(
        updated, only=[name for name in updated.new.ids if name not in str(updated.rows("lab", "list"))][:5]
    )
    assert state(updated) == "confirmed"


def test_dismissal_reaches_a_refuted_version_that_was_brought_back(updated):
    updated.new.values["protein"] += 0.8
    answer(updated, count=3)
    updated("model", "activate", 2, "--force")
    updated.learn()
    assert updated.version() == 2
    updated("episode", "dismiss", 1)
    assert not updated.scores(updated.new).usable.any()
