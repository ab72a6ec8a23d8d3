import pytest

from storage.queries import results
from storage.records import Result
from tests.audited import sql
from tests.plant import material


def test_it_prints_a_head_that_a_later_run_accepts(audited):
    head = audited("verify").strip()
    assert head == "{}:{}".format(*audited.site.db.head())
    audited("note", "later")
    assert audited("verify", "--head", f" {head.upper()}\n").strip() != head
    assert "rewritten" in audited.error("verify", "--head", head[:-64] + "0" * 64)
    assert "SEQ:HASH" in audited.error("verify", "--head", head[:20])


def test_an_edited_prediction_fails_it_and_no_head_is_printed(audited):
    path = audited.site.db.path
    ((seq,),) = sql(path, "UPDATE prediction SET value = 9 WHERE n = 3 RETURNING seq", unguarded=True)
    done = audited.attempt("verify")
    assert (done.exit_code, done.stdout) == (1, "")
    assert f"Record {seq} (results" in done.stderr


@pytest.mark.parametrize("command", [["verify"], ["backup", "."]])
def test_a_database_that_has_gone_is_not_replaced_by_an_empty_one(plant, command, monkeypatch):
    monkeypatch.chdir(plant.root)
    plant.site.db.close()
    plant.site.db.path.unlink()
    assert "missing" in plant.error(*command)
    assert not plant.site.db.path.exists()


def test_every_result_recomputes_whatever_its_version_batch_or_fate(audited):
    audited.log(material(1, "alone"))
    count = len(audited.rows("history"))
    assert f"All {count} results come out" in audited.attempt("verify", "--recompute").stderr


@pytest.mark.parametrize(
    ("sample", "result", "prediction", "finding"),
    [
        ("s000", {}, {"value": 9.0}, "value of protein was reported as 9,"),
        ("s000", {}, {"q": 0.0}, "q of protein"),
        ("s000", {"status": "extrapolation"}, {}, "status was reported as extrapolation"),
        ("n000", {}, {"usable": True}, "reported as usable"),
    ],
)
def test_a_wrong_number_in_a_sound_chain_does_not_recompute(audited, sample, result, prediction, finding):
    db = audited.site.db
    (old,), number = results.latest(db, 1, results.Filter(sample)), db.next_id(Result)
    rows = [p._replace(result=number, **prediction) for p in old.predictions]
    db.append("results", [old.result._replace(id=number, **result), *rows], "forger")
    audited("verify")
    error = audited.error("verify", "--recompute")
    assert f"Result {number} " in error and finding in error and f"1 of {number} results differ" in error
