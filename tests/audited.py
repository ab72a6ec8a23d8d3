"""A plant with a past worth auditing, and ways to meddle with it."""

import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from monitor.workflows.learning import learn
from tests.plant import CHANGES, Plant, material


def sql(path, *statements, unguarded=False):
    """The last one's rows. `unguarded` puts the triggers back afterwards, as a careful forger would."""
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        listed = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
        triggers = listed if unguarded else []
        connection.executescript("BEGIN;" + "".join(f"DROP TRIGGER {name};" for name, _ in triggers) + "END")
        rows = [connection.execute(statement).fetchall() for statement in statements][-1]
        connection.executescript("BEGIN;" + "".join(f"{text};" for _, text in triggers) + "END")
    return rows


def restore(plant, backup):
    """As docs/audit.md says."""
    settings, path = plant.config.read_text(), plant.site.settings.database
    plant.site.db.close()
    for file in plant.root.glob(f"{path.name}*"):
        file.unlink()
    shutil.copy(backup, path)
    plant.configure(settings)


_made = {}


@pytest.fixture
def audited(plant, tmp_path_factory):
    """New material is learnt as version 2, which scores m000 to m003 and is then withdrawn, because the
    value of `plant.past.corrected` is corrected. s001 is amended to t001, s002 is void, and `cup` is empty.
    """
    if not _made:
        first = Plant(tmp_path_factory.mktemp("audited"))
        _made.update(past=_live(first), copy=first("backup", first.root).strip())
        first.site.db.close()
    restore(plant, _made["copy"])
    plant.past = _made["past"]
    return plant


def _live(plant):
    plant.calibrate("protein", "oil")
    plant.log(material(6))
    plant.log(type(one := material(1))(("cup",), 0 * one.spectra, {}))
    plant.log(new := material(16, "n", CHANGES[0]))
    learn(plant.site)
    truth = dict(zip(new.ids, new.values["protein"].round(2).tolist(), strict=True))
    asked = [row["sample_id"] for row in plant.rows("queue") if row["sample_id"] in truth][:4]
    plant("queue", "sent", asked[0], "--who", "Ann")
    table = plant.write("lab.csv", "sample_id,protein\n" + "".join(f"{a},{truth[a]}\n" for a in asked))
    plant("lab", "import", table)
    learn(plant.site)
    plant.log(material(4, "m", CHANGES[0]))
    first, second = truth[asked[0]], round(truth[asked[0]] + 0.05, 2)
    plant("lab", "enter", asked[0], f"protein={second}", "--who", "Bo", "--why", "retested")
    learn(plant.site)
    plant("amend", "s001", "--sample-id", "t001", "--why", "mistyped")
    plant("amend", "s002", "--void")
    return SimpleNamespace(asked=asked, corrected=asked[0], first=first, second=second)
