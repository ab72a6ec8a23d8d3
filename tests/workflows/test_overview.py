import time
from dataclasses import replace

import numpy as np
import pytest

from monitor.workflows import alarms, amend, checks, overview, status
from storage import clock, heartbeat
from tests.plant import CHANGES, material, spectrum_text

REPLICATES = '[files]\npatterns = ["{sample}_{replicate}.*"]'


def told(plant, window=None, not_live=None):
    return overview.now(plant.site.settings, (window or overview.Window(plant.site)).read(), not_live)


def ordinary(plant, count=1):
    """Spectra that are well inside the limits."""
    data = material(30, "s")
    return data[np.flatnonzero(np.array(plant.scores(data).status) == "ok")[:count]]


def test_before_a_model_and_before_a_result_it_says_what_comes_next(plant):
    assert "nirwatch calibrate" in told(plant).note
    plant.calibrate()
    assert told(plant)[1:3] == ("Scan a sample", "NO DATA")


def test_a_newer_file_without_a_result_hides_the_last_number(calibrated):
    first, second = ordinary(calibrated, 2).spectra
    calibrated.log_file("a.csv", spectrum_text(first), time.time() - 60)
    calibrated.log_file("old.csv", "1,2\n3,x\n", time.time() - 90)
    assert told(calibrated).tone == "good"
    calibrated.log_file("b.csv", "1,2\n3,x\n", time.time() - 30)
    assert told(calibrated).instead == "NO RESULT"
    # Read again, the file gives a result, and turns out to have been measured earlier.
    calibrated.log_file("b.csv", spectrum_text(second), time.time() - 45)
    assert told(calibrated).tone == "good"


def test_a_file_that_fails_the_same_way_again_hides_the_number_again(calibrated):
    now = time.time()
    calibrated.log_file("last.csv", "1,2\n3,x\n", now - 30)
    calibrated.log_file("last.csv", spectrum_text(ordinary(calibrated).spectra[0]), now - 20)
    for _ in range(2):
        calibrated.log_file("last.csv", "1,2\n3,x\n", now - 10)
    assert told(calibrated).instead == "NO RESULT"
    assert len(calibrated.rows("events", "--kind", "refused")) == 2


def test_a_refusal_counts_as_newer_after_the_clock_has_stepped_back(calibrated, monkeypatch):
    calibrated.log(ordinary(calibrated))
    monkeypatch.setattr(clock, "now", lambda now=clock.now, **shift: clock.shifted(now(**shift), hours=-1))
    calibrated.log_file("b.csv", "1,2\n3,x\n", time.time() - 3600)
    assert told(calibrated).instead == "NO RESULT"


def test_a_failed_check_puts_the_result_before_it_in_doubt_even_once_overridden(calibrated):
    calibrated.configure('[files]\nchecks = ["glass*"]')
    glass, now = material(1, "g").spectra[0], time.time()
    calibrated.log_file("glass1.csv", spectrum_text(glass), now - 40)
    calibrated.log(ordinary(calibrated), now - 30)
    assert told(calibrated).tone == "good"
    calibrated.log_file("glass2.csv", spectrum_text(glass + 3 * CHANGES[0]), now - 20)
    assert told(calibrated)[:3] == ("bad", "Do not rely on it; the check sample failed", "DO NOT USE")
    checks.override(calibrated.site)
    assert told(calibrated).tone == "bad"
    calibrated.log(ordinary(calibrated, 2)[[1]])
    assert told(calibrated).tone == "good"


def test_a_voided_result_is_not_replaced_by_the_sample_before(calibrated):
    window, (_, last) = overview.Window(calibrated.site), calibrated.log(ordinary(calibrated, 2))
    assert told(calibrated, window).tone == "good"
    amend.amend(calibrated.site, [last.result.id])
    assert told(calibrated, window)[:2] == ("bad", "Do not use it; it was amended")


@pytest.mark.parametrize(
    ("settings", "minutes", "tone"),
    [
        ("", 50, "good"),
        ("", 70, "stale"),
        ("[alarms]\nsilence_minutes = 240", 70, "good"),
        ("[products.default]\ninline = true", 15, "stale"),
    ],
)
def test_a_result_grows_old(calibrated, settings, minutes, tone):
    calibrated.configure(settings)
    calibrated.log(ordinary(calibrated), time.time() - 60 * minutes)
    assert told(calibrated).tone == tone


def test_nothing_is_live_while_spectra_cannot_reach_the_log(calibrated):
    def cause():
        return overview.not_live(status.status(calibrated.site))

    calibrated.log(ordinary(calibrated))
    assert told(calibrated, not_live=cause())[:3] == ("stale", cause(), "NOT LIVE")
    with heartbeat.Claim(calibrated.site.db.path) as claim:
        claim.beat(heartbeat.Beat(clock.now(), clock.now(), ticks=time.monotonic() - 60))
        assert "does not answer" in cause()
        claim.beat(heartbeat.Beat(clock.now(), clock.now()))
        assert cause() is None
        alarms.raise_(calibrated.site, "folder", "It has gone.")
        assert "folder cannot be read" in cause()


def test_replicates_are_one_row_with_their_mean_whatever_order_they_are_logged_in(calibrated):
    calibrated.configure(REPLICATES)
    one, now = ordinary(calibrated), time.time()
    (late,) = calibrated.log(replace(one, ids=("lot_2",)), now - 10)
    (early,) = calibrated.log(replace(one, ids=("lot_1",), spectra=one.spectra * 1.001), now - 20)
    (row,) = overview.Window(calibrated.site).read().results
    mean = (late.predictions[0].value + early.predictions[0].value) / 2
    assert (row.result.scans, overview.value(row.predictions[0])) == (2, pytest.approx(mean, abs=1e-12))


def test_a_window_that_has_followed_the_log_equals_one_that_opens_now(calibrated):
    window, chance, now = overview.Window(calibrated.site), np.random.default_rng(0), time.time()
    for n in range(8):
        new = calibrated.log(material(30, f"b{n}-"), now - chance.uniform(0, 600), step=5)
        if n % 3 == 2:
            amend.amend(calibrated.site, [new[-1].result.id], f"renamed{n}")
        assert window.read() == overview.Window(calibrated.site).read()
    assert len(window.read().results) == overview.LATEST
