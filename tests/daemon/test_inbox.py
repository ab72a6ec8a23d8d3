import pytest

from monitor.daemon import inbox
from monitor.workflows import alarms
from storage.records import Event, Reference
from tests.daemon.harness import NEVER, logged, once, running, steps
from tests.plant import material
from tests.waiting import until

TABLE = "sample_id,protein\ns000,{:.2f}\ns001,{:.2f}\n".format(*material(2).values["protein"])
ALARM = "notice:inbox:a.csv"


@pytest.fixture
def lab(calibrated):
    calibrated.configure('[lab]\ninbox = "lab"')
    (calibrated.root / "lab").mkdir()
    return calibrated


def imported(plant):
    return [one.sample_id for one in plant.site.db.find(Reference)]


def test_a_table_is_imported_once_after_the_spectra_that_wait_and_is_left_alone(lab):
    path = lab.write("lab/a.csv", TABLE)
    lab.measure(material(2))
    once(lab)
    once(lab)
    assert (imported(lab), lab.alarms(), path.read_text()) == (["s000", "s001"], [], TABLE)
    assert sum(event.text.startswith("a.csv:") for event in lab.site.db.find(Event)) == 1


def test_a_table_is_not_imported_before_it_has_settled(lab):
    lab.measure(material(2))
    lab.write("lab/a.csv", TABLE[:-3])
    with running(lab, settle=NEVER) as daemon:
        until(lambda: logged(lab) and "inbox" in daemon.workers and daemon.workers["inbox"]._unsettled)
    assert imported(lab) == []


def test_a_table_that_comes_before_its_spectra_is_imported_as_they_arrive(lab):
    data = material(2)
    with running(lab):
        lab.write("lab/a.csv", TABLE)
        until(lambda: steps(lab, ALARM))
        lab.measure(data[:1])
        until(lambda: imported(lab) == ["s000"])
        lab.measure(data[1:])
        until(lambda: imported(lab) == ["s000", "s001"])
    assert steps(lab, ALARM) == ["raised", "cleared"]


def test_an_old_table_is_not_matched_with_a_ticket_number_that_comes_round(lab, monkeypatch):
    lab.write("lab/a.csv", TABLE)
    once(lab)
    monkeypatch.setattr(inbox, "EARLY", 0)
    lab.measure(material(2))
    once(lab)
    assert imported(lab) == []


def test_a_bad_table_is_one_alarm_that_stays_acknowledged_and_it_imports_once_mended(lab):
    lab.measure(material(2))
    lab.write("lab/a.csv", TABLE.replace("protein", "protien"))
    once(lab)
    alarms.acknowledge(lab.site, ALARM)
    lab.measure(material(1, "more"))
    once(lab)
    assert steps(lab, ALARM) == ["raised", "cleared"]
    lab.write("lab/a.csv", TABLE)
    once(lab)
    assert imported(lab) == ["s000", "s001"]


def test_a_missing_inbox_is_an_alarm_and_scoring_goes_on(lab):
    (lab.root / "lab").rmdir()
    lab.measure(material(1))
    once(lab)
    assert (logged(lab), lab.alarms()) == (["s000"], ["inbox"])


def test_a_single_run_learns_from_the_inbox(changed):
    changed.configure('[lab]\ninbox = "lab"')
    asked = [changed.new.ids.index(row["sample_id"]) for row in changed.rows("queue")]
    rows = [f"{changed.new.ids[n]},{changed.new.values['protein'][n]}\n" for n in asked]
    changed.write("lab/a.csv", "sample_id,protein\n" + "".join(rows))
    once(changed)
    assert changed.version() == 2
