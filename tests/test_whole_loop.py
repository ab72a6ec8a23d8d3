"""The real daemon, as a process of its own, on real spectra."""

import subprocess
from contextlib import contextmanager
from functools import partial
from statistics import geometric_mean

import numpy as np

from monitor.chemometrics.labelled import Labelled
from tests import waiting
from tests.plant import spectrum_text, table_text
from tests.shared import data_set

until = partial(waiting.until, seconds=90, pause=0.1)


@contextmanager
def running(plant):
    daemon = plant.start("run", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield
        daemon.terminate()
        assert daemon.wait(60) == 0
    finally:
        daemon.kill()


def measure(plant, axis, data):
    """Returns their results, once they are logged."""
    for name, y in zip(data.ids, data.spectra, strict=True):
        plant.write(f"incoming/{name}.csv", spectrum_text(y, axis.x))
    sources = {f"{name}.csv" for name in data.ids}
    until(lambda: sources <= {row["source"] for row in plant.rows("history")})
    return [row for row in plant.rows("history") if row["source"] in sources]


def test_corn_on_another_instrument_is_flagged_asked_for_answered_and_repaired(plant):
    names = ["moisture", "oil", "protein", "starch"]
    (axis, m5), (_, mp5) = (data_set("corn", *names, instrument=name) for name in ("m5", "mp5"))
    order = np.random.default_rng(0).permutation(80)
    stream, others = mp5[order[40:60]], mp5[order[60:]]
    table = plant.write("m5.csv", table_text(m5[order[:40]], *names, x=axis.x))
    plant("calibrate", table, *(f"--property={name}" for name in names))
    before = plant.scores(others).value
    with running(plant):
        assert {row["status"] for row in measure(plant, axis, stream)} == {"new_variance"}
        until(lambda: len(plant.rows("queue")) == 5)
        plant.answer(stream, *names, count=3)
        until(lambda: plant.version() > 1)
        results = {row["sample_id"]: row["predictions"] for row in measure(plant, axis, others)}
    after, usable = (
        np.array([[results[sample][name][key] for name in names] for sample in others.ids])
        for key in ("value", "usable")
    )
    truth = np.column_stack([others.values[name] for name in names])
    left = np.linalg.norm(after - truth, axis=0) / np.linalg.norm(before - truth, axis=0)
    # The calibration for protein mostly survives the change, which leaves little to gain there.
    assert geometric_mean(left) < 0.5 and max(left) < 1
    assert usable.mean() >= 0.8


def test_two_products_with_replicates_and_a_check_sample(plant):
    plant.configure('[files]\npatterns = ["{product}/{sample}_{replicate}.csv"]\nchecks = ["glass*"]')
    axis, corn = data_set("corn", "protein", "moisture", instrument="m5")
    for product, name in ("feed", "protein"), ("seed", "moisture"):
        table = plant.write("m5.csv", table_text(corn[10:], name, x=axis.x))
        plant(
            "calibrate",
            table,
            *f"--property {name} --product {product} --factors 10 --preprocess none".split(),
        )
    chance = np.random.default_rng(0)

    def scans(spectrum, *names):
        return Labelled(names, spectrum + chance.normal(0, 2e-6, (len(names), len(spectrum))), {})

    def check(instrument, name):
        count, glass = len(plant.rows("check", "list")), data_set("corn_glass", instrument=instrument)[1]
        plant.write(f"incoming/{name}.csv", spectrum_text(scans(glass.spectra[0], name).spectra[0], axis.x))
        until(lambda: len(plant.rows("check", "list")) == count + 2)

    def lot(name):
        paths = [f"{product}/{name}_{n}" for product in ("feed", "seed") for n in (1, 2)]
        rows = measure(plant, axis, scans(corn.spectra[1], *paths))
        return {row["product"]: row["predictions"] for row in rows if row["scans"] == 2}

    with running(plant):
        check("m5", "glass monday")
        check("m5", "glass tuesday")
        sound = lot("a")
        check("mp5", "glass wednesday")
        failed = lot("b")
        check("m5", "glass thursday")
        mended = lot("c")
    assert {product: list(found) for product, found in sound.items()} == {
        "feed": ["protein"],
        "seed": ["moisture"],
    }
    assert abs(sound["feed"]["protein"]["mean"] - corn.values["protein"][1]) < 0.3
    verdicts = [
        [p["usable"] for found in day.values() for p in found.values()] for day in (sound, failed, mended)
    ]
    assert verdicts == [[True, True], [False, False], [True, True]]
    assert len(plant.rows("history")) == 12
