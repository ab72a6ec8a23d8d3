import numpy as np
import pytest

from monitor.chemometrics import updating
from monitor.workflows.site import Site
from tests.plant import CHANGES, PROTEIN, material, table_text


def test_three_values_repair_the_model_and_leave_old_material_alone(changed):
    old, fresh = material(200, "old"), material(200, "fresh", CHANGES[0])
    before = changed.scores(old), changed.scores(fresh)
    changed.answer(changed.new, count=2)
    changed.learn()
    assert changed.version() == 1
    changed.answer(changed.new, count=1)
    changed.learn()
    after = changed.scores(old), changed.scores(fresh)
    assert changed.version() == 2
    assert np.array_equal(after[0].value, before[0].value)
    assert not before[1].usable.any()
    assert after[1].usable.mean() > 0.9
    assert changed.rmsep(fresh) < 0.12 < np.std(before[1].value[:, 0] - fresh.values["protein"], mean=0)
    assert not changed.scores(material(50, "foreign", CHANGES[0] + CHANGES[1])).usable.any()


def test_results_are_provisional_until_five_unseen_values_confirm_the_domain(updated):
    assert updated.log(material(1, "a", CHANGES[0]))[0].result.provisional
    assert not updated.log(material(1, "b"))[0].result.provisional
    updated.answer(updated.new, count=4)
    updated.learn()
    assert updated.version() == 2
    assert [row["purpose"] for row in updated.rows("queue")] == ["confirmation"]
    updated.answer(updated.new + material(1, "a", CHANGES[0]))
    updated.learn()
    (about,) = updated.rows("model", "show")
    assert (about["version"], about["provisional"], len(about["domains"][1]["references"])) == (3, False, 8)
    assert updated.rows("queue") == []


def test_the_alarm_stays_open_after_the_update_until_the_cause_is_named(updated):
    assert updated.alarms() == ["episode:1"]
    updated("episode", "name", 1, "new supplier")
    assert updated.alarms() == []
    assert updated.rows("episode", "list")[0]["cause"] == "new supplier"


def test_a_restart_at_every_stage_changes_nothing(calibrated):
    def restart_and_learn():
        calibrated.site.db.close()
        calibrated.site = Site(calibrated.config)
        calibrated.learn()
        head = calibrated.site.db.head()
        calibrated.learn()
        assert calibrated.site.db.head() == head

    new = material(30, "n", CHANGES[0])
    for part in slice(0, 5), slice(5, 12), slice(12, 30):
        calibrated.log(new[part])
        restart_and_learn()
    versions = []
    for _ in range(8):
        calibrated.answer(new, count=1)
        restart_and_learn()
        versions.append(calibrated.version())
    assert versions == [1, 1, 2, 2, 2, 2, 2, 3]
    calibrated("verify")


def test_five_changes_in_a_row_and_a_return_to_each(calibrated):
    for n, change in enumerate(CHANGES):
        new = material(30, f"c{n}-", change)
        calibrated.log(new)
        calibrated.learn()
        for count in 3, 5:
            calibrated.answer(new, count=count)
            calibrated.learn()
    assert [row["state"] for row in calibrated.rows("episode", "list")] == ["confirmed"] * 5
    for n, change in enumerate([0.0, *CHANGES]):
        back = material(60, f"back{n}-", change)
        assert np.mean([one.predictions[0].usable for one in calibrated.log(back)]) > 0.85
        assert calibrated.rmsep(back) < 0.12
    calibrated.learn()
    assert len(calibrated.rows("episode", "list")) == 5


def test_values_that_nobody_requested_are_used(changed):
    requested = {row["sample_id"] for row in changed.rows("queue")}
    changed.answer(changed.new, only=[name for name in changed.new.ids if name not in requested][:3])
    changed.learn()
    assert changed.version() == 2


def test_a_believable_typo_is_caught_by_the_gate_held_and_made_up_for(changed):
    first, *others = [row["sample_id"] for row in changed.rows("queue")][:3]
    truth = changed.new.values["protein"][changed.new.ids.index(first)]
    changed.answer(changed.new, only=others)
    changed("lab", "enter", first, f"protein={truth + (2.5 if truth < 10 else -2.5)}")
    changed.learn()
    assert changed.version() == 1
    assert [row["sample_id"] for row in changed.rows("lab", "list", "--held")] == [first]
    assert changed.rows("model", "list")[1]["state"] == "held"
    assert len(changed.rows("queue")) == 3
    changed("lab", "enter", first, f"protein={truth}")
    changed.learn()
    assert changed.version() == 3
    assert changed.alarms() == ["episode:1"]


