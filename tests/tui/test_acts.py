import time

import pytest

from monitor.chemometrics.labelled import Labelled
from monitor.workflows import queue, references, versions
from storage.queries import lab
from tests.plant import CHANGES, material
from tests.shift import at_the_screen

NEW = material(14, "new", CHANGES[0])


@pytest.fixture
def changed(calibrated):
    """An episode is open, and its samples are requested."""
    calibrated.configure('[update]\nactivate = "approve"\n[files]\nchecks = ["glass*"]')
    calibrated.log(NEW)
    calibrated.learn()
    return calibrated


@pytest.fixture
def candidate(changed):
    changed.answer(NEW, count=3)
    changed.learn()
    return changed


def requests(plant):
    return {request.sample_id: request.state for request in lab.pending(plant.site.db)}


def values(plant):
    return [(row["value"], row["state"]) for row in plant.rows("lab", "list")]


def last_act(plant):
    return next(
        (e["kind"], e["who"], e["why"]) for e in plant.rows("events")[::-1] if "alarm" not in e["kind"]
    )


async def test_a_request_is_sent_answered_or_cancelled(changed):
    first, second, *_ = requests(changed)
    value = round(NEW.values["protein"][NEW.ids.index(first)], 2)
    async with at_the_screen(changed) as operator:
        await operator.press("3")
        await operator.see("to learn new material", "0 of 3 reference values")
        await operator.act("s", "Sent", "Ann", "by tube")
        assert (requests(changed)[first], last_act(changed)) == ("sent", ("sent", "Ann", "by tube"))
        await operator.miss("s Sent")

        await operator.press("e")
        await operator.see("Record the value")
        await operator.type(f"{value}".replace(".", ","))
        await operator.press("enter")
        await operator.see("1 of 3 reference values", "1 accepted")
        assert (values(changed), last_act(changed)) == ([(value, "accepted")], ("reference", "shift", None))

        await operator.press("down")
        await operator.act("c", "Cancel")
        assert second not in requests(changed)


async def test_no_key_acts_on_a_row_that_took_the_place_of_the_chosen_one(changed):
    first, second, *_ = lab.pending(changed.site.db)
    async with at_the_screen(changed) as operator:
        await operator.press("3")
        await operator.see("c Cancel")
        await operator.press("c")
        queue.mark(changed.site, first.sample, "cancelled")
        await operator.fill()
        await operator.see("no longer open")
        await operator.press("escape")
        await operator.miss(first.sample_id)
        await operator.press("c", "enter")
        await operator.miss("c Cancel")
        assert requests(changed)[second.sample_id] == "open"


async def test_a_doubtful_value_is_held_and_can_be_corrected_confirmed_or_discarded(changed):
    async with at_the_screen(changed) as operator:
        await operator.press("3")
        await operator.act("e", "Enter value", "105")
        await operator.see("1 held", "held: protein is 105")
        await operator.press("tab")
        await operator.see("y Confirm")
        await operator.act("e", "Enter value", "95")
        await operator.see("protein is 95")
        await operator.miss("y Confirm")
        await operator.press("down")
        await operator.act("y", "Confirm")
        assert values(changed) == [(105, "replaced"), (95, "confirmed")]
        await operator.act("d", "Discard")
        assert values(changed)[1] == (95, "discarded")


async def test_a_value_for_a_reused_id_is_confirmed_for_the_result_that_is_named(calibrated):
    data = material(2)
    first, _ = calibrated.log(Labelled(("7", "7"), data.spectra, {}))
    references.enter(calibrated.site, "7", {"protein": f"{data.values['protein'][0]:.2f}"})
    async with at_the_screen(calibrated) as operator:
        await operator.press("3")
        await operator.see("1 held")
        await operator.press("tab")
        await operator.act("y", "Confirm", str(first.result.id))
    assert [(row["state"], row["result"]) for row in calibrated.rows("lab", "list")] == [
        ("confirmed", first.result.id)
    ]


async def test_a_candidate_is_rejected_brought_back_and_rolled_back(candidate):
    async with at_the_screen(candidate) as operator:
        await operator.press("4")
        await operator.see("Version 2: candidate", "Version 1: active", "Gate passed", "see 4 Models")
        await operator.press("a")
        await operator.see("will score from the next spectrum")
        await operator.press("escape")
        await operator.act("r", "Reject")
        assert (candidate.version(), last_act(candidate)[0]) == (1, "rejection")
        await operator.act("a", "Bring back")
        await operator.see("Model v2 provisional")
        await operator.act("b", "Roll back", "Bo", "too soon")
        assert (candidate.version(), last_act(candidate)) == (1, ("activation", "Bo", "too soon"))


