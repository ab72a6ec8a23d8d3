import csv
import time
from datetime import datetime

import pytest

from tests.plant import material


def ids(plant, *options):
    return [row["sample_id"] for row in plant.rows("history", *options)]


@pytest.fixture
def in_berlin(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def test_each_filter_keeps_only_what_it_names(audited):
    assert ids(audited, "--sample", "s003") == ["s003"]
    assert ids(audited, "--status", "BAD_SCAN") == ["cup"]
    assert ids(audited, "--model", 2) == ids(audited, "--withdrawn") == ["m000", "m001", "m002", "m003"]
    assert ids(audited, "--model", 2, "--status", "bad_scan") == []
    assert ids(audited, "--product", "Default") == ids(audited)
    assert ids(audited, "--last", 2) == ["m002", "m003"]
    assert {tuple(row["predictions"]) for row in audited.rows("history", "--property", "Oil")} == {("oil",)}


def test_a_misspelt_product_or_property_is_an_error_and_not_an_empty_list(audited):
    assert "this site has default" in audited.error("history", "--product", "wheat")
    assert "oil and protein" in audited.error("history", "--property", "protien")


def test_a_result_stays_as_reported_with_its_fate_beside_it(audited):
    rows = {row["sample_id"]: row for row in audited.rows("history") if row["predictions"]}
    fates = {
        name: (rows[name]["predictions"]["protein"]["usable"], rows[name]["amended"], rows[name]["withdrawn"])
        for name in ("s001", "t001", "m000")
    }
    assert fates == {"s001": (True, True, False), "t001": (True, False, False), "m000": (True, False, True)}
    assert "its model was withdrawn" in audited("history", "--sample", "m000")


def test_times_are_taken_as_people_type_them(calibrated, in_berlin):
    times = {
        "a": "2025-03-29T23:59:59+01:00",
        "b": "2025-03-30T00:00:00+01:00",
        "c": "2025-03-30T14:30:20+02:00",
        "d": "2025-03-30T23:59:59.9+02:00",  # the day has 23 hours
        "e": "2025-03-31T00:00:00+02:00",
    }
    for name, moment in times.items():
        calibrated.log(material(1, name), datetime.fromisoformat(moment).timestamp())
    calibrated.log(material(1, "y"), time.time() - 3 * 3600)
    expected = {
        ("2025-03-30", "2025-03-30"): "bcd",
        ("30.03.2025", "30 March 2025 14:30"): "bc",
        ("2025-03-30 14:30", "2025-03-30 14:30:20"): "c",
        ("2025-03-30", "2025-03-30 14:30:19"): "b",
        ("2025-03-30T12:30Z", "2025-03-30T21:59+00:00"): "cd",
        ("2025-03-30T12:30:20.000000Z", "2025-03-30T12:30:20.000000Z"): "c",
        ("Yesterday", "today"): "y",
        ("yesterday 00:00", "23:59"): "y",
        ("4h", "2 hours ago"): "y",
        ("2025-03-31", "2d"): "e",
    }
    for (since, until), names in expected.items():
        found = ids(calibrated, "--since", since, "--until", until)
        assert "".join(name[0] for name in found) == names, (since, until)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--since", "03/04/2025"], "day or the month first"),
        (["--since", "soon"], "not a date"),
        (["--until", ""], "holds no time"),
        (["--until", "9999-12-31"], "out of range"),
        (["--until", "2025-01-01", "--since", "2025-02-01"], "later than --until"),
    ],
)
def test_a_time_in_doubt_is_refused(plant, options, message):
    assert message in plant.error("history", *options)


def test_the_table_shows_the_latest_and_says_how_to_get_more(calibrated):
    calibrated.log(material(45))
    done = calibrated.attempt("history")
    assert "s004" not in done.stdout and "s005" in done.stdout and "s044" in done.stdout
    assert "--last N" in done.stderr
    assert "s000" in calibrated("history", "--last", 45)
    assert len(ids(calibrated)) == len(calibrated("history", "--csv").splitlines()) - 1 == 45


def test_the_reference_value_beside_a_prediction_is_the_corrected_one(audited):
    past = audited.past
    assert sorted(ids(audited, "--referenced")) == sorted(past.asked)
    (row,) = audited.rows("history", "--references", "--sample", past.corrected)
    assert [numbers["reference"] for numbers in row["predictions"].values()] == [past.second, None]
    lines = csv.DictReader(audited("history", "--references", "--csv").splitlines())
    assert {line["sample_id"] for line in lines if line["reference"]} == set(past.asked)
    table, difference = (
        audited("history", "--references"),
        past.second - row["predictions"]["protein"]["value"],
    )
    assert f" {past.second} " in table and f"{difference:+.3f}" in table and "cup" in table