def test_a_correction_reaches_the_model_that_learnt_from_the_wrong_value(updated):
    (used,) = updated.log(material(1, "used", CHANGES[0]))
    wrong = updated.rows("lab", "list")[0]
    updated("lab", "enter", wrong["sample_id"], f"protein={wrong['value'] + 0.06}")
    updated.learn()
    (about,) = updated.rows("model", "show")
    assert wrong["value"] + 0.06 in [value["value"] for value in about["domains"][1]["references"]]
    assert [row["state"] for row in updated.rows("model", "list")] == [
        "earlier",
        "withdrawn",
        "earlier",
        "active",
    ]
    assert [row["id"] for row in updated.rows("history") if row["withdrawn"]] == [used.result.id]


def test_correcting_a_later_value_goes_back_only_to_the_state_before_it(updated):
    updated.answer(updated.new, count=5)
    updated.learn()
    updated("lab", "discard", updated.rows("lab", "list")[-1]["sample_id"])
    updated.learn()
    (about,) = updated.rows("model", "show")
    assert (len(about["domains"][1]["references"]), about["provisional"]) == (7, False)
    assert [row["version"] for row in updated.rows("model", "list") if row["state"] == "withdrawn"] == [3]


def test_a_refuted_update_is_withdrawn_and_names_its_results(updated):
    updated.log(material(2, "used", CHANGES[0]))
    updated.new.values["protein"] += 0.8
    updated.answer(updated.new, count=5)
    updated.learn()
    assert not updated.scores(material(20, "x", CHANGES[0])).usable.any()
    assert [row["state"] for row in updated.rows("model", "list")] == ["earlier", "withdrawn", "active"]
    (notice,) = [a for a in updated.site.state().alarms if a.key.startswith("notice:withdrawal")]
    assert "refutes" in notice.text
    assert "used000 and used001" in notice.text
    assert updated.rows("queue")[0]["progress"] == "8 of 11 reference values"


def test_one_wrong_later_value_is_held_and_does_not_refute(updated):
    first = updated.rows("queue")[0]["sample_id"]
    updated.new.values["protein"][updated.new.ids.index(first)] += 1.0
    updated.answer(updated.new, count=5)
    updated.learn()
    assert updated.version() == 2
    assert [row["sample_id"] for row in updated.rows("lab", "list", "--held")] == [first]


def test_dismissing_an_episode_withdraws_what_was_learnt_at_once(updated):
    updated.log(material(1, "used", CHANGES[0]))
    assert "used000" in updated.attempt("episode", "dismiss", 1).stderr
    assert not updated.scores(updated.new).usable.any()
    updated.learn()
    assert (updated.version(), updated.rows("queue")) == (3, [])


def test_with_approve_a_person_activates_every_candidate(changed):
    changed.configure('[update]\nactivate = "approve"')
    changed.answer(changed.new, count=3)
    changed.learn()
    assert changed.version() == 1
    assert "candidate:default" in changed.alarms()
    assert len(changed.rows("queue")) == 2
    changed("model", "activate", 2, "--who", "night shift")
    assert changed.rows("model", "show")[0]["decisions"][0]["who"] == "night shift"
    assert "candidate:default" not in changed.alarms()


def test_a_candidate_whose_parent_has_gone_is_refused_and_built_again(calibrated):
    calibrated.configure('[update]\nactivate = "approve"')
    both = material(15, "a", CHANGES[0]) + material(15, "b", CHANGES[1])
    calibrated.log(both)
    calibrated.learn()
    calibrated.answer(both)
    calibrated.learn()
    calibrated("model", "activate", 2)
    assert "no longer active" in calibrated.error("model", "activate", 3)
    calibrated.learn()
    calibrated("model", "activate", 4)
    assert len(calibrated.rows("model", "show")[0]["domains"]) == 3


def test_after_a_rollback_the_update_does_not_come_back_by_itself(updated):
    updated("model", "rollback")
    updated.learn()
    assert len(updated.rows("model", "list")) == 2
    updated.answer(updated.new, count=2)
    updated.learn()
    assert [row["state"] for row in updated.rows("model", "list")] == ["active", "earlier", "candidate"]


def test_an_error_above_max_error_holds_the_candidate_and_asks_for_more(changed):
    changed.configure("[products.default.properties.protein]\nmax_error = 0.001")
    changed.answer(changed.new)
    changed.learn()
    assert changed.version() == 1
    assert "Gate FAILED    Acceptable" in changed("model", "show", 2)
    assert len(changed.rows("queue")) == 2
    assert "--force" in changed.error("model", "activate", 2)


def test_a_property_without_reference_values_is_not_usable_on_the_new_material(plant):
    plant.calibrate("protein", "oil")
    new, fresh = material(30, "n", CHANGES[0]), material(40, "fresh", CHANGES[0])
    plant.log(new)
    plant.learn()
    answered = plant.answer(new, "protein", count=3)
    plant.learn()
    assert plant.scores(fresh).usable.any(axis=0).tolist() == [True, False]
    assert plant.rows("model", "show")[0]["properties"]["oil"]["expected_error"] is None
    assert plant.scores(material(40, "old")).usable.all(axis=1).mean() > 0.9
    plant.answer(new, "oil", only=answered)
    plant.learn()
    assert plant.scores(fresh).usable.all(axis=1).mean() > 0.9
    assert plant.rows("model", "show")[0]["provisional"]


