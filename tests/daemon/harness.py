"""The real daemon with short waits: in a thread or, run as a module, as the `nirwatch` command."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import Thread
from unittest.mock import patch

from monitor.daemon.learner import Learner
from monitor.daemon.limits import Limits
from monitor.daemon.loop import Daemon
from monitor.daemon.once import Once
from monitor.workflows.site import Site
from storage.queries import results
from storage.records import Alarm, Refusal
from tests.waiting import until

QUICK = Limits(settle=0.15, tick=0.04, outage=0.1, retry=0.1, low_disk_bytes=0)
NEVER = 3600  # as a settle time: whatever is logged did not wait for it


def logged(plant):
    """The sample ids of standing results, in the order in which they were logged."""
    found = results.history(plant.site.db, results.Filter(standing=True))
    return [one.result.sample_id for one in sorted(found, key=lambda one: one.result.id)]


def values(plant):
    found = results.history(plant.site.db, results.Filter(standing=True))
    return {one.result.sample_id: one.predictions[0].value for one in found}


def truth(plant, data):
    return dict(zip(data.ids, plant.scores(data).value[:, 0], strict=True))


def refusals(plant):
    return [(one.source, one.reason) for one in plant.site.db.find(Refusal)]


def steps(plant, key):
    return [one.state for one in plant.site.db.find(Alarm) if one.key == key]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@contextmanager
def running(plant, learning=False, **limits):
    """Yields the daemon, once it has seen what is there, with its lines in `said` and results in `shown`."""
    said, shown, failures = [], [], []

    def run():
        try:
            daemon.run()
        except BaseException as failure:
            failures.append(failure)

    with Site(plant.config) as site, patch.object(Learner, "turn", Learner.turn if learning else _idle):
        daemon = Daemon(site, shown.extend, said.append, replace(QUICK, **limits))
        daemon.said, daemon.shown, thread = said, shown, Thread(target=run, daemon=True)
        thread.start()
        try:
            until(lambda: failures or (daemon.workers and _has_looked(daemon.workers["folder"])))
            if not failures:
                yield daemon
        finally:
            daemon.stop()
            thread.join(60)
            if failures:
                raise failures[0]
        assert not thread.is_alive()


def once(plant, **limits):
    """Returns the lines that it said."""
    said = []
    with Site(plant.config) as site:
        Once(site, lambda _: None, said.append, replace(QUICK, **limits)).run()
    return said


@contextmanager
def process(plant, *arguments, before="", env=None, **options):
    """`nirwatch run`, after the statements in `before`. It is killed at the end."""
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2]), **(env or {})}
    command = [sys.executable, "-m", "tests.daemon.harness", before, "run", *arguments]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, **options}
    with subprocess.Popen(command, cwd=plant.root, env=environment, **options) as child:
        try:
            yield child
        finally:
            child.kill()


def next_result(child):
    return json.loads(child.stdout.readline())


def _idle(*_):
    pass


def _has_looked(worker):
    return worker.folder.is_surveyed or worker.outage


if __name__ == "__main__":
    from monitor.cli import main, run

    run.Limits = lambda: QUICK
    real_turn, Learner.turn = Learner.turn, _idle
    exec(sys.argv.pop(1))
    main()
