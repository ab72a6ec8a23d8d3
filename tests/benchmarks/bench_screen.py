"""The screen in a real terminal of 160 x 48, with 100,000 results stored and with a million."""

import time
from itertools import count
from statistics import median
from threading import Event, Thread

from monitor.daemon.process import running
from tests.benchmarks import big_site
from tests.benchmarks.measure import load, show, usage
from tests.plant import X, material, spectrum_text
from tests.terminal import Terminal

TEXTS = [spectrum_text(y[::5], X[::5]) for y in material(500).spectra]
VIEWS = {"2": "minus", "3": "most wanted", "4": "Versions", "5": "Results", "6": "Unreadable", "1": "Latest"}


def main():
    for stored in 100_000, 1_000_000:
        print(f"{stored:,} results")
        plant = big_site.shared(stored)
        with running(plant.config):
            time.sleep(5)
            with Terminal("tui", cwd=plant.root, size=(160, 48)) as terminal:
                measure(plant, terminal, big_site.sample_id(stored - 1))


def measure(plant, terminal, latest):
    def watch(seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            terminal.read()

    def arrival(n):
        watch(0.5)
        plant.write(f"incoming/fresh{n}.csv", TEXTS[n])
        return terminal.see(f"fresh{n}")

    def slowest_view():
        return max(terminal.type(key) or terminal.see(words) for key, words in VIEWS.items())

    show("opening", terminal.see(latest), "s", at_most=2)
    show("from file to screen, median", median(map(arrival, range(9))), "s", at_most=0.5)
    show("the slowest view to open", slowest_view(), "s")
    stop = Event()
    (instrument := Thread(target=stream, args=[plant, stop])).start()
    watch(10)
    show("  at 100 results a second", slowest_view(), "s")
    memory = usage(terminal.process).megabytes
    watch(20)
    stop.set()
    instrument.join()
    watch(5)
    show("idling", load(terminal.process, watch), "% core", at_most=2)
    show("memory", memory, "MB")
    show("  a minute and 2,000 results later", usage(terminal.process).megabytes, "MB")


def stream(plant, stop):
    start = time.monotonic()
    for n in count():
        if stop.wait(start + n / 100 - time.monotonic()):
            return
        plant.write(f"incoming/flow{n}.csv", TEXTS[n % len(TEXTS)])
