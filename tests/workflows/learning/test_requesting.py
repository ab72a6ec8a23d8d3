import time

from tests.plant import CHANGES, material
from tests.waiting import until


def requested(plant, purpose=None):
    return [row["sample_id"] for row in plant.rows("queue") if purpose in (None, row["purpose"])]


def test_an_episode_asks_for_what_its_update_needs_and_two_more(changed):
    assert len(requested(changed, "update")) == 5
    assert changed.rows("queue")[0]["progress"] == "0 of 3 reference values"
    changed.answer(changed.new, count=2)
    changed.learn()
    assert len(requested(changed, "update")) == 3
    assert changed.rows("queue")[0]["progress"] == "2 of 3 reference values"


def test_the_budget_holds_however_many_episodes_there_are(calibrated):
    for n in range(3):
        calibrated.log(material(15, f"c{n}-", CHANGES[n]))
    calibrated.log(material(100))
    calibrated.learn()
    assert len(requested(calibrated, "update")) == len(requested(calibrated)) == 10


def test_a_cancelled_request_gives_way_to_the_next_best_and_never_returns(changed):
    first, *others = requested(changed)
    changed("queue", "cancel", first)
    changed.learn()
    assert requested(changed)[:4] == others
    assert len(requested(changed)) == 5
    changed.log(material(30, "m", CHANGES[0]))
    changed.learn()
    assert first not in requested(changed)


def test_only_requests_that_are_not_sent_are_ranked_again(changed):
    before = requested(changed)
    changed("queue", "sent", *before[:2])
    changed.log(material(300, "m", CHANGES[0]))
    changed.learn()
    after = requested(changed)
    assert len(after) == 5
    assert set(before[:2]) <= set(after)
    assert not set(before[2:]) <= set(after)


def test_an_expired_request_leaves_the_queue_at_once_and_is_then_replaced(calibrated):
    calibrated.log(material(12, "old", CHANGES[0]), at=time.time() - 7 * 86400 + 3)
    calibrated.learn()
    assert len(requested(calibrated)) == 5
    until(lambda: not requested(calibrated), seconds=10, pause=0.2)
    assert requested(calibrated) == []
    calibrated.log(material(2, "new", CHANGES[0]))
    calibrated.learn()
    assert sorted(requested(calibrated)) == ["new000", "new001"]


def test_every_25th_unflagged_sample_is_checked_whatever_the_batches(calibrated):
    unflagged, checked = [], []
    for day in range(8):
        data = material(20, f"d{day}-")
        unflagged += [
            r.result.sample_id for r in calibrated.log(data) if r.result.status in ("ok", "warning")
        ]
        calibrated.learn()
        checked += requested(calibrated, "check")
        if requested(calibrated):
            calibrated.answer(data)
    assert checked == unflagged[24::25]


def test_checks_and_strays_share_two_places_after_the_episode(calibrated):
    calibrated.log(material(200) + material(1, "stray", CHANGES[1]) + material(12, "n", CHANGES[0]))
    calibrated.learn()
    assert [row["episode"] for row in calibrated.rows("queue")] == [1] * 5 + [None] * 2


def test_a_stray_flag_is_requested_and_a_bad_scan_is_not(calibrated):
    empty_cups = material(12, "cup")
    empty_cups.spectra[:] = 0.002 + 1e-6 * empty_cups.spectra
    calibrated.log(material(1, "stray", CHANGES[1]) + empty_cups)
    calibrated.learn()
    assert requested(calibrated) == ["stray000"]
    assert calibrated.rows("episode", "list") == []


def test_the_work_list_can_be_filled_in_and_imported_even_with_odd_and_reused_ids(calibrated):
    new = material(12, "=n", CHANGES[0])
    calibrated.log(material(12, "=n", seed=1), at=time.time() - 7200)
    calibrated.log(new)
    calibrated.learn()
    header, *lines = calibrated("queue", "--csv").splitlines()
    assert header.endswith(",protein")
    assert all(line.startswith("'=n") for line in lines)
    truth = dict(zip(new.ids, new.values["protein"], strict=True))
    filled = [f"{line}{truth[line.split(',')[0][1:]]:.2f}" for line in lines[:3]]
    calibrated("lab", "import", calibrated.write("work.csv", "\n".join([header, *filled, *lines[3:]])))
    assert [(row["state"], row["result"] > 12) for row in calibrated.rows("lab", "list")] == [
        ("accepted", True)
    ] * 3
