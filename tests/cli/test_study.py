import json

import pytest
from click.testing import CliRunner

from monitor.cli import nirwatch
from monitor.demo.polyols import AXIS
from tests.plant import table_text
from tests.polyol_site import PROPERTY, samples


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def study(*arguments):
    return CliRunner().invoke(nirwatch, ["study", *arguments], catch_exceptions=False)


def test_two_tables_give_a_row_per_recipe_and_a_page_that_needs_no_other_file(tmp_path):
    for name, data in ("old.csv", samples(30, seed=0)), ("R&D.csv", samples(20, seed=1, family=2)):
        (tmp_path / name).write_text(table_text(data, PROPERTY, x=AXIS.x))
    done = study("old.csv", "R&D.csv", "--property", PROPERTY, "--splits", "1", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert {(row["selection"], row["samples"]) for row in rows} >= {
        ("duplex", 8),
        ("informative", 1),
        (None, 0),
    }
    assert {row["factors"] for row in rows} == {None, "kept", "aic", "icomp", "h-error"}
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert page.count('src="') == page.count('src="data:image/png') == 8
    assert "R&amp;D.csv" in page


def test_without_tables_it_says_that_the_polyols_are_simulated(tmp_path):
    done = study("--splits", "1", "--report", "polyols.html")
    assert "simulated" in done.stderr
    assert "simulated" in (tmp_path / "polyols.html").read_text(encoding="utf-8")


def test_one_table_is_not_enough():
    done = study("old.csv", "--property", PROPERTY)
    assert done.exit_code == 2
    assert "Name OLD, NEW and --property" in done.stderr
