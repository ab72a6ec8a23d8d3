"""Updating: the default method beside the published one on public data, and the time that an update takes."""

import sys
import tempfile
import time
from dataclasses import replace
from functools import reduce
from operator import add
from pathlib import Path
from statistics import geometric_mean

import numpy as np

from monitor.chemometrics import archive, calibration, episodes, updating
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import WARNING, Model
from monitor.chemometrics.updating import Lesson, Options
from tests.benchmarks.bench_calibration import simulated
from tests.benchmarks.measure import best_time, cost, show
from tests.shared import data_set

SHIFTS = [  # data set, property, what changes, from, to, calibration size, episode size
    ("corn", "protein", "instrument", ["m5"], ["mp5"], 40, 20),
    ("corn", "moisture", "instrument", ["m5"], ["mp6"], 40, 20),
    ("corn", "oil", "instrument", ["mp6"], ["m5"], 40, 20),
    ("corn", "starch", "instrument", ["mp5"], ["m5"], 40, 20),
    ("tablets", "assay", "instrument", [1], [2], 150, 40),
    ("tablets", "assay", "instrument", [2], [1], 150, 40),
    ("wheat", "protein", "instrument", ["A2"], ["B4"], 120, 40),
    ("wheat", "protein", "instrument", ["B2"], ["A2"], 120, 40),
    ("milk", "protein", "week", [1], [6, 7, 8], 200, 100),
    ("milk", "lactose", "week", [1], [6, 7, 8], 200, 100),
    ("wulfert", "water", "temperature", [30, 40], [60, 70], 30, 20),
]
# Samples whose spectrum or reference value is known to be wrong, and would decide any RMSEP.
FAULTY = [f"cal{n:03}" for n in (19, 122, 126, 127)] + ["20140017", "20140190"]
FAULTY += [f"test{n:03}" for n in (11, 145, 267, 294, 295, 313, 341, 342, 343)]
SEEDS = range(100, 108)
COLUMNS = [
    "/ none",
    "/ publ. 3",
    "/ publ. 6",
    "old",
    "stated",
    "within 1.5",
    "covered",
    "flagged",
    "band seen",
]
COLUMNS += ["passed", "x10 passed"]
PUBLISHED = Options("published")


def material(source, names, column, cells):
    parts = [data_set(source, *names, **{column: cell}) for cell in cells]
    data = reduce(add, [part for _, part in parts]).having(names[0])
    if column != "instrument":  # only instruments measure the same samples
        data = replace(data, ids=tuple(f"{cells[0]}-{n}" for n in range(len(data))))
    return parts[0][0], data[~np.isin(data.ids, FAULTY)]


def rmsep(model, data, name):
    return np.sqrt(np.nanmean((model.score(data.spectra).value[:, 0] - data.values[name]) ** 2))


def trial(source, name, column, before, after, size, episode, seed):
    chance = np.random.default_rng(seed)
    (axis, old), (_, new) = (material(source, [name], column, cells) for cells in (before, after))
    old, new = old[chance.permutation(len(old))], new[chance.permutation(len(new))]
    new = new[~np.isin(new.ids, old.ids[:size])]
    model, record = calibration.calibrate(old[:size], axis, calibration.Options())
    known, old, pool, new = record.clean(), old[size:][:200], new[:episode], new[episode:][:200]

    def requested(count, options):
        unlabelled = Lesson(1, pool.spectra, pool[:0])
        rows = updating.rank(model, known, [], unlabelled, pool.spectra, pool.spectra[:0], count, options)
        return pool[np.sort(rows)]

    def build(references, options):
        return updating.build(model, known, [], Lesson(1, pool.spectra, references), options)

    three = requested(3, Options())
    candidate, mistyped = (
        build(three, Options()),
        replace(three, values={name: three.values[name] * [1, 10, 1]}),
    )
    ours, scores, truth = (
        rmsep(candidate.model, new, name),
        candidate.model.score(new.spectra),
        new.values[name],
    )
    rivals = [model, *(build(requested(count, PUBLISHED), PUBLISHED).model for count in (3, 6))]
    stated = candidate.model.domains[-1].predictors[name].error / ours
    band = np.exp(-0.5 * ((np.linspace(0, 1, len(axis.x)) - chance.uniform(0.1, 0.9)) / 0.015) ** 2)
    return (
        *(ours / rmsep(rival, new, name) for rival in rivals),
        rmsep(candidate.model, old, name) / rmsep(model, old, name),
        stated,
        1 / 1.5 <= stated <= 1.5,
        np.mean((scores.low[:, 0] <= truth) & (truth <= scores.high[:, 0])),
        np.mean(scores.level > WARNING),
        np.mean(candidate.model.score(new.spectra + band * new.spectra.std(axis=0).mean()).level > WARNING),
        candidate.passed,
        build(mistyped, Options()).passed,
    )


def averaged(rows):
    """Ratios by the geometric mean, and shares by the plain one."""
    columns = np.transpose(rows)
    return [*map(geometric_mean, columns[:5]), *columns[5:].mean(axis=1)]


