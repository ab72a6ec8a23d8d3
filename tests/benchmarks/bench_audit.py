"""The audit commands on a site with 100,000 results and one with a million, start-up included."""

import shutil
import tempfile
from datetime import date, timedelta
from pathlib import Path

from tests.benchmarks import big_site
from tests.benchmarks.measure import cost, show
from tests.plant import COMMAND


def main():
    with tempfile.TemporaryDirectory() as folder:
        for count in (100_000, 1_000_000):
            big_site.build(root := Path(folder, "site"), count).site.db.close()
            print(f"{count:,} results, of one property")
            commands(root, count)
            shutil.rmtree(root)
        print("5,000 results, each a record of its own, as a daemon logs them")
        for properties in (["protein"], ["protein", "oil"]):
            size(Path(folder, properties[-1]), properties)


def commands(root, count):
    sample, day = big_site.sample_id(count // 2), date.today() - timedelta(20)
    quick = {
        "history": ["history"],
        "history of one sample": ["history", "--sample", sample],
        "history of one day, as CSV": ["history", "--since", day, "--until", day, "--csv"],
        "history, the latest with reference values": ["history", "--referenced"],
        "history of a status that never came": ["history", "--status", "bad_scan"],
        "trace": ["trace", sample],
        "events": ["events"],
    }
    for what, words in quick.items():
        show(what, min(cost([*COMMAND, *words], root).seconds for _ in range(3)), "s", at_most=0.7)
    slow = {
        "history --json": {"at_most": 20},
        "history --csv": {"at_most": 20},
        "verify": {"at_most": count / 20_000},
        "verify --recompute": {},
        "backup copy.db": {},
    }
    for words, bar in slow.items():
        seconds, megabytes = cost([*COMMAND, *words.split()], root)
        show(words, seconds, "s", **bar)
        show("  peak memory", megabytes, "MB")


def size(root, properties, count=5000):
    """With spectra of 120 points. SQLite leaves unused what is too little of a page for one more."""
    site = big_site.build(root, count, properties, batch=1, stride=1).site
    stored = "SELECT sum(length(y)) + (SELECT sum(length(data)) FROM blob) FROM spectrum"
    own = site.db.execute(stored).scalar()
    site.db.close()
    extra = (site.db.path.stat().st_size - own) / count / 1000
    show(f"size per result beyond its spectrum, for {' and '.join(properties)}", extra, "kB", at_most=1.5)
    show("  verify", count / cost([*COMMAND, "verify"], root).seconds, "per s")
