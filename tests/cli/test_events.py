"""With `note` and `acknowledge`, whose acts it lists."""

import getpass

from monitor.workflows import alarms
from storage.queries import events


def test_the_acts_of_people_are_listed_with_who_and_why(audited):
    acts = [(row["kind"], row["who"], row["why"]) for row in audited.rows("events", "--people")]
    assert ("correction", "Bo", "retested") in acts and ("amendment", getpass.getuser(), "mistyped") in acts
    assert all(who != "nirwatch" for _, who, _ in acts)
    assert [row["kind"] for row in audited.rows("events", "--who", "ann")] == ["sent"]


def test_filters_narrow_the_list(audited):
    every = audited.rows("events")
    assert audited.rows("events", "--last", 2) == every[-2:]
    assert audited.rows("events", "--since", every[-1]["at"]) == every[-1:]
    assert audited.rows("events", "--until", every[0]["at"]) == every[:1]
    assert [row["kind"] for row in audited.rows("events", "--sample", "s002")] == ["amendment"]
    assert len(audited.rows("events", "--kind", "Amendment", "--kind", "sent")) == 3
    assert "activation" in audited.attempt("events", "--kind", "activations").stderr


def test_a_note_needs_neither_quotes_nor_a_name(plant):
    plant("note", "lamp", "changed")
    plant("note", "=1+1 [/b]\x1b[2J", "--who", "Service", "--why", "yearly")
    first, second = plant.rows("events", "--kind", "note", "--product", "default")
    assert (first["text"], first["who"], first["why"]) == ("lamp changed", getpass.getuser(), None)
    assert (second["who"], second["why"]) == ("Service", "yearly")
    assert "=1+1 [/b]\\x1b[2J" in plant("events") and ",'=1+1" in plant("events", "--csv")


def test_a_note_that_is_empty_or_about_nothing_known_is_refused(plant):
    assert "empty" in plant.error("note", " ")
    assert "No result" in plant.error("note", "wet", "--sample", "nope")
    assert "no product" in plant.error("note", "wet", "--product", "nope")
    assert plant.rows("events") == []


def states(plant):
    return {alarm.key: alarm.state for alarm, _ in events.open_alarms(plant.site.db)}


def test_the_only_waiting_alarm_is_acknowledged_once_and_stays_open(plant):
    alarms.raise_(plant.site, "bad scans", "Check the instrument.")
    plant("acknowledge", "--who", "Ann")
    assert "already" in plant.attempt("acknowledge", "bad", "scans").stderr
    assert states(plant) == {"bad scans": "acknowledged"}
    assert [row["who"] for row in plant.rows("events", "--kind", "acknowledged")] == ["Ann"]


def test_of_several_alarms_one_must_be_named(plant):
    for key in ("bad scans", "disk", "notice:withdrawal"):
        alarms.raise_(plant.site, key, "Trouble.")
    assert "'bad scans': Trouble." in plant.error("acknowledge")
    assert "No alarm fire is open" in plant.error("acknowledge", "fire")
    plant("acknowledge", "disk")
    assert list(states(plant).values()) == ["raised", "raised", "acknowledged"]
    plant("acknowledge", "--all")
    assert states(plant) == {"disk": "acknowledged", "bad scans": "acknowledged"}
