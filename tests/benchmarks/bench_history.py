"""Commands on a site with 100,000 results and on one with a million, start-up included."""

import shlex
import tempfile
from datetime import date, timedelta
from pathlib import Path

from tests.benchmarks import big_site
from tests.benchmarks.measure import compare, cost, show
from tests.plant import COMMAND

COUNTS = 100_000, 1_000_000


def main():
    roots = [big_site.shared(count).root for count in COUNTS]

    def run(words, what=None, at_most=None, repeats=3, status=0):
        command = [*COMMAND, *shlex.split(words)]
        costs = (min(cost(command, root, status) for _ in range(repeats)) for root in roots)
        compare(what or words, *costs, at_most)

    sample, day = big_site.sample_id(50_001), date.today() - timedelta(20)
    run("status", at_most=0.7, status=1)  # no daemon runs
    run("queue", at_most=0.7)
    run(f"trace {sample}", "trace", 0.7)
    run(f"history --sample {sample}", "history of one sample", 0.7)
    run(f"history --since {day} --until {day} --csv", "history of one day, as CSV", 0.7)
    for words in "history", "history --referenced", "history --status bad_scan", "events", "lab list":
        run(words)
    for words in (
        "episode list",
        "check list",
        "model list",
        "model show",
        "validate",
        "note trial",
        "run --once",
    ):
        run(words)
    run(f"explain {sample}", "explain")
    run(f"lab enter {sample} protein=99", "lab enter", repeats=1)
    run("acknowledge --all", repeats=1)
    run(f"lab discard {sample}", "lab discard", repeats=1)
    run(f"amend {sample} --void", "amend", repeats=1)
    for words, bar in [("history --json", 20), ("history --csv", 20), ("verify", COUNTS[-1] / 20_000)]:
        run(words, at_most=bar, repeats=2)
    for words in "verify --recompute", "backup copy.db":
        run(words, repeats=1)
    size()


def size(count=3000):
    """Each result is a record of its own, as a daemon logs them. What is left of a page is lost too."""
    for properties in ["protein"], ["protein", "oil"]:
        with tempfile.TemporaryDirectory() as folder:
            site = big_site.build(Path(folder), count, properties, batch=1, stride=1).site
            stored = "SELECT sum(length(y)) + (SELECT sum(length(data)) FROM blob) FROM spectrum"
            own = site.db.execute(stored).scalar()
            site.db.close()
            extra = (site.db.path.stat().st_size - own) / count / 1000
        show(
            f"size per result beyond its 120 points, for {' and '.join(properties)}", extra, "kB", at_most=1.5
        )
