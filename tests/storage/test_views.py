import re
from pathlib import Path
from statistics import fmean

import pytest

from storage.views import VIEWS
from tests.central import execute

PAGE = (Path(__file__).parents[2] / "docs/audit.md").read_text(encoding="utf-8")


@pytest.fixture(params=["site", "postgresql"])
def url(audited, request):
    if request.param == "site":
        return f"sqlite:///{audited.site.db.path}"
    audited("mirror", address := request.getfixturevalue("postgres"))
    return address


def test_the_view_of_predictions_agrees_with_history(audited, url):
    own, numbers = ["sample_id", "status", "model", "amended", "withdrawn"], ["value", "low", "usable", "q"]
    expected = [
        (row["id"], name, *map(row.get, own), *map(prediction.get, numbers))
        for row in audited.rows("history")
        for name, prediction in row["predictions"].items()
    ]
    query = f"SELECT result, property, {', '.join(own + numbers)} FROM prediction_history"
    assert sorted(execute(url, query)) == sorted(expected)


def test_the_manuals_five_queries_answer_their_questions(audited, url):
    queries = re.findall(r"```sql\n(.*?)```", PAGE.replace("lot17", "s001"), re.DOTALL)
    batch, withdrawn, flagged, errors, versions = (execute(url, query) for query in queries)
    standing = [row for row in audited.rows("history", "--references") if not row["amended"]]

    assert [(row[1], row[-1]) for row in batch] == [("oil", False), ("protein", False)]
    assert [(row[1], row[3]) for row in withdrawn] == [(f"m00{n}", "protein") for n in range(4)]
    count = sum(row["status"] not in ("ok", "warning") for row in standing)
    assert sum(results * float(share) for *_, results, share in flagged) == pytest.approx(count)
    pairs = [p for row in standing if (p := row["predictions"].get("protein")) and p["reference"]]
    bias = fmean(p["reference"] - p["value"] for p in pairs)
    assert [row[1:] for row in errors] == [(1, "protein", False, 4, pytest.approx(bias))]
    assert [row[1] for row in versions] == [1, 2, 3, 4]
    assert [row[3] for row in versions] == [row[2] for row in versions[1:]] + [None]


def test_the_manual_names_every_view_and_column(plant):
    for view in VIEWS:
        names = plant.site.db.execute(f"SELECT * FROM {view}").keys()
        assert [name for name in (view, *names) if f"`{name}`" not in PAGE] == []
