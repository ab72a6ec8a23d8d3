import time
from dataclasses import replace

import pytest

from storage import clock
from tests.plant import CHANGES, material

DAY = 86400


@pytest.fixture
def lab(calibrated):
    """Five scanned samples, and a way to import a table about them."""
    calibrated.data = material(5)
    calibrated.truth = dict(zip(calibrated.data.ids, calibrated.data.values["protein"].round(2), strict=True))
    calibrated.log(calibrated.data)
    return calibrated


def send(plant, text):
    return plant.attempt("lab", "import", plant.write("lab.csv", text))


def standing(plant):
    rows = plant.rows("lab", "list")
    return [
        (r["sample_id"], r["value"], r["state"]) for r in rows if r["state"] not in ("replaced", "discarded")
    ]


def scan_again(plant, days_ago=0.0, seed=0, change=0.0):
    """Another sample with the id s000. Returns its result's id and true value."""
    data = replace(material(1, seed=seed, change=change), ids=("s000",))
    return plant.log(data, at=time.time() - days_ago * DAY)[0].result.id, round(data.values["protein"][0], 2)


def test_known_rows_are_imported_and_the_others_are_named(lab):
    done = send(
        lab, f"Sample ID;Protein (%)\nS000;{str(lab.truth['s000']).replace('.', ',')}\nx9;pending\ns001;\n"
    )
    assert done.exit_code == 0
    assert "left out: x9" in done.stderr
    assert standing(lab) == [("s000", lab.truth["s000"], "accepted")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sample_id,protein\nx1,9\nx2,9\n", "no scanned sample matches x1 and x2"),
        ("sample_id,protien\ns000,9\n", "no column for protein"),
        ("ticket,protein\ns000,9\n", "no column of sample ids"),
        ("sample_id,protein\ns000,\n", "holds no values"),
        ("sample_id,protein\ns000,10.8\ns001,ten\n", "line 3: protein: 'ten' is not a number"),
    ],
)
def test_a_bad_table_gets_one_sentence_and_changes_nothing(lab, text, message):
    head, done = lab.site.db.head(), send(lab, text)
    assert done.exit_code == 1
    assert "lab.csv" in done.stderr
    assert message in done.stderr
    assert done.stderr.count("\n") == 1
    assert lab.site.db.head() == head


def test_a_different_value_corrects_and_the_old_export_cannot_undo_that(lab):
    right = lab.truth["s000"]
    send(lab, f"sample_id,protein\ns000,{right + 0.1}\n")
    assert "corrections: 1" in send(lab, f"sample_id,protein\ns000,{right}\n").stderr
    head = lab.site.db.head()
    assert "2 known already" in send(lab, f"sample_id,protein\ns000,{right}\ns000,{right + 0.1}\n").stderr
    assert lab.site.db.head() == head
    lab("lab", "enter", "s000", f"Protein={right + 0.1}")
    assert standing(lab) == [("s000", right + 0.1, "accepted")]


def test_a_slipped_decimal_point_is_held_until_it_is_corrected(lab):
    assert "s000 is held: protein is 108" in send(lab, "sample_id,protein\ns000,108\n").stderr
    assert lab.alarms() == ["held values"]
    lab("lab", "enter", "s000", "protein=10,8")
    assert (standing(lab), lab.alarms()) == ([("s000", 10.8, "accepted")], [])


def test_a_person_can_vouch_for_a_held_value(lab):
    lab("lab", "enter", "s000", "protein=25")
    lab("lab", "confirm", "s000", "--why", "measured twice")
    assert standing(lab) == [("s000", 25, "confirmed")]
    assert "needs no confirming" in lab.error("lab", "confirm", "s000")


def test_a_bound_is_held_and_can_never_become_a_number(lab):
    send(lab, f"sample_id,protein\ns000,<0.1\ns001,{lab.truth['s001']}\n")
    assert standing(lab) == [("s000", None, "held"), ("s001", lab.truth["s001"], "accepted")]
    assert "not a number" in lab.error("lab", "confirm", "s000")
    lab("lab", "discard", "s000")
    assert lab.alarms() == []


def test_two_values_for_one_sample_in_one_table_are_both_held(lab):
    send(lab, "sample_id,protein\ns000,10.8\ns000,10.9\n")
    assert standing(lab) == [("s000", 10.8, "held"), ("s000", 10.9, "held")]
    assert "one of two values" in lab.error("lab", "confirm", "s000")
    lab("lab", "enter", "s000", "protein=10.9")
    assert standing(lab) == [("s000", 10.9, "accepted")]