def sudden_changes():
    print(" " * 34, *(f"{title:>10}" for title in COLUMNS))
    rows = []
    for shift in SHIFTS:
        rows.append(averaged([trial(*shift, seed) for seed in SEEDS]))
        source, name, _, before, after, *_ = shift
        label = f"{source} {name}, {before[0]} to {after[0]}"
        print(f"  {label:32}", *(f"{figure:10.3f}" for figure in rows[-1]), flush=True)
    print(f"  {'all':32}", *(f"{figure:10.3f}" for figure in averaged(rows)))


def replay(model, known, stream, every, options):
    """RMSEP as first reported, with a refit after each 50 samples from every so many of those before."""
    errors, truth = [], np.column_stack(list(stream.values.values()))
    for start in range(0, len(stream), 50):
        checks = stream[every // 2 : start : every]
        candidate = updating.build(model, known, [], Lesson(0, stream.spectra[:0], checks), options)
        model = candidate.model if candidate.passed else model
        errors.append(model.score(stream.spectra[start : start + 50]).value - truth[start : start + 50])
    return geometric_mean(np.sqrt(np.nanmean(np.vstack(errors) ** 2, axis=0)))


def drift():
    names, ratios = ["protein", "fat", "lactose"], []
    (axis, first), (_, stream) = (material("milk", names, "week", weeks) for weeks in ([1], range(2, 9)))
    for seed in SEEDS[:3]:
        rows = np.random.default_rng(seed).permutation(len(first))[:250]
        model, record = calibration.calibrate(first[rows], axis, calibration.Options())
        ways = (20, Options()), (10**6, Options()), (20, PUBLISHED), (10, PUBLISHED)
        ours, *theirs = (replay(model, record.clean(), stream, *way) for way in ways)
        ratios.append(ours / np.array(theirs))
    rivals = "no update", "the published method", "the published method with every 10th"
    for rival, column in zip(rivals, np.transpose(ratios), strict=True):
        show(f"milk's drift, every 20th sample / {rival}", geometric_mean(column), "")


def changed(data, centre):
    band = np.exp(-0.5 * ((np.linspace(0, 1, data.spectra.shape[1]) - centre) / 0.02) ** 2)
    return replace(data, spectra=data.spectra + 0.2 * band)


def one_step(folder, step):
    """In a process of its own, so that start-up and peak memory are its alone."""
    model, known, new = archive.unpack(Path(folder, "case").read_bytes(), tuple[Model, Labelled, Labelled])
    lesson = Lesson(1, new.spectra, new[:3])
    if step == "build":
        updating.build(model, known, [], lesson, Options())
    else:
        updating.rank(model, known, [], lesson, new.spectra[3:], new.spectra[:0], 5, Options())


def speed():
    for count, seconds in (500, 5), (5000, 90):
        axis, data = simulated(count + 500, 1000)
        model, record = calibration.calibrate(
            data[:count], axis, calibration.Options(factors=15, preprocess="d1")
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "case").write_bytes(
                archive.pack((model, record.clean(), changed(data[count:], 0.4)))
            )
            built, ranked = (
                cost([sys.executable, "-m", __name__, folder, step]) for step in ("build", "rank")
            )
        show(f"a candidate, {count} x 1000 calibration spectra", built.seconds, "s", at_most=seconds)
        show("and its peak memory", built.megabytes, "MB", at_most=1000)
        show("five requests out of 500 spectra", ranked.seconds, "s")

    directions, spent = episodes.directions(model, changed(data[:1000], 0.4).spectra), []
    for count in 1000, 100_000:
        start, known = time.perf_counter(), directions[:0]
        for first in range(0, count, 1000):
            rows = episodes.assign(directions, first + np.arange(1000), known, 10)
            known = directions[rows == 0].mean(axis=0, keepdims=True)
        spent.append((time.perf_counter() - start) / count)
    show("grouping a flag: among 100,000 / among 1,000", spent[1] / spent[0], "", at_most=1.2)


def scoring():
    axis, data = data_set("corn", "moisture", "oil", "protein", "starch", instrument="m5")
    plain, record = calibration.calibrate(data, axis, calibration.Options())
    model = plain
    for episode in range(1, 5):
        new = changed(data, episode / 5)
        model = updating.build(
            model, record.clean(), [], Lesson(episode, new.spectra, new[:3]), Options()
        ).model
    cases = (
        ("one domain", plain, data),
        ("the newest of five", model, new),
        ("the oldest of five", model, data),
    )
    for label, scorer, part in cases:
        batch = np.tile(part.spectra, (25, 1))
        alone, together = (
            best_time(lambda s=scorer, x=x: s.score(x), 9) / len(x) for x in (batch[:1], batch)
        )
        show(f"scoring four properties in {label}: alone", alone * 1e6, "µs")
        show("and in a batch, per spectrum", together * 1e6, "µs")


def main():
    sudden_changes()
    drift()
    speed()
    scoring()


if __name__ == "__main__":
    one_step(*sys.argv[1:])
