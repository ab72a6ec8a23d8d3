"""The learning step on one long episode of 120-point spectra."""

import tempfile
import time
import tracemalloc

from tests.benchmarks.measure import best_time, show
from tests.plant import CHANGES, Plant, material


def main():
    for count in 1000, 100_000:
        with tempfile.TemporaryDirectory() as folder:
            plant = Plant(folder)
            plant.calibrate()
            for start in range(0, count, 1000):
                plant.log(material(1000, f"n{start}-", CHANGES[0]))
            start = time.perf_counter()
            plant.learn()
            show(
                f"{count:,} spectra: grouping and ranking, per spectrum",
                1e6 * (time.perf_counter() - start) / count,
                "µs",
            )
            show(f"{count:,} spectra: a step with nothing new", 1000 * best_time(plant.learn), "ms")
            plant.log(material(100, "more", CHANGES[0]))
            tracemalloc.start()
            plant.learn()
            show(
                f"{count:,} spectra: peak memory of a step with 100 more",
                tracemalloc.get_traced_memory()[1] / 2**20,
                "MB",
            )
            tracemalloc.stop()
            plant.site.db.close()