def test_a_failed_build_changes_no_model_and_leaves_the_queue_served(changed, monkeypatch):
    def fail(*_):
        raise MemoryError

    changed.answer(changed.new, count=3)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(updating, "build", fail)
        changed.learn()
    assert len(changed.rows("model", "list")) == 1
    assert len(changed.rows("queue")) == 2
    changed.learn()
    assert changed.version() == 2


def test_a_value_corrected_during_the_build_is_not_learnt(changed, monkeypatch):
    first, *_ = changed.answer(changed.new, count=3)
    build = updating.build

    def interrupted(*arguments):
        changed("lab", "discard", first)
        return build(*arguments)

    monkeypatch.setattr(updating, "build", interrupted)
    changed.learn()
    assert len(changed.rows("model", "list")) == 1


@pytest.mark.parametrize("selection", ["kennard-stone", "duplex", "mahalanobis"])
def test_the_published_method_runs_through_the_same_loop(calibrated, selection):
    calibrated.configure(
        f'[update]\nmethod = "published"\nselection = "{selection}"\nweight = 2\nfactors = "aic"'
    )
    new, fresh = material(30, "n", CHANGES[0]), material(100, "fresh", CHANGES[0])
    before = calibrated.rmsep(fresh)
    calibrated.log(new)
    calibrated.learn()
    calibrated.answer(new, count=3)
    calibrated.learn()
    assert "weight 2" in calibrated.rows("model", "show")[0]["summary"]
    assert calibrated.rmsep(fresh) < before / 2


def test_a_retired_domain_goes_and_the_others_stay(updated):
    updated("model", "retire", 0)
    assert updated.scores(material(50, "a")).usable.mean() == 0
    assert updated.scores(material(50, "b", CHANGES[0])).usable.mean() > 0.9
    assert "at least one" in updated.error("model", "retire", 1)
    updated.answer(updated.new)
    updated.learn()
    assert [domain["episode"] for domain in updated.rows("model", "show")[0]["domains"]] == [1]


def test_a_bias_that_leaves_q_and_t2_quiet_is_caught_by_the_chart_and_repaired(calibrated):
    def days(first, count, shift):
        for day in range(first, first + count):
            data = material(26, f"d{day}-", shift)
            calibrated.log(data)
            calibrated.learn()
            if calibrated.rows("queue"):
                calibrated.answer(data)
                calibrated.learn()

    days(0, 6, 0.0)
    assert (calibrated.version(), calibrated.alarms()) == (1, [])
    shift = 0.02 * 0.25 * PROTEIN  # looks just like 0.25 more protein
    fresh = material(200, "fresh", shift)
    assert calibrated.scores(fresh).usable.mean() > 0.9
    assert calibrated.rmsep(fresh) > 0.24
    days(6, 8, shift)
    assert "notice:chart:default:protein" in calibrated.alarms()
    assert calibrated.rows("episode", "list") == []
    assert calibrated.rmsep(fresh) < 0.12


def test_a_retired_equation_does_not_come_back_as_usable_when_the_last_domain_is_withdrawn(updated):
    updated("model", "retire", 0)
    updated("episode", "dismiss", 1)
    assert not updated.scores(material(20, "old") + updated.new).usable.any()


def test_the_call_for_a_decision_follows_the_newest_candidate_and_ends_with_its_episode(changed):
    def call():
        return [alarm.text for alarm in changed.site.state().alarms if alarm.key == "candidate:default"]

    changed.configure("[products.default.properties.protein]\nmax_error = 0.001")
    changed.answer(changed.new, count=3)
    changed.learn()
    assert "failed a gate" in call()[0]
    changed.configure('[update]\nactivate = "approve"')
    changed.answer(changed.new, count=1)
    changed.learn()
    assert "waiting for approval" in call()[0]
    changed("episode", "dismiss", 1)
    assert call() == []
    assert [row["state"] for row in changed.rows("model", "list")] == ["active", "outdated", "withdrawn"]


def test_the_chart_does_not_count_results_of_a_version_that_was_left(calibrated):
    data = material(30, "v")
    data.values["protein"] += 0.3
    calibrated("validate", calibrated.write("v.csv", table_text(data, "protein")), "--adjust")
    calibrated("model", "activate", 2)
    calibrated.log(later := material(12, "a"))
    calibrated("model", "rollback")
    calibrated.answer(later, only=later.ids)
    calibrated.learn()
    assert (calibrated.version(), calibrated.alarms()) == (1, [])
