import numpy as np

import monitor
from tests.plant import CHANGES, Plant, material


def states(plant):
    return [row["state"] for row in plant.rows("model", "list")]


def test_rollbacks_walk_back_and_any_version_can_be_brought_forward_again(calibrated):
    for _ in range(2):
        calibrated("model", "activate", calibrated.calibrate().id)
    for expected in 2, 1:
        calibrated("model", "rollback")
        assert calibrated.version() == expected
    assert "No sound version" in calibrated.error("model", "rollback")
    calibrated("model", "activate", 3)
    assert calibrated.log(material(1))[0].result.model == 3


def test_only_a_candidate_can_be_rejected(calibrated):
    calibrated("model", "reject", calibrated.calibrate().id)
    assert states(calibrated) == ["active", "rejected"]
    assert "not a candidate" in calibrated.error("model", "reject", 1)
    assert "no version 9" in calibrated.error("model", "reject", 9)
    assert "active already" in calibrated.error("model", "activate", 1)


def test_a_withdrawn_version_returns_only_by_force_and_then_stays(updated):
    updated("episode", "dismiss", 1)
    assert "withdrawn" in updated.error("model", "activate", 2)
    updated("model", "activate", 2, "--force")
    updated.log(material(1, "x", CHANGES[0]))
    updated.learn()
    assert updated.version() == 2
    assert not updated.rows("history")[-1]["withdrawn"]


def test_a_rollback_passes_over_a_withdrawn_version(updated):
    updated("episode", "dismiss", 1)
    updated("model", "rollback")
    assert updated.version() == 1


def test_an_exported_version_scores_the_same_elsewhere_and_goes_on_learning_there(updated, tmp_path_factory):
    path, other = updated.root / "model.nirwatch", Plant(tmp_path_factory.mktemp("other"))
    updated("model", "export", path)
    assert "exists already" in updated.error("model", "export", updated.root / "nirwatch.db")
    other("model", "import", path)
    new = material(20, "there", CHANGES[0])
    assert np.array_equal(other.scores(new).value, updated.scores(new).value)
    assert np.array_equal(monitor.load_model(path).score(new.spectra).high, updated.scores(new).high)
    other.log(new)
    other.learn()
    other.answer(new, count=5)
    other.learn()
    (about,) = other.rows("model", "show")
    assert not about["provisional"]
    assert "reference values of 8 samples" in about["summary"]


def test_a_withdrawn_version_is_not_active_by_itself_elsewhere(updated, tmp_path_factory):
    path, other = updated.root / "model.nirwatch", Plant(tmp_path_factory.mktemp("other"))
    updated("episode", "dismiss", 1)
    updated("model", "export", path, 2)
    other("model", "import", path)
    assert states(other) == ["held"]


def test_a_file_that_is_no_model_is_refused(calibrated):
    assert "calibration.csv: " in calibrated.error("model", "import", calibrated.root / "calibration.csv")
    assert states(calibrated) == ["active"]


def test_the_report_of_an_update_says_what_it_learnt_from(updated):
    updated("model", "report", "-o", updated.root / "report.html")
    assert updated.rows("lab", "list")[0]["sample_id"] in (updated.root / "report.html").read_text(
        encoding="utf-8"
    )


def test_explain_points_at_the_band_that_the_model_has_not_seen(changed):
    (row,) = changed.rows("explain", "n003")
    assert row["q"]["bands"][0]["low"] < 1290 < row["q"]["bands"][0]["high"]
    assert "share of Q" in changed("explain", "n003")
    assert "no such result" in changed.error("explain", "n003", "--result", 1)
