import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from monitor.chemometrics import episodes
from monitor.chemometrics.episodes import STRAY
from monitor.chemometrics.model import WARNING
from tests.polyol_site import build, calibrated, lesson, samples, with_second_family

AXES = np.eye(8)


def grouped(model, data, known=()):
    flags = np.flatnonzero(model.score(data.spectra).level > WARNING)
    means = np.array([episodes.directions(model, part.spectra).mean(axis=0) for part in known])
    return episodes.assign(episodes.directions(model, data.spectra[flags]), flags, means, 10).tolist()


def test_an_episode_opens_at_the_tenth_alike_flag_and_takes_the_nine_before():
    assert grouped(calibrated()[0], samples(9, seed=1, family=2)) == [STRAY] * 9
    assert grouped(calibrated()[0], samples(10, seed=1, family=2)) == [0] * 10


def test_alike_flags_that_are_far_apart_stay_strays():
    alike = np.tile(AXES[0], (100, 1))
    assert set(episodes.assign(alike, 6 * np.arange(100), AXES[:0], 10)) == {STRAY}
    assert set(episodes.assign(alike, 5 * np.arange(100), AXES[:0], 10)) == {0}


def test_two_unrelated_changes_in_turn_are_two_episodes():
    both = samples(15, seed=1, family=2) + samples(15, seed=2, band=1300)
    found = grouped(calibrated()[0], both[np.arange(30).reshape(2, 15).T.ravel()])
    assert found == [0, 1] * 15


def test_a_flag_joins_the_known_episode_that_it_resembles():
    known = samples(10, seed=1, band=1300), samples(10, seed=2, family=2)
    later = samples(1, seed=3, family=2) + samples(1, seed=4, band=1300) + samples(1, seed=5, band=1850)
    assert grouped(calibrated()[0], later, known) == [1, 0, STRAY]


def test_a_band_on_top_of_a_learnt_change_is_a_new_episode():
    learnt = samples(20, seed=1, family=2)
    assert grouped(with_second_family(), samples(12, seed=2, family=2, band=1300), [learnt]) == [1] * 12


def test_chance_flags_of_old_and_learnt_material_never_add_up():
    stream = samples(4000, seed=2) + samples(6000, seed=3, family=2)
    found = grouped(with_second_family(), stream, [samples(20, seed=1, family=2)])
    assert len(found) >= 10
    assert set(found) == {STRAY}


def test_five_changes_in_a_row_are_five_episodes_and_old_material_can_return():
    model, lessons, changes = calibrated()[0], [], []
    for number, band in enumerate([1150, 1300, 1620, 1850, 2150], 1):
        data = samples(20, seed=number, band=band)
        assert grouped(model, data, changes) == [number - 1] * 20
        candidate = build(lesson(data, episode=number), model, lessons)
        assert candidate.passed
        model, lessons, changes = candidate.model, [*lessons, lesson(data, episode=number)], [*changes, data]
    for domain, band in enumerate([None, 1150, 1300, 1620, 1850, 2150]):
        scores = model.score(samples(50, seed=9, band=band).spectra)
        assert set(scores.domain) == {domain}
        assert scores.usable.mean() >= 0.9


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 6)), max_size=80), st.integers(1, 20))
def test_flags_in_batches_are_grouped_as_they_are_all_at_once(flags, batch):
    kinds, gaps = np.array(flags, dtype=int).reshape(-1, 2).T
    directions, positions, size = AXES[kinds], np.cumsum(gaps), 4
    found = np.full(len(kinds), STRAY)
    for start in range(0, len(kinds), batch):
        recent = positions > positions[start] - episodes.window(size)
        rows = np.flatnonzero(recent & (found == STRAY) & (np.arange(len(kinds)) < start + batch))
        known = np.array([directions[found == n].mean(axis=0) for n in range(found.max() + 1)])
        found[rows] = episodes.assign(directions[rows], positions[rows], known, size)
    assert found.tolist() == episodes.assign(directions, positions, AXES[:0], size).tolist()
