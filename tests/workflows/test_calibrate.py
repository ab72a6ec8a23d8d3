import hashlib
from dataclasses import replace

import numpy as np
import pytest

from monitor.workflows import training, versions
from tests.plant import CHANGES, material, spectrum_text, table_text

PLAIN = ("--factors", 4, "--preprocess", "none")


def calibration_of(plant, number):
    return training.of(plant.site, versions.get(plant.site, number).row).calibration


def test_a_first_model_is_active_at_once_and_says_where_it_came_from(plant):
    table = plant.write("t.csv", table_text(material(40), "protein", "oil"))
    done = plant.attempt("calibrate", table, "--property", "protein", "--property", "oil")
    assert "taken for wavelengths in nm and absorbance" in done.stderr
    assert "protein: 40 samples used, 0 dropped" in done.stdout
    (about,) = plant.rows("model", "show")
    assert about["source_hash"] == hashlib.sha256(table.read_bytes()).hexdigest()
    assert about["properties"]["protein"]["expected_error"] == pytest.approx(0.05, rel=0.4)


def test_a_second_is_a_candidate_beside_the_active_one_and_keeps_the_propertys_spelling(calibrated):
    out = calibrated("calibrate", calibrated.root / "calibration.csv", "--property", "PROTEIN", *PLAIN)
    assert "(active version 1: " in out
    assert [row["state"] for row in calibrated.rows("model", "list")] == ["active", "candidate"]
    assert list(calibrated.rows("model", "show", 2)[0]["properties"]) == ["protein"]


def test_a_property_that_cannot_be_predicted_gives_no_active_model(plant):
    data = replace(material(40), values={"luck": np.random.default_rng(0).normal(size=40)})
    assert "luck cannot be predicted" in plant.error(
        "calibrate", plant.write("t.csv", table_text(data, "luck")), "--property", "luck"
    )
    assert "no model yet" in plant.error("model", "show")


def spoilt(values):
    return table_text(replace(material(len(values)), values={"protein": values}), "protein")


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (spoilt(range(20)), "protien", "no column protien, and its columns are protein"),
        (spoilt([*range(19), "<0.1"]), "protein", "sample s019, column protein: '<0.1' is not a number"),
        (spoilt(range(4)), "protein", "too few"),
        (spoilt([5] * 20), "protein", "protein"),
        (spoilt([""] * 20), "protein", "no spectrum has a value"),
        (spoilt(range(20)).replace("\ns003,3,0", "\ns003,3,x"), "protein", "line 5"),
        (spectrum_text(material(1).spectra[0]), "protein", "only spectra"),
    ],
    ids=["misspelt", "text", "few", "constant", "empty", "text in a spectrum", "one spectrum"],
)
def test_a_bad_table_gets_one_sentence_and_changes_nothing(plant, text, name, message):
    error = plant.error("calibrate", plant.write("t.csv", text), "--property", name)
    assert "t.csv: " in error
    assert message in error
    assert error.count("\n") == 1
    assert plant.site.db.head()[0] == 1


@pytest.fixture
def folder(plant):
    plant.data = material(30)
    for name, y in zip(plant.data.ids, plant.data.spectra, strict=True):
        plant.write(f"scans/may/{name}.csv", spectrum_text(y))
    plant.write("scans/readme.txt", "Scanned in May.\n")
    rows = [
        f"{name.upper()}.csv;{value:.3f}"
        for name, value in zip(plant.data.ids, plant.data.values["protein"], strict=True)
    ]
    plant.lab = "Lab results\n\nFile;Protein\n" + "\n".join([*rows[1:], "lost;9.5"])
    return plant


@pytest.mark.parametrize("inside", [True, False])
def test_a_folder_of_files_is_joined_to_its_table_and_what_is_left_out_is_named(folder, inside):
    table = folder.write("scans/lab.csv" if inside else "lab.csv", folder.lab)
    options = () if inside else ("--references", table)
    done = folder.attempt("calibrate", folder.root / "scans", "--property", "protein", *PLAIN, *options)
    assert "want of a reference value: s000" in done.stderr
    assert "want of a spectrum: lost" in done.stderr
    assert calibration_of(folder, 1).data.values["protein"] == pytest.approx(
        folder.data.values["protein"][1:], abs=1e-3
    )


def test_a_folder_needs_a_table_that_is_of_its_samples_and_of_one_mind(folder):
    call = ("calibrate", folder.root / "scans", "--property", "protein")
    assert "--references" in folder.error(*call)
    assert "none of its ids" in folder.error(
        *call, "--references", folder.write("a.csv", "id,protein\nx,1\ny,2")
    )
    assert "two different values" in folder.error(
        *call, "--references", folder.write("b.csv", folder.lab + "\ns001.csv;1")
    )


def test_a_new_calibration_can_draw_on_gathered_values_and_hears_of_their_correction(updated):
    for number in 3, 4:
        updated("calibrate", "--gathered", "--property", "protein", "--factors", 5, "--preprocess", "none")
        updated("model", "activate", number)
        assert len(calibration_of(updated, number).data) == 63
    assert updated.rmsep(material(50, "fresh", CHANGES[0])) < 0.15
    updated("lab", "discard", updated.rows("lab", "list")[0]["sample_id"])
    updated.learn()
    assert "recalibrate:default" in updated.alarms()


def test_values_of_a_dismissed_episode_are_not_gathered(updated):
    updated("episode", "dismiss", 1)
    assert "no reference values" in updated.error("calibrate", "--gathered", "--property", "protein")
