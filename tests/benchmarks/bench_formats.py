"""Reading a spectrum of each format, a large table, and a table that grows."""

import io
import time

import numpy as np

from monitor import formats
from monitor.formats.conform import conform
from monitor.spectrum import Axis
from tests.benchmarks.measure import best_time, show
from tests.formats import writers


def microseconds(call, times=100):
    return 1e6 * best_time(lambda: [call() for _ in range(times)], repeats=7) / times


def single_spectra():
    x = np.arange(1100.0, 2500, 2)
    y = 0.5 + 0.3 * np.sin(x / 90) + np.random.default_rng(0).normal(0, 1e-4, len(x))
    for name, write in writers.EVERY_FORMAT.items():
        data = write(x, y)
        cost = microseconds(lambda data=data: formats.read(data, "sample.x"), 20)
        show(f"700 points: {name}", cost, "µs", at_most=None if name in ("OPUS", "xlsx") else 1000)
    axis, (spectrum,) = Axis(x), formats.read(writers.two_columns(x, y), "sample.csv").spectra
    show("conform, on the model's axis", microseconds(lambda: conform([spectrum], axis)), "µs")
    spectrum.x_unit, other = "nm", Axis(1e7 / x[-2:0:-1] + 0.5, "cm-1")
    show("conform, from nm to cm-1", microseconds(lambda: conform([spectrum], other)), "µs")


def large_table(rows=10_000, points=1000):
    lines = io.BytesIO()
    np.savetxt(lines, np.random.default_rng(0).uniform(0, 1.5, (100, points)), "%.6f", ",")
    values = lines.getvalue().splitlines(keepends=True)
    header = ",".join(["sample_id", *map(str, range(1000, 1000 + points))]).encode() + b"\n"
    data = header + b"".join(b"s%d,%b" % (n, values[n % 100]) for n in range(rows))
    columns = range(1, points + 1)
    theirs = best_time(lambda: np.loadtxt(io.BytesIO(data), delimiter=",", skiprows=1, usecols=columns))
    ours = best_time(lambda: formats.read(data, "table.csv"))
    show(f"a table of {rows:,} x {points:,}", ours, "s")
    show("  over numpy.loadtxt", ours / theirs, "x", at_most=1.5)

    resume, grown = formats.read(data, "table.csv").resume, data + b"new," + values[0]
    start = time.perf_counter()
    (_,) = formats.read(grown, "table.csv", resume=resume).spectra
    show("  one more row", 1000 * (time.perf_counter() - start), "ms")


def main():
    single_spectra()
    large_table()
