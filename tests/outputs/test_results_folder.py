import csv
import json
import shutil

import pytest

from monitor.outputs import Outputs, results_folder
from storage import positions
from storage.records import Withdrawal
from tests.audited import restore
from tests.plant import CHANGES, material
from tests.waiting import until

SETTINGS = """
[results]
folder = "outgoing"
[products.default.properties.protein]
unit = "%"
low = 0
"""


@pytest.fixture
def lims(calibrated):
    calibrated.configure(SETTINGS)
    collect(calibrated)
    return calibrated


def collect(plant):
    """Deliver, then take the files away in order of name, as a LIMS does."""
    with Outputs(plant.config) as outputs:
        outputs.drain()
    rows = []
    for path in sorted(plant.root.glob("outgoing/*")):
        text = path.read_text(encoding="utf-8")
        rows += json.loads(text) if path.suffix == ".json" else csv.DictReader(text.splitlines())
        path.unlink()
    return rows


def test_each_result_arrives_once_with_its_verdicts_beside_the_exact_number(lims):
    (one,) = lims.log(material(1, "=é"))
    lims.log(material(1, "flagged", CHANGES[0]))
    first, second = collect(lims)
    assert (first["sample_id"], float(first["value"])) == ("'=é000", one.predictions[0].value)
    verdicts = [(r["usable"], r["provisional"], r["specification"], r["unit"]) for r in (first, second)]
    assert verdicts == [("true", "false", "in", "%"), ("false", "false", "", "%")]
    assert collect(lims) == []


def test_a_json_file_is_one_array_of_results(lims):
    lims.configure('[results]\nfolder = "outgoing"\nformat = "json"')
    logged = lims.log(material(3))
    values = [row["predictions"]["protein"]["value"] for row in collect(lims)]
    assert values == [one.predictions[0].value for one in logged]


def test_a_new_folder_gets_what_is_logged_from_then_on_and_not_the_past(calibrated):
    calibrated.log(material(2, "old"))
    calibrated.configure(SETTINGS)
    with Outputs(calibrated.config):
        pass
    calibrated.log(material(1, "new"))
    assert [row["sample_id"] for row in collect(calibrated)] == ["new000"]


def test_results_arrive_while_it_is_held_even_without_a_wake_up(lims):
    with Outputs(lims.config):
        lims.log(material(1))
        assert until(lambda: list(lims.root.glob("outgoing/*.csv")))


def test_an_amended_result_comes_again_under_its_uid_as_not_usable(lims):
    lims.log(material(1))
    (sent,) = collect(lims)
    lims("amend", "s000", "--sample-id", "t000")
    old, new = collect(lims)
    assert old == sent | {"usable": "false", "amended": "true", "specification": ""}
    assert (new["sample_id"], new["usable"]) == ("t000", "true") and new["uid"] != sent["uid"]


def test_a_withdrawal_takes_back_what_was_sent_and_spoils_what_was_not_yet(lims):
    lims.log(material(2, "sent"))
    sent = collect(lims)
    lims.log(material(1, "waiting"))
    lims.site.record("withdrawn", "Withdrawn.", [Withdrawal(1, 7)])
    lims.site.record("withdrawn", "Withdrawn.", [Withdrawal(1, 0)])
    again = collect(lims)
    assert [row["uid"] for row in again[:2]] == [row["uid"] for row in sent]
    assert [(row["usable"], row["withdrawn"]) for row in again] == [("false", "true")] * 3


def test_a_backlog_comes_in_files_of_bounded_size_and_a_redelivery_has_the_same_uids(lims, monkeypatch):
    monkeypatch.setattr(results_folder, "FILE", 4)
    start = lims.site.db.head()[0]
    for n in range(5):
        lims.log(material(2, f"{n}-"))
    with Outputs(lims.config) as outputs:
        outputs.drain()
    assert len(list(lims.root.glob("outgoing/*"))) == 3
    first = collect(lims)
    positions.advance(lims.site.db, "results folder", start)  # as if it was killed before it stored that
    assert collect(lims) == first and len({row["uid"] for row in first}) == 10


def test_after_a_restore_no_uid_and_no_file_name_is_given_to_another_result(lims):
    lims("backup", copy := lims.root / "copy.db")
    for prefix in "ab":
        restore(lims, copy)
        lims.log(material(1, prefix))
        with Outputs(lims.config) as outputs:
            outputs.drain()
    one, other = collect(lims)
    assert one["id"] == other["id"] and one["uid"] != other["uid"]


def test_a_share_that_is_away_is_not_made_afresh_and_gets_everything_later(calibrated, tmp_path_factory):
    share = tmp_path_factory.mktemp("mount") / "lims"
    calibrated.configure(f"[results]\nfolder = '{share}'")
    with Outputs(calibrated.config) as outputs:
        calibrated.log(material(2))
        outputs.drain()
    assert not share.exists() and "is not a folder" in calibrated.site.state().alarms[0].text
    share.mkdir()
    collect(calibrated)
    shutil.copytree(share, calibrated.root / "outgoing")
    assert len(collect(calibrated)) == 2 and calibrated.site.state().alarms == []
