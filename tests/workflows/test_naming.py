from dataclasses import replace

import numpy as np
import pytest

from monitor import settings
from monitor.spectrum import Spectrum
from monitor.workflows import naming
from tests.plant import material, spectrum_text, table_text

BY_FOLDER = '[files]\npatterns = ["{product}/{sample}.*"]\n[products.wheat]\naliases = ["W-1"]'


@pytest.mark.parametrize(
    ("pattern", "source", "names"),
    [
        ("{product}/{sample}_{replicate}.*", "2027/Corn/lot_1.5_2.CSV", ("lot_1.5", "Corn", "2")),
        ("{product}_{sample}.csv", "corn_lot_7.CSV", ("lot_7", "corn", None)),
        ("{product}\\*\\{sample}.spc", "corn/may/a.spc", ("a", "corn", None)),
        ("{sample} ({replicate}).txt", "a+b (3).txt", ("a+b", None, "3")),
        ("{product}/{sample}.csv", "a.csv", ("own", None, None)),
    ],
)
def test_a_pattern_over_the_path_gives_the_names(pattern, source, names):
    configured = settings.Settings(None, None, settings.Files(patterns=(pattern,)))
    spectrum = Spectrum(np.zeros(1), np.zeros(1), sample_id="own")
    assert naming.names(configured, source, spectrum, alone=True)[:3] == names


@pytest.fixture
def two(plant):
    plant.calibrate("protein", product="Corn")
    plant.calibrate("oil", product="wheat")
    return plant


def test_each_product_is_scored_by_its_own_model_and_no_product_by_none(two):
    two.configure(BY_FOLDER)
    results = two.log(replace(material(4), ids=("CORN/a", "w-1/b", "rye/c", "d")))
    found = [(one.result.sample_id, one.result.product, one.predictions[0].property) for one in results]
    assert found == [("a", "corn", "protein"), ("b", "wheat", "oil")]


def test_with_several_products_and_nothing_to_tell_them_apart_nothing_is_scored(two):
    path = two.write("a.csv", spectrum_text(material(1).spectra[0]))
    assert "corn or wheat" in two.error("score", path)
    assert list(two.rows("score", path, "--product", "wheat")[0]["predictions"]) == ["oil"]
    assert "no product rye" in two.error("score", path, "--product", "rye")


def test_a_product_without_a_model_is_never_scored_with_the_only_one(plant):
    plant.calibrate("protein", product="corn")
    plant.configure(BY_FOLDER)
    assert plant.log(replace(material(1), ids=("wheat/a",))) == []


def test_columns_give_product_and_replicate(two):
    two.configure('[files]\nproduct_column = "Grade"\nreplicate_column = "Rep"')
    data = replace(
        material(3), ids=("a", "a", "b"), values={"grade ": ["corn", "corn", "Wheat"], "REP": [1, 2, 1]}
    )
    rows = two.rows("score", two.write("day.csv", table_text(data, "grade ", "REP")))
    assert [(r["product"], r["replicate"], r["scans"]) for r in rows] == [
        ("corn", "1", 1),
        ("corn", "2", 2),
        ("wheat", "1", 1),
    ]
