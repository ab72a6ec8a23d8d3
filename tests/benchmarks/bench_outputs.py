"""How fast the outputs deliver, and what they cost the daemon while their receivers are dead."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median

from monitor.outputs import Outputs
from monitor.workflows import alarms
from storage import positions
from tests import central
from tests.benchmarks import big_site
from tests.benchmarks.measure import best_time, cost, show
from tests.plant import COMMAND, Plant, material, spectrum_text

COUNT = 50_000
FILES = 400
DEAD = '[results]\nfolder = "outgoing"\n[alarms]\ncommand = ["sleep", "600"]'


def main():
    with tempfile.TemporaryDirectory() as folder:
        rates(big_site.build(Path(folder, "big"), COUNT, ("protein", "oil"), stride=1))
        latency(Path(folder))


def rates(plant):
    def mirror(what, url):
        seconds, megabytes = cost([*COMMAND, "mirror", url], plant.root)
        show(f"mirror to {what}, two properties and 120 points", COUNT / seconds, "per s", at_least=5000)
        show("  peak memory", megabytes, "MB")

    mirror("SQLite", "sqlite:///central.db")
    if os.environ.get(central.SERVER):
        with central.postgres_database() as url:
            mirror("PostgreSQL", url)
    else:
        print(f"  PostgreSQL is left out: set {central.SERVER} to a server's URL")
    for form in ("csv", "json"):
        plant.configure(f'[results]\nfolder = "outgoing"\nformat = "{form}"')
        positions.advance(plant.site.db, "results folder", 0)
        show(f"results folder, {form}", COUNT / best_time(lambda: _drain(plant), 1), "per s")
    plant.site.db.close()


def _drain(plant):
    with Outputs(plant.config) as outputs:
        outputs.drain()


def latency(folder):
    """Two daemons take turns, so that whatever else the machine does falls on both."""
    with ExitStack() as stack:
        daemons = [stack.enter_context(_daemon(folder / name, name == "dead")) for name in ("plain", "dead")]
        data, times = material(FILES), ([], [])
        for name, y in zip(data.ids, data.spectra, strict=True):
            for (plant, process), taken in zip(daemons, times, strict=True):
                text, start = spectrum_text(y), time.perf_counter()
                (plant.incoming / f"{name}.csv").write_text(text)
                process.stdout.readline()
                taken.append(time.perf_counter() - start)
                time.sleep(0.03)
    plain, dead = map(median, times)
    show("median time from file to record, no outputs", 1000 * plain, "ms")
    show("  with all three on and their receivers dead", dead / plain, "x", at_most=1.2)


@contextmanager
def _daemon(root, outputs):
    root.mkdir()
    plant = Plant(root)
    plant.calibrate()
    with ExitStack() as stack:

        def start(*words):
            process = stack.enter_context(
                plant.start(*words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.terminate)
            return process

        if outputs:
            plant.configure(DEAD)
            plant.write("outgoing", "a file where the folder should be")
            alarms.raise_(plant.site, "trial", "Something for the command to hang on.")
            silent = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            start("mirror", f"postgresql://127.0.0.1:{silent.getsockname()[1]}/nir", "--follow")
        stack.callback(plant.site.db.close)
        yield plant, start("run", "--json")
