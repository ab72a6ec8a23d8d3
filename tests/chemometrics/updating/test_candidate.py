from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.chemometrics import archive, calibration, updating
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import Model
from monitor.chemometrics.updating import Candidate, Lesson, Options
from monitor.demo.polyols import LAB_ERROR, PROPERTY
from monitor.errors import NirwatchError
from monitor.spectrum import Axis
from tests.polyol_site import (
    NONE,
    build,
    calibrated,
    flagged,
    lesson,
    rmsep,
    samples,
    with_double,
    with_second_family,
)
from tests.shared import data_set

EPISODE, LATER, OLD = samples(20, seed=1, family=2), samples(300, seed=2, family=2), samples(300, seed=3)


def faint(count, seed, **more):
    """Just outside the limits."""
    return samples(count, seed, band=1300, height=0.005, **more)


def test_three_values_repair_the_model_and_it_knows_its_error():
    model = with_second_family()
    assert rmsep(model, LATER) < min(2 * LAB_ERROR, rmsep(calibrated()[0], LATER) / 2)
    assert model.domains[1].predictors[PROPERTY].error == pytest.approx(rmsep(model, LATER), rel=0.6)
    scores, truth = model.score(LATER.spectra), LATER.values[PROPERTY]
    assert np.mean((scores.low[:, 0] <= truth) & (truth <= scores.high[:, 0])) >= 0.9
    assert [(domain.episode, domain.provisional) for domain in model.domains] == [(0, False), (1, True)]


def test_new_material_stops_being_flagged_and_foreign_material_does_not():
    assert flagged(with_second_family(), LATER) <= 0.05
    assert flagged(with_second_family(), samples(50, seed=4, family=2, band=1300, height=0.003)) == 1


def test_old_material_keeps_its_equation():
    before, after = (model.score(OLD.spectra).value for model in (calibrated()[0], with_second_family()))
    assert np.array_equal(before, after)


def test_a_foreign_spectrum_in_the_episode_is_not_learnt():
    model = build(lesson(EPISODE + samples(1, seed=4, family=2, band=1300))).model
    assert flagged(model, samples(50, seed=5, family=2, band=1300)) == 1


def test_one_lot_scanned_again_and_again_does_not_make_a_narrow_domain():
    noise = np.random.default_rng(0).normal(0, 1e-5, (20, NONE.shape[1]))
    lot = samples(1, seed=1, band=1300)[np.zeros(20, int)]
    model = build(lesson(replace(lot, spectra=lot.spectra + noise))).model
    assert np.median(model.score(samples(100, seed=2, band=1300).spectra).distance) < 2


def test_a_domain_does_not_reach_back_over_old_material():
    def at(*temperatures):
        cold, warm = (data_set("wulfert", "ethanol", temperature=t)[1] for t in temperatures)
        return replace(cold + warm, ids=tuple(map(str, range(len(cold) + len(warm)))))

    old, new = at(30, 40), at(60, 70)
    model, record = calibration.calibrate(old, data_set("wulfert")[0], calibration.Options(factors=6))
    taught = Lesson(1, new.spectra[::2], new[np.array([4, 14, 28])])
    model = updating.build(model, record.clean(), [], taught, Options()).model
    assert np.mean(model.score(old.spectra).domain == 0) >= 0.95
    assert model.score(new.spectra[1::2]).usable.mean() >= 0.85


def test_a_candidate_survives_the_archive():
    candidate = build(lesson(EPISODE))
    again = archive.unpack(archive.pack(candidate), Candidate)
    again.model.check()
    assert again.gates == candidate.gates
    assert np.array_equal(again.model.score(LATER.spectra).value, candidate.model.score(LATER.spectra).value)


def test_a_domain_that_is_built_again_keeps_its_place_and_stage_and_forgets_a_wrong_value():
    wrong = replace(EPISODE, values={PROPERTY: EPISODE.values[PROPERTY] + (np.arange(20) == 0)})
    model = build(lesson(samples(20, seed=4, band=1300), episode=2), build(lesson(wrong)).model).model
    first, second, third = model.domains
    model = build(
        lesson(EPISODE), replace(model, domains=(first, replace(second, provisional=False), third))
    ).model
    assert [(domain.episode, domain.provisional) for domain in model.domains] == [
        (0, False),
        (1, False),
        (2, True),
    ]
    assert model.domains[2] is third
    assert rmsep(model, LATER) == pytest.approx(rmsep(with_second_family(), LATER))


def test_a_later_change_learns_from_the_values_of_an_earlier_one():
    both, test = samples(20, seed=4, family=2, band=1300), samples(300, seed=5, family=2, band=1300)
    taught = lesson(both, count=1, episode=2)
    alone, helped = (
        build(taught, with_second_family(), others, references=1).model
        for others in ([], [lesson(EPISODE, 20)])
    )
    assert rmsep(helped, test) < rmsep(alone, test)


def test_a_property_without_values_is_not_usable_on_the_new_material():
    data = with_double(EPISODE)
    data.values["double"][1:] = np.nan
    candidate = build(lesson(data))
    assert candidate.passed
    assert candidate.model.score(LATER.spectra).usable.any(axis=0).tolist() == [True, False]
    assert candidate.model.score(OLD.spectra).usable.any(axis=0).tolist() == [True, True]


def test_too_few_values_change_nothing():
    candidate = build(lesson(EPISODE, count=2))
    assert not candidate.passed
    assert candidate.model is calibrated()[0]


