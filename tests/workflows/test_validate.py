import json
import time

import pytest

from storage import clock
from tests.plant import CHANGES, material, table_text
from tests.shared import data_set, shared


def biased(count, bias=0.3, change=0.0):
    data = material(count, "v", change)
    data.values["protein"] += bias
    return data


def table(plant, data):
    return plant.write("test.csv", table_text(data, "protein"))


def test_the_figures_are_those_of_r(plant):
    axis, data = data_set("gasoline", "octane")
    train, test = (
        plant.write(f"{n}.csv", table_text(rows, "octane", x=axis.x))
        for n, rows in enumerate([data[:50], data[50:]])
    )
    plant(
        "calibrate", train, "--property", "octane", "--factors", 4, "--preprocess", "none", "--keep-outliers"
    )
    (found,) = plant.rows("validate", test)
    wanted = json.loads(shared("data/gasoline_from_r.json").read_text())["at_4_factors"]["iso_12099"]
    for name in "bias", "sep", "slope", "bias_limit":
        assert found[name] == pytest.approx(wanted[name], rel=1e-6)


def test_one_row_of_one_property_is_enough_for_an_answer(plant):
    plant.calibrate("protein", "oil")
    (row,) = plant.rows("validate", table(plant, biased(1)))
    assert (row["property"], row["n"], row["sep"], row["passed"]) == ("protein", 1, None, None)
    assert row["bias"] == pytest.approx(0.3, abs=0.15)


def test_a_significant_bias_is_named_and_removed_by_a_candidate(calibrated):
    path = table(calibrated, biased(30))
    assert "too low" in calibrated("validate", path, "--adjust", "--report", calibrated.root / "v.html")
    assert "too low" in (calibrated.root / "v.html").read_text(encoding="utf-8")
    assert calibrated.version() == 1
    calibrated("model", "activate", 2)
    assert calibrated.rows("validate", path)[0]["bias"] == pytest.approx(0, abs=0.01)
    assert "nothing to adjust" in calibrated.error("validate", path, "--adjust")


@pytest.mark.parametrize("data", [biased(9), biased(30, change=CHANGES[0])], ids=["few", "flagged"])
def test_an_adjustment_needs_ten_samples_that_the_model_accepts(calibrated, data):
    assert "needs 10 unflagged" in calibrated.error("validate", table(calibrated, data), "--adjust")
    assert len(calibrated.rows("model", "list")) == 1


def test_gathered_values_are_tested_over_a_period(calibrated):
    last_month, this_week = material(12, "old"), biased(14, 0.15)
    calibrated.log(last_month, at=time.time() - 30 * 86400)
    usable = sum(one.predictions[0].usable for one in calibrated.log(this_week))
    calibrated.answer(last_month + this_week, only=last_month.ids + this_week.ids)
    week_ago = clock.local(clock.now(days=-7))[:10]
    (recent,), (earlier,) = (
        calibrated.rows("validate", option, week_ago) for option in ("--since", "--until")
    )
    assert (recent["n"], recent["passed"], earlier["passed"]) == (usable, False, True)
    calibrated("validate", "--since", week_ago, "--adjust")
    assert calibrated.rows("model", "list")[1]["summary"].startswith("Added +0.1")
    assert "No usable result" in calibrated.error("validate", "--until", "2001-01-01")
