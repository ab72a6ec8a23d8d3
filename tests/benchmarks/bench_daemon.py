"""The daemon beside a plain monitor, on text files of 700 points; then with 200,000 files behind it."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np

from monitor.chemometrics.options import Options
from monitor.workflows import calibrate
from tests.benchmarks.bench_calibration import simulated
from tests.benchmarks.bench_updating import changed
from tests.benchmarks.measure import load, show, usage
from tests.plant import COMMAND, Plant, material, spectrum_text, table_text

DAEMON = [*COMMAND, "run", "--json"]
PLAIN = [sys.executable, Path(__file__).with_name("plain_monitor.py")]
BACKLOG, LIVE, OLD_FILES = 10_000, 200, 200_000
AXIS, DATA = simulated(1000, 700)


def main():
    with tempfile.TemporaryDirectory() as folder:
        side_by_side(Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        long_run(Plant(folder))


def side_by_side(folder):
    sites = [(PLAIN, one_equation), (DAEMON, one_equation), (DAEMON, five_domains)]
    texts = [spectrum_text(y, AXIS.x) for y in DATA.spectra[-500:]]
    with ExitStack() as stack:
        monitors, rates = [], []
        for n, (command, prepare) in enumerate(sites):
            (root := folder / str(n)).mkdir()
            prepare(plant := Plant(root))
            plant.site.db.close()
            for number in range(BACKLOG):
                plant.write(f"incoming/old{number}.csv", texts[number % len(texts)])
            os.sync()
            time.sleep(5)
            start = time.perf_counter()
            monitors.append((plant, process := stack.enter_context(running(command, root))))
            await_results(process, BACKLOG)
            rates.append(BACKLOG / (time.perf_counter() - start))
        time.sleep(10)  # for the learning that follows a backlog
        # They take turns, so that whatever else the machine does falls on all.
        turns = [[latency(*one, f"new{n}", texts[n]) for one in monitors] for n in range(LIVE)]
        memory = usage(monitors[-1][1]).megabytes
    theirs, ours, large = map(median, zip(*turns, strict=True))
    show(f"backlog of {BACKLOG:,}, from the start of the process", rates[1], "files/s")
    show("  over the plain monitor's rate", rates[1] / rates[0], "x", at_least=8)
    show("  its time with four properties and five domains", rates[1] / rates[2], "x", at_most=2)
    show("median time from file to durable record", 1000 * ours, "ms")
    show("  over the plain monitor's", ours / theirs, "x", at_most=0.75)
    show("  with four properties and five domains", large / ours, "x", at_most=2)
    show("memory, with four properties and five domains", memory, "MB", at_most=150)


def one_equation(plant):
    table = plant.write("table.csv", table_text(DATA[:150], "y", x=AXIS.x))
    calibrate.calibrate(plant.site, table, ["y"], Options(factors=10, preprocess="none"))


def five_domains(plant):
    """The files that follow are of the oldest, which is tried last."""
    chance, names = np.random.default_rng(0), ["a", "b", "c", "d"]
    values = {
        name: DATA.spectra @ chance.normal(size=700) + chance.normal(0, 0.01, len(DATA)) for name in names
    }
    data = replace(DATA, values=values)
    calibrate.calibrate(plant.site, plant.write("table.csv", table_text(data[:150], *names, x=AXIS.x)), names)
    for episode in range(1, 5):
        new = changed(data[100 + 50 * episode :][:30], episode / 5)
        plant.log_file("new.csv", table_text(new, x=AXIS.x))
        for _ in "update", "confirmation":
            plant.learn()
            plant.answer(new, *names)
        plant.learn()
    assert len(plant.site.active().model.domains) == 5


def long_run(plant):
    """Spectra of 120 points, all in one folder."""
    plant.calibrate()
    plant.site.db.close()
    texts, memory = [spectrum_text(y) for y in material(500).spectra], []
    with running(DAEMON, plant.root) as daemon:
        for first in range(0, OLD_FILES, 500):
            for number, text in enumerate(texts, first):
                (plant.incoming / f"{number}.csv").write_text(text)
            await_results(daemon, len(texts))
            memory.append(usage(daemon).megabytes)
        time.sleep(10)  # until the last have settled
    show(f"memory after {OLD_FILES // 4:,} spectra", memory[len(memory) // 4], "MB")
    show(f"  and after {OLD_FILES:,}", memory[-1], "MB", at_most=150)
    start = time.perf_counter()
    plant.write("incoming/meanwhile.csv", texts[0])
    with running(DAEMON, plant.root) as daemon:
        await_results(daemon, 1)
        show(
            "a restart among those files, until its first result", time.perf_counter() - start, "s", at_most=3
        )
        time.sleep(10)
        show("idling among them", load(daemon, time.sleep, 120), "% core", at_most=3)


@contextmanager
def running(command, root):
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def await_results(process, count):
    for _ in range(count):
        assert process.stdout.readline(), "the monitor has ended"


def latency(plant, process, name, text):
    time.sleep(0.03)
    start = time.perf_counter()
    (plant.incoming / f"{name}.csv").write_text(text)
    await_results(process, 1)
    return time.perf_counter() - start