def test_too_few_spectra_are_refused_in_a_sentence():
    with pytest.raises(NirwatchError, match="at least 3 samples, and this episode has 2"):
        build(lesson(EPISODE[np.array([0, 1, 1])]))


def test_a_drift_gives_old_and_new_domain_one_equation_even_after_storage():
    data = faint(30, seed=4)
    assert flagged(calibrated()[0], data) > 0.5
    first = build(lesson(data))
    stored = archive.unpack(archive.pack(first.model), Model)
    second = build(Lesson(0, NONE, samples(5, seed=5)), stored, [lesson(data)])
    for candidate in first, second:
        old, new = (domain.predict(OLD.spectra) for domain in candidate.model.domains)
        assert candidate.drift
        assert np.array_equal(old, new)
    assert rmsep(first.model, OLD) != rmsep(second.model, OLD)
    assert not build(lesson(EPISODE)).drift


@pytest.mark.parametrize(("sound", "biased"), [(0, 4), (25, 5), (25, 25)])
def test_routine_checks_remove_a_bias_that_no_spectrum_shows(sound, biased):
    bias = 5 * LAB_ERROR
    candidate = build(Lesson(0, NONE, samples(sound, seed=4) + samples(biased, seed=5, bias=bias)))
    assert candidate.passed
    assert rmsep(candidate.model, samples(200, seed=6, bias=bias)) < 1.6 * LAB_ERROR
    (domain,) = candidate.model.domains
    assert domain.envelopes == calibrated()[0].domains[0].envelopes
    assert not domain.provisional


def test_sound_routine_checks_do_no_harm():
    model = build(Lesson(0, NONE, samples(30, seed=4))).model
    assert rmsep(model, OLD) < 1.1 * rmsep(calibrated()[0], OLD)


def test_from_twenty_values_a_local_model_follows_a_response_that_is_not_linear():
    axis, meat = data_set("tecator", "fat")
    lean, fat = meat[meat.values["fat"] < 15], meat[meat.values["fat"] >= 20]
    fat = fat[np.random.default_rng(0).permutation(len(fat))]
    model, record = calibration.calibrate(lean, axis, calibration.Options(factors=8, preprocess="snv"))
    before, after = (updating.build(model, record.clean(), [], lesson(fat, n), Options()) for n in (19, 20))
    assert "own samples" not in before.method
    assert "own samples" in after.method
    errors = [c.model.score(fat.spectra[20:]).value[:, 0] - fat.values["fat"][20:] for c in (before, after)]
    assert np.linalg.norm(errors[1]) < 0.9 * np.linalg.norm(errors[0])


def test_a_noisy_end_of_the_axis_does_not_hide_a_foreign_band():
    def noisy(data):
        noise = np.random.default_rng(len(data)).normal(0, 0.05, data.spectra.shape)
        return replace(data, spectra=data.spectra + noise * (np.arange(noise.shape[1]) >= 250))

    model = build(lesson(noisy(samples(40, seed=4, family=2)))).model
    assert flagged(model, noisy(LATER)) <= 0.05
    assert flagged(model, noisy(samples(50, seed=5, family=2, band=1300, height=0.005))) == 1


def test_the_default_beats_the_published_recipe_on_another_instrument():
    (axis, old), (_, new) = (data_set("wheat", "protein", instrument=name) for name in ("A4", "B4"))
    old, new = (data[np.random.default_rng(0).permutation(len(data))] for data in (old, new))
    model, record = calibration.calibrate(
        old[:100], axis, calibration.Options(factors=9, preprocess="snv+d1")
    )
    new, errors = new[~np.isin(new.ids, old.ids[:100])], []
    pool, test = new[:30], new[30:]
    for options in Options(), Options("published"):
        known = model, record.clean(), []
        rows = updating.rank(*known, lesson(pool, 0), pool.spectra, pool.spectra[:0], 3, options)
        updated = updating.build(*known, Lesson(1, pool.spectra, pool[np.array(rows)]), options).model
        errors.append(
            np.sqrt(np.mean((updated.score(test.spectra).value[:, 0] - test.values["protein"]) ** 2))
        )
    assert errors[0] < 0.75 * errors[1]


@settings(max_examples=12)
@given(
    st.sampled_from([4, 7, 19, 61, 130]),
    st.sampled_from([1e-4, 1, 1e4]),
    st.sampled_from([3, 22]),
    st.booleans(),
)
def test_any_axis_and_scale_give_a_sound_model(points, scale, count, published):
    chance = np.random.default_rng(points)
    x = np.linspace(0, 1, points)

    def material(rows, shift):
        amounts = chance.normal(size=(rows, 2))
        spectra = x + 0.02 * amounts @ [np.sin(3 * x), np.cos(5 * x)] + chance.normal(0, 1e-4, (rows, points))
        return Labelled(
            tuple(map(str, range(rows))), scale * (spectra + shift * x**2), {"y": amounts[:, 0] / scale}
        )

    options = calibration.Options(factors=2, preprocess="none")
    model, record = calibration.calibrate(material(15, 0), Axis(1000 + x), options)
    new, options = material(40, 0.1), Options("published" if published else "default", factors="aic")
    updated = updating.build(model, record.clean(), [], lesson(new[:25], count), options).model
    updated.check()
    assert np.abs(updated.score(new.spectra).value[:, 0] - new.values["y"]).mean() < 0.2 / scale
