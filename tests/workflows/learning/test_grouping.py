import time

import numpy as np

from storage.queries import episodes
from tests.plant import CHANGES, material


def sizes(plant):
    return [row["samples"] for row in plant.rows("episode", "list")]


def test_nine_alike_flags_open_nothing_and_the_tenth_opens_one_episode_with_one_alarm(calibrated):
    new = material(25, "n", CHANGES[0])
    for row in range(len(new)):
        calibrated.log(new[row : row + 1])
        calibrated.learn()
        assert sizes(calibrated) == ([] if row < 9 else [row + 1])
    assert calibrated.alarms() == ["episode:1"]


def test_chance_flags_never_add_up(calibrated):
    results = calibrated.log(material(3000))
    calibrated.learn()
    assert sum(one.result.status in ("new_variance", "extrapolation") for one in results) >= 10
    assert sizes(calibrated) == []
    assert len(calibrated.rows("queue")) <= 2


def test_alike_flags_that_are_far_apart_open_nothing(calibrated):
    for n in range(12):
        calibrated.log(material(20, f"s{n}-") + material(1, f"rare{n}-", CHANGES[0]))
        calibrated.learn()
    assert sizes(calibrated) == []


def test_a_chemist_opens_an_episode_for_rare_material_and_later_samples_join_it(calibrated):
    rare = material(4, "rare", CHANGES[0])
    calibrated.log(rare)
    assert "at least 3" in calibrated.error("episode", "open", *rare.ids[:2])
    assert "nothing" in calibrated.error("episode", "open", "nothing", *rare.ids)
    calibrated("episode", "open", *rare.ids)
    calibrated.log(material(1, "more", CHANGES[0]))
    calibrated.learn()
    assert sizes(calibrated) == [5]
    assert {row["purpose"] for row in calibrated.rows("queue")} == {"update"}


def test_two_unrelated_changes_are_two_episodes(calibrated):
    both = material(15, "a", CHANGES[0]) + material(15, "b", CHANGES[1])
    calibrated.log(both[np.random.default_rng(0).permutation(30)])
    calibrated.learn()
    kept = [{lead.sample_id[0] for lead in episodes.kept(calibrated.site.db, n)} for n in (1, 2)]
    assert sorted(kept, key=sorted) == [{"a"}, {"b"}]
    assert sizes(calibrated) == [15, 15]


def test_spectra_past_the_keeping_time_raise_nothing(calibrated):
    calibrated.log(material(30, "n", CHANGES[0]), at=time.time() - 8 * 86400)
    calibrated.learn()
    assert (sizes(calibrated), calibrated.rows("queue"), calibrated.alarms()) == ([], [], [])


def test_a_long_episode_keeps_about_500_samples_from_its_first_to_its_last(calibrated):
    calibrated.log(material(2500, "n", CHANGES[0]))
    calibrated.learn()
    kept = [lead.sample for lead in episodes.kept(calibrated.site.db, 1)]
    assert sizes(calibrated) == [2500]
    assert (kept[0], kept[-1]) == (1, 2500)
    assert 300 <= len(kept) <= 500


def test_a_dismissed_episode_takes_its_flags_but_asks_for_nothing(calibrated):
    calibrated.log(material(15, "n", CHANGES[0]))
    calibrated.learn()
    calibrated("episode", "dismiss", 1, "dirty window")
    assert calibrated.rows("queue") == []
    calibrated.log(material(15, "m", CHANGES[0]))
    calibrated.learn()
    assert (sizes(calibrated), calibrated.rows("queue"), calibrated.alarms()) == ([30], [], [])


def test_a_dismissed_fault_that_returns_much_later_is_a_new_episode(calibrated):
    calibrated.log(material(15, "n", CHANGES[0]))
    calibrated.learn()
    calibrated("episode", "dismiss", 1)
    calibrated.log(material(1200))
    calibrated.learn()
    calibrated.log(material(15, "m", CHANGES[0]))
    calibrated.learn()
    assert "episode:2" in calibrated.alarms()