def test_a_reused_id_is_held_with_the_choices_until_a_person_picks_one(lab):
    number, value = scan_again(lab, days_ago=1)
    message = send(lab, f"sample_id,protein\ns000,{value}\n").stderr
    assert "result 1 (" in message
    assert f"result {number} (" in message
    assert "--result" in lab.error("lab", "confirm", "s000")
    assert "not a scan of s000" in lab.error("lab", "confirm", "s000", "--result", 2)
    lab("lab", "confirm", "s000", "--result", number)
    assert lab.rows("lab", "list")[0]["result"] == number


def test_the_keeping_time_singles_out_a_reused_id(lab):
    scan_again(lab, days_ago=30)
    lab("lab", "enter", "s000", f"protein={lab.truth['s000']}")
    assert lab.rows("lab", "list")[0]["result"] == 1


def test_an_open_request_singles_out_a_reused_id(lab):
    number, value = scan_again(lab, change=CHANGES[0])
    lab.learn()
    lab("lab", "enter", "s000", f"protein={value}")
    assert lab.rows("lab", "list")[0]["result"] == number
    assert lab.rows("queue") == []


def test_a_date_singles_out_a_reused_id_even_after_the_value_was_held(lab):
    number, value = scan_again(lab, days_ago=3)
    send(lab, f"sample_id,protein\ns000,{value}\n")
    send(lab, f"sample_id,date,protein\ns000,{clock.local(clock.now(days=-3))[:10]},{value}\n")
    assert [(r["result"], r["state"]) for r in lab.rows("lab", "list")] == [
        (None, "replaced"),
        (number, "accepted"),
    ]


def test_an_old_row_of_a_growing_export_does_not_answer_a_new_sample_with_its_id(lab):
    old = f"sample_id,protein\ns000,{lab.truth['s000']}\n"
    send(lab, old)
    scan_again(lab, change=CHANGES[0])
    lab.learn()
    send(lab, old)
    assert [row["sample_id"] for row in lab.rows("queue")] == ["s000"]


def test_a_row_from_long_before_the_scan_is_of_another_sample(lab):
    assert "no scanned sample" in send(lab, "sample_id,date,protein\ns000,2001-02-03,9\n").stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [(["oil=4"], "give one for protein"), (["9.1"], "give one for protein"), (["protein="], "No value")],
)
def test_a_typed_value_must_name_its_property(lab, words, message):
    assert message in lab.error("lab", "enter", "s000", *words)


def test_a_spreadsheet_may_drop_the_zeros_before_a_requested_number(calibrated):
    data = replace(material(1, change=CHANGES[0]), ids=("0042",))
    calibrated.log(data)
    calibrated.learn()
    send(calibrated, f"sample_id,protein\n42,{data.values['protein'][0]:.2f}\n")
    assert [(name, state) for name, _, state in standing(calibrated)] == [("0042", "accepted")]


def test_a_late_answer_is_not_given_to_a_newer_sample_with_its_id(calibrated, set_clock):
    set_clock(-8)
    _, value = scan_again(calibrated, days_ago=8, change=CHANGES[0])
    calibrated.learn()
    calibrated("queue", "sent", "s000")
    set_clock(0)
    scan_again(calibrated, seed=1)
    assert "that id was used for" in send(calibrated, f"sample_id,protein\ns000,{value}\n").stderr


def test_a_row_from_long_after_the_scan_is_held(calibrated):
    _, value = scan_again(calibrated, days_ago=20)
    today = clock.local(clock.now())[:10]
    assert "long after the scan" in send(calibrated, f"sample_id,date,protein\ns000,{today},{value}\n").stderr


@pytest.mark.parametrize(
    ("scanned", "written"),
    [("Müller4", "Mu\u0308ller4"), ("Mu\u0308ller4", "Müller4"), ("lot 2", "lot\xa02"), ("lot2", "LOT2")],
)
def test_an_id_that_reads_the_same_finds_its_sample(calibrated, scanned, written):
    data = replace(material(1), ids=(scanned,))
    calibrated.log(data)
    calibrated("lab", "enter", written, f"protein={data.values['protein'][0]:.2f}")
    assert [(row["sample_id"], row["state"]) for row in calibrated.rows("lab", "list")] == [
        (scanned, "accepted")
    ]