async def test_an_approved_update_is_provisional_and_dismissing_its_episode_withdraws_its_results(candidate):
    async with at_the_screen(candidate) as operator:
        await operator.press("4")
        await operator.act("a", "Approve")
        await operator.act("n", "Name cause", "a new lamp")
        await operator.see("a new lamp")
        candidate.log(material(1, "after", CHANGES[0]))
        operator.app.clear_notifications()
        await operator.press("1")
        await operator.see("✓ provisional", "Provisional: the lab has yet")
        await operator.press("4")
        await operator.act("d", "Dismiss", "a fouled window")
        await operator.see("✗ withdrawn")
        await operator.press("a")
        await operator.fill()
        await operator.see("It is in doubt", "Type yes")
        operator.app.clear_notifications()
        await operator.press("escape", "1")
        await operator.see("its model was withdrawn", "✗ withdrawn")
    assert [(e["state"], e["cause"]) for e in candidate.rows("episode", "list")] == [
        ("dismissed", "a fouled window")
    ]
    assert candidate.version() == 3


async def test_a_rollback_is_refused_if_the_model_changed_after_it_was_offered(candidate):
    versions.activate(candidate.site, 2)
    async with at_the_screen(candidate) as operator:
        await operator.press("4")
        await operator.see("b Roll back")
        await operator.press("b")
        await operator.see("Version 1 takes the place of version 2")
        newer = versions.activate(candidate.site, candidate.calibrate().id)
        await operator.fill()
        await operator.see("changed meanwhile")
    assert candidate.version() == newer.id


async def test_alarms_are_acknowledged_a_check_is_overridden_and_a_note_is_added(changed):
    glass = material(1, "g").spectra
    changed.log(Labelled(("glass1", "glass2"), glass + [[0], [3]] * CHANGES[0], {}))
    async with at_the_screen(changed) as operator:
        await operator.press("2")
        await operator.see("× failed", "× flagged", "2 alarms")
        await operator.press("6")
        await operator.act("o", "Override")
        assert changed.alarms() == ["episode:1"]
        await operator.see("▲ 1 alarm")
        await operator.press("down")
        await operator.act("a", "Acknowledge", "Ann")
        assert last_act(changed) == ("acknowledged", "Ann", None)
        await operator.miss("▲ Episode 1")
        await operator.act("n", "Note", "lamp changed")
        assert changed.rows("events", "--kind", "note")[0]["text"] == "lamp changed"


async def test_a_result_gets_a_value_and_is_voided_from_its_detail(calibrated):
    data = material(1)
    calibrated.log(data)
    value = f"{data.values['protein'][0]:.4f}"
    async with at_the_screen(calibrated) as operator:
        await operator.see("Detail")
        await operator.press("enter")
        await operator.act("e", "Enter value", value)
        await operator.until(lambda: value in operator.line("±"))
        await operator.act("v", "Void")
        await operator.see("Do not use it; it was amended")
        await operator.miss("v Void")
    assert calibrated.rows("history")[0]["amended"]


async def test_history_and_events_are_searched(changed):
    changed.log(material(3, "Old_"), time.time() - 3 * 86400)
    changed.log_file("broken.csv", "1,2\n3,x\n", time.time() - 60)

    async def search(*typed):
        await operator.press("/")
        for box, text in zip(operator.app.view.query("Input"), typed, strict=False):
            box.value = text
        await operator.press("enter")

    async with at_the_screen(changed) as operator:
        await operator.press("5")
        await operator.see("17 in all")
        for typed, words in [
            (["d_00"], "3 in all"),
            (["w_0"], "No result matches"),
            (["", "flag"], "14 in all"),
            (["", "", "", "yesterday"], "3 in all"),
            (["", "odd"], "odd is not a status"),
            (["", "", "soon"], "From: "),
        ]:
            await search(*typed)
            await operator.see(words)
        await operator.press("escape")
        await operator.see("17 in all")
        await operator.press("6", "u")
        await operator.see("Files that gave no result", "broken.csv", "1 in all")
        await operator.press("u")
        await search("CALIBRATED")
        await operator.see("Calibrated for protein", "1 in all")
        await operator.press("enter")
        await operator.see(": calibration", "When")


async def test_a_user_who_may_only_read_is_offered_no_act(candidate):
    head = candidate.site.db.head()
    async with at_the_screen(candidate, writable=False) as operator:
        views = [("3", "most wanted", "esc"), ("4", "Version 2: candidate", "arnd"), ("6", "▲ new", "an")]
        for key, words, keys in views:
            await operator.press(key)
            await operator.see(words, "read-only")
            await operator.press(*keys)
            assert len(operator.app.screen_stack) == 1
        await operator.press("1", "enter")
        await operator.see("Share of Q")
        await operator.press(*"mve")
        assert len(operator.app.screen_stack) == 2
    assert candidate.site.db.head() == head
