import csv
import io
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from monitor.cli import nirwatch
from tests.plant import CHANGES, X, material, spectrum_text, table_text


def modules_after(*arguments, cwd=None):
    code = (
        "import sys, monitor.cli as c; c.nirwatch(sys.argv[1:], standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=cwd, capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_help_and_scoring_import_nothing_that_they_do_not_need(calibrated):
    assert not {"numpy", "sqlalchemy"} & modules_after("--help")
    calibrated.write("a.csv", spectrum_text(material(1).spectra[0]))
    assert not {"scipy", "sklearn", "matplotlib", "textual"} & modules_after(
        "score", "a.csv", cwd=calibrated.root
    )


def test_the_settings_are_found_by_option_or_variable_and_paths_are_relative_to_them(calibrated):
    config = str(calibrated.config)
    for words, variables in [(["--config", config], {}), ([], {"NIRWATCH_CONFIG": config})]:
        assert (
            '"version":1'
            in CliRunner().invoke(nirwatch, ["model", "show", "--json", *words], env=variables).stdout
        )


def test_init_never_overwrites_and_leaves_nothing_when_it_fails(plant):
    assert "exists already" in plant.error("init")
    other = plant.root / "other/nirwatch.toml"
    other.parent.mkdir()
    assert "not a folder" in plant.error("init", "--config", other, "--watch", plant.root / "unmounted")
    assert "inside the watched folder" in plant.error("init", "--config", other, "--watch", other.parent)
    assert list(other.parent.iterdir()) == []
    plant("init", "--config", other, "--watch", plant.incoming)
    assert plant.incoming.as_posix() in other.read_text()


@pytest.mark.parametrize(
    "words",
    [
        ["score", "a.csv"],
        ["model", "show"],
        ["lab", "import", "a.csv"],
        ["validate", "a.csv"],
        ["model", "report"],
    ],
    ids=" ".join,
)
def test_before_there_is_a_model_commands_say_how_to_get_one(plant, words, monkeypatch):
    monkeypatch.chdir(plant.write("a.csv", spectrum_text(X)).parent)
    assert "no model yet; run `nirwatch calibrate" in plant.error(*words)


def test_score_logs_nothing_and_exits_0_whatever_the_status(calibrated):
    data = material(1) + material(1, "n", CHANGES[0]) + material(1, "cup")
    data.spectra[2] = 0.001
    head, rows = (
        calibrated.site.db.head(),
        calibrated.rows("score", calibrated.write("t.csv", table_text(data))),
    )
    assert [row["status"] for row in rows] == ["ok", "new_variance", "bad_scan"]
    assert [[p["usable"] for p in row["predictions"].values()] for row in rows] == [[True], [False], []]
    assert calibrated.site.db.head() == head


def test_score_names_each_file_that_gives_no_result_and_scores_the_rest(calibrated):
    y = material(1).spectra[0]
    files = calibrated.write("short.csv", spectrum_text(y[:60], X[:60])), calibrated.root / "gone.csv"
    done = calibrated.attempt("score", *files, calibrated.write("good.csv", spectrum_text(y)), "--csv")
    assert done.exit_code == 1
    assert "short.csv: it covers 1100 to 1395, and the model needs 1100 to 1695 nm" in done.stderr
    assert "gone.csv: it cannot be opened" in done.stderr
    assert [row["sample_id"] for row in csv.DictReader(io.StringIO(done.stdout))] == ["good"]


def test_a_setting_says_what_an_unstated_signal_is(calibrated):
    y = material(1).spectra[0]
    (plain,) = calibrated.rows("score", calibrated.write("a.csv", spectrum_text(y)))
    calibrated.configure('[files]\nsignal = "reflectance"')
    bare = "".join(f"{1e7 / x!r};{100 * 10**-a!r}\n" for x, a in zip(X.tolist(), y.tolist(), strict=True))
    (converted,) = calibrated.rows("score", calibrated.write("b.txt", f"cm-1;value\n{bare}"))
    assert converted["predictions"]["protein"]["value"] == pytest.approx(
        plain["predictions"]["protein"]["value"]
    )


def test_inspect_shows_a_file_as_it_is_and_needs_no_site(tmp_path):
    (path := tmp_path / "lot 7.txt").write_text("nm\t%R\n" + "".join(f"{x}\t{x / 20}\n" for x in X[::-1]))
    out = CliRunner().invoke(nirwatch, ["inspect", str(path), "--json"]).stdout
    for part in (
        '"sample_id":"lot 7"',
        '"signal":"reflectance"',
        '"x_unit":"nm"',
        '"x":[1695.0,',
        '"y":[84.75,',
    ):
        assert part in out
    path.write_text("lamp hours: 1200\n")
    assert CliRunner().invoke(nirwatch, ["inspect", str(path)]).exit_code == 1


def test_names_stay_text_in_the_terminal_and_in_a_spreadsheet(calibrated):
    calibrated.log(replace(material(3), ids=("lot[b]7 :smile:", "=cmd()", "a\x1b[2Jb")))
    table = calibrated("history")
    assert "lot[b]7 :smile:" in table
    assert "a\\x1b[2Jb" in table
    assert ",'=cmd()," in calibrated("history", "--csv")
