import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from monitor.chemometrics import updating
from monitor.chemometrics.calibration import Options, calibrate
from monitor.chemometrics.validation import validate
from monitor.chemometrics.version import Version
from monitor.reports.model import model_report, sensitivity
from monitor.reports.page import Plot, number
from monitor.reports.validation import Comparison, validation_report
from tests.mixtures import AXIS, PLAIN, band, mixtures

ODD = r"<b>$\frac$ 试"


def titles(page):
    return re.findall(r'<img src="data:image/png;base64,[^"]{1000,}" alt="([^"]*)"', page)


def test_the_model_report_is_whole_and_keeps_users_text_as_text():
    data = mixtures(40, properties=(ODD,))
    data = replace(data, ids=(f"{ODD}0", *data.ids[1:]))
    data.spectra[0] += band(1230, 20)
    data.spectra[1] = np.nan
    model, calibration = calibrate(data, AXIS, Options(preprocess="none", outliers="published"))
    page = model_report(Version(model, calibration), [("Source", ODD)])
    escaped = ODD.replace("<b>", "&lt;b&gt;")
    assert titles(page) == [
        "Calibration spectra",
        "Predicted against reference",
        "Error against factors",
        "Q against T²",
        "Scores",
        "Elimination of outliers",
        f"Regression vector of {escaped}",
    ]
    assert ODD not in page and f"<td>{escaped}0</td><td>eliminated" in page
    assert number(calibration.fits[ODD].expected_error) in page
    assert not re.search(r'<script|<link|(src|href)="(?!data:)', page)


def test_an_updated_version_shows_what_it_learnt_from_even_with_its_first_domain_retired():
    model, calibration = calibrate(mixtures(40), AXIS, Options(factors=1, preprocess="none"))
    new = mixtures(20, 1)
    new = replace(new, ids=tuple(f"new{n}" for n in range(20)), spectra=new.spectra + 2 * band(1850, 30))
    lesson = updating.Lesson(3, new.spectra, new[:4])
    model = updating.build(model, calibration.clean(), [], lesson, updating.Options()).model
    page = model_report(Version(replace(model, domains=model.domains[1:]), calibration, (lesson,)), [])
    assert "Learnt from episode 3" in page and "provisional" in page
    assert re.findall(r"<td>(new\d+)</td>", page) == ["new0", "new1", "new2", "new3"]
    assert "The new material" in titles(page)


def test_the_regression_vector_of_plain_pls_is_its_coefficients():
    (domain,) = calibrate(mixtures(20), AXIS, PLAIN)[0].domains
    found = sensitivity(domain, mixtures(1).spectra[0])[:, 0]
    assert_allclose(found, domain.predictors["fat"].equations[0].coefficients, atol=1e-8)


@pytest.mark.parametrize(
    ("count", "words", "plots"), [(0, "Too few", 0), (1, "Too few", 3), (25, "too low", 3)]
)
def test_the_validation_report_gives_its_verdict_however_few_the_rows(count, words, plots):
    ids, predicted = [f"{ODD}{n}" for n in range(count)], np.linspace(1, 2, count)
    reference = predicted + 1 + 0.1 * np.cos(np.arange(count))
    comparison = Comparison(ODD, ids, reference, predicted, validate(reference, predicted, 0.1, ids=ids))
    page = validation_report([comparison], [("Period", ODD)])
    assert words in page and len(titles(page)) == plots
    assert ODD not in page and "None" not in re.sub('src="[^"]*"', "", page)


def test_a_logarithmic_axis_has_readable_labels():
    with Plot("Q").axes("T²", "Q") as axes:
        axes.loglog([1, 1000], [0.01, 0.05])
    labels = [label.get_text() for label in axes.get_xticklabels() + axes.get_yticklabels(which="both")]
    assert "100" in labels and not any("$" in label for label in labels)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.012345, "0.0123"), (2.5, "2.50"), (99.99, "100"), (-12345.6, "-12346"), (None, "–")],
)
def test_numbers_are_rounded_for_reading(value, text):
    assert number(value) == text
