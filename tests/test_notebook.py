import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import monitor
from monitor.chemometrics import pls
from monitor.chemometrics.version import Version
from tests.mixtures import calibrated, mixtures

DATA = mixtures(20)
X, Y, FOLDS = DATA.spectra, DATA.values["fat"], np.arange(20) % 4


def test_cross_validation_takes_lists_and_any_fold_labels_and_changes_no_argument():
    before = X.copy()
    found = monitor.cross_validate(X, Y[:, None].tolist(), 3, ["b", "a", "d", "c"] * 5)
    assert_allclose(found[FOLDS == 0], pls.fit(X[FOLDS > 0], Y[FOLDS > 0], 3).predict(X[FOLDS == 0]))
    assert_array_equal(X, before)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, Y[1:], 3, FOLDS), "shapes"),
        ((X, Y, 3, 5), "a fold number for each sample"),
        ((X * np.nan, Y, 3, FOLDS), "missing"),
        ((X, Y, 0, FOLDS), "1 or more"),
        ((X, Y, 3, 0 * FOLDS), "two folds"),
    ],
)
def test_cross_validation_refuses_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        monitor.cross_validate(*arguments)


def test_an_exported_model_scores_arrays(tmp_path):
    (tmp_path / "fat.model").write_bytes(Version(*calibrated()).to_bytes())
    assert_array_equal(
        monitor.load_model(tmp_path / "fat.model").score(X).value, calibrated()[0].score(X).value
    )


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    manual = Path(__file__).parents[1].joinpath("docs/python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("protein.model").write_bytes(Version(*calibrated()).to_bytes())
    names = {"monitor": monitor, "np": np, "X": X, "y": Y}
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["rmsecv"].min() < 0.1 and len(names["trusted"]) > 15
    assert_allclose(names["predicted"], Y, atol=0.2)
