"""However a file arrives, each of its spectra is logged once, with the right value."""

import fcntl
import os
import shutil
import signal
import sys
import time
from threading import Event

import numpy as np
import pytest

from monitor import formats
from monitor.daemon import intake
from monitor.folder.wakeups import Wakeups
from monitor.workflows import scoring
from storage.ledger import Ledger
from tests.daemon.harness import NEVER, append, logged, once, refusals, running, steps, truth, values
from tests.plant import X, material, spectrum_text, table_text
from tests.waiting import until

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture(params=["events", "no events"])
def either(request, calibrated, monkeypatch):
    """A local folder, and a share."""
    if request.param == "no events":
        monkeypatch.setattr(Wakeups, "dispatch", lambda *_: None)
    return calibrated


@pytest.fixture
def reads(monkeypatch):
    """The names of the files that are read, as they are."""
    names, read = [], formats.read

    def counting(data, name, **options):
        try:
            return read(data, name, **options)
        finally:
            names.append(name)

    monkeypatch.setattr(formats, "read", counting)
    return names


def test_awkward_writers_give_each_spectrum_once_without_waiting_for_it_to_settle(either, reads):
    data, folder = material(6), either.incoming
    text = [spectrum_text(y) for y in data.spectra]
    with running(either, settle=NEVER):
        for piece in text[0][:500], text[0][500:-4], text[0][-4:]:  # the last cut is inside a number
            reads.clear()
            append(folder / "s000.csv", piece)
            until(lambda: "s000.csv" in reads)
        (folder / "s001.tmp").write_text(text[1])
        (folder / "s001.tmp").rename(folder / "s001.csv")
        either.write("s002.csv", text[2]).rename(folder / "s002.csv")
        either.write("incoming/s003.csv", text[3][:700].ljust(len(text[3]), "\0"))
        until(lambda: "s003.csv" in reads)
        with (folder / "s003.csv").open("r+") as file:
            file.write(text[3])
        either.write("incoming/day 2/shift 1/s004.csv", text[4])
        either.write("elsewhere/s005.csv", text[5]).parent.rename(folder / "moved")
        until(lambda: len(logged(either)) >= 6)
    assert sorted(logged(either)) == list(data.ids)
    assert values(either) == pytest.approx(truth(either, data))
    assert refusals(either) == []


def test_a_touched_copied_or_archived_file_adds_nothing(either):
    either.measure(material(2))
    with running(either):
        until(lambda: len(logged(either)) == 2)
        (either.incoming / "s000.csv").touch()
        (either.incoming / "old").mkdir()
        shutil.copy(either.incoming / "s000.csv", either.incoming / "old")
        (either.incoming / "s001.csv").rename(either.incoming / "old" / "s001.csv")
    once(either)
    assert sorted(logged(either)) == ["s000", "s001"]


def test_an_overwritten_name_is_a_new_measurement_even_with_the_same_size_and_time(either):
    path = either.incoming / "last.csv"
    with running(either):
        for number, y in enumerate(material(3).spectra, 1):
            path.write_text("".join(f"{a:.1f},{b:.7f}\n" for a, b in zip(X, y, strict=True)))
            os.utime(path, (1.8e9, 1.8e9))
            until(lambda number=number: len(logged(either)) == number)


def test_a_table_that_grows_logs_only_its_new_rows_also_across_a_restart(either):
    data, path = material(4), either.incoming / "today.csv"
    header, *rows = table_text(data).splitlines(keepends=True)
    with running(either, settle=NEVER):
        append(path, header + rows[0] + rows[1][:-5])
        until(lambda: logged(either) == ["s000"])
        append(path, rows[1][-5:])
        until(lambda: len(logged(either)) == 2)
    append(path, rows[2])
    with running(either, settle=NEVER), path.open("a") as kept_open:
        until(lambda: len(logged(either)) == 3)
        print(rows[3], end="", file=kept_open, flush=True)
        until(lambda: len(logged(either)) == 4)
    assert values(either) == pytest.approx(truth(either, data))


def test_a_file_without_a_last_line_end_is_logged_once_it_has_settled(calibrated):
    calibrated.write("incoming/a.csv", spectrum_text(material(1).spectra[0]).rstrip())
    with running(calibrated, settle=NEVER):
        calibrated.measure(material(1))
        assert until(lambda: logged(calibrated)) == ["s000"]
    once(calibrated)
    assert logged(calibrated) == ["s000", "a"]


def test_a_writer_that_stalls_inside_the_last_number_leaves_only_the_right_result_standing(calibrated):
    data = material(1)
    text = table_text(data)
    cut = text.rindex(".") + 2
    calibrated.write("incoming/today.csv", text[:cut])
    once(calibrated)
    append(calibrated.incoming / "today.csv", text[cut:])
    once(calibrated)
    assert [row["amended"] for row in calibrated.rows("history")] == [True, False]
    assert values(calibrated) == pytest.approx(truth(calibrated, data))


def test_an_instrument_with_a_wider_range_is_not_taken_to_end_where_the_model_does(calibrated, reads):
    wide = np.append(X, X[-1] + np.arange(5, 30, 5))
    first, second = (spectrum_text(np.append(y, [0.3] * 5), wide) for y in material(2).spectra)
    calibrated.write("incoming/first.csv", first)
    once(calibrated)
    cut = second.index("\n1700,") + 1
    with running(calibrated, settle=NEVER):
        append(calibrated.incoming / "second.csv", second[:cut])
        until(lambda: "second.csv" in reads)
        append(calibrated.incoming / "second.csv", second[cut:])
        until(lambda: "second" in logged(calibrated))
    assert len(calibrated.rows("history")) == 2


def test_a_backlog_is_logged_oldest_first_and_a_new_file_goes_ahead(calibrated, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_FILES", 5)
    data, paused, go_on = material(30), Event(), Event()
    calibrated.measure(data)
    for age, name in enumerate(data.ids, 1):
        os.utime(calibrated.incoming / f"{name}.csv", (time.time() - 60 * age,) * 2)
    judge = scoring.judge
    monkeypatch.setattr(scoring, "judge", lambda *given: (paused.set(), go_on.wait(60), judge(*given))[2])
    with running(calibrated, settle=NEVER) as daemon:
        paused.wait(60)
        calibrated.measure(material(1, "new"))
        until(lambda: daemon.workers["folder"].folder._wakeups._paths.qsize())
        go_on.set()
        until(lambda: len(logged(calibrated)) == 31)
    oldest_first = list(data.ids[::-1])
    assert logged(calibrated) == [*oldest_first[:5], "new000", *oldest_first[5:]]


def test_a_restart_reads_no_file_that_was_dealt_with(calibrated, reads):
    calibrated.measure(material(3))
    calibrated.write("incoming/junk.csv", "1,2\nno\n")
    calibrated.write("incoming/readme.txt", "Spectra land here.")
    once(calibrated)
    once(calibrated)
    reads.clear()
    once(calibrated)
    assert reads == []
    assert [source for source, _ in refusals(calibrated)] == ["junk.csv"]


def test_the_folder_is_only_read_and_odd_entries_do_no_harm(calibrated):
    folder, text = calibrated.incoming, spectrum_text(material(1).spectra[0])
    os.mkfifo(folder / "pipe.csv")
    (folder / "loop").symlink_to(folder)
    (folder / "self").symlink_to("self")
    (folder / "linked").symlink_to(calibrated.write("share/far.csv", text).parent)
    (folder / "linked" / "back").symlink_to(folder / "linked")
    calibrated.write("incoming/.snapshot/hidden.csv", text)
    calibrated.write("incoming/" + os.fsdecode(b"caf\xe9.csv"), text)
    before = {path: path.lstat()[6:] for path in folder.glob("*.csv")}
    once(calibrated)
    assert sorted(logged(calibrated)) == ["caf\\udce9", "far"]
    assert {path: path.lstat()[6::2] for path in folder.glob("*.csv")} == {
        p: s[::2] for p, s in before.items()
    }


@linux
def test_a_file_that_its_writer_keeps_locked_is_logged_when_it_is_let_go(calibrated):
    calibrated.measure(material(1))
    before = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with (calibrated.incoming / "s000.csv").open() as file:
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        with running(calibrated):
            ((_, reason),) = until(lambda: refusals(calibrated))
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            until(lambda: logged(calibrated))
    signal.signal(signal.SIGIO, before)
    assert "cannot be opened" in reason


def test_a_refused_file_is_tried_again_when_it_changes(either):
    y = material(1).spectra[0]
    with running(either):
        either.write("incoming/a.csv", spectrum_text(y[:60], X[:60]))
        until(lambda: refusals(either))
        either.write("incoming/a.csv", spectrum_text(y))
        until(lambda: logged(either))


def test_a_refused_file_is_tried_again_under_a_new_model_without_a_restart(plant):
    plant.configure('[files]\npatterns = ["{product}/{sample}.*"]')
    plant.calibrate(product="wheat")
    plant.write("incoming/rye/a.csv", spectrum_text(material(1).spectra[0]))
    with running(plant):
        until(lambda: refusals(plant))
        plant.calibrate(product="rye")
        until(lambda: logged(plant))


def test_a_refused_row_is_tried_again_under_new_settings_although_later_rows_were_logged(plant):
    settings = '[files]\nproduct_column = "kind"\n[products.wheat]\n'
    plant.configure(settings)
    plant.calibrate(product="wheat")
    header, *rows = table_text(material(3)).splitlines(keepends=True)
    path = plant.write("incoming/today.csv", f"kind,{header}durum,{rows[0]}")
    for row in rows[1:]:
        once(plant)
        append(path, f"wheat,{row}")
    once(plant)
    assert (logged(plant), len(refusals(plant))) == (["s001", "s002"], 1)
    plant.configure(settings + 'aliases = ["durum"]')
    once(plant)
    assert logged(plant) == ["s001", "s002", "s000"]


def test_an_update_does_not_have_refused_files_read_again(changed, reads):
    changed.write("incoming/junk.csv", "1,2\nno\n")
    once(changed)
    changed.answer(changed.new, count=3)
    changed.learn()
    reads.clear()
    once(changed)
    assert (changed.version(), reads) == (2, [])


def test_a_long_table_is_logged_in_parts_and_a_fault_in_one_row_costs_only_that_row(calibrated, monkeypatch):
    def judge(site, state, found, first, real=scoring.judge):
        if any(scan.names.sample_id == "s011" for scan in found):
            raise ZeroDivisionError
        return real(site, state, found, first)

    monkeypatch.setattr(scoring, "judge", judge)
    monkeypatch.setattr(intake, "BATCH_SCANS", 8)
    data = material(20)
    calibrated.write("incoming/day.csv", table_text(data))
    once(calibrated)
    assert logged(calibrated) == [name for name in data.ids if name != "s011"]
    ((_, reason),) = refusals(calibrated)
    assert "s011" in reason and "ZeroDivisionError" in reason


def test_files_that_are_gone_leave_the_ledger(calibrated):
    for number in range(250):
        calibrated.write(f"incoming/{number}.txt", "")
    once(calibrated)
    for number in range(1, 250):
        (calibrated.incoming / f"{number}.txt").unlink()
    once(calibrated)
    assert [path for path, _ in Ledger(calibrated.site.db, calibrated.incoming).marks()] == ["0.txt"]
    assert steps(calibrated, "folder") == []


def test_once_does_not_wait_for_ever_for_a_file_that_never_keeps_still(calibrated, monkeypatch):
    def load(path, real=formats.load):
        data = real(path)
        append(calibrated.incoming / "endless.csv", "1")
        return data

    monkeypatch.setattr(formats, "load", load)
    calibrated.write("incoming/endless.csv", "1")
    calibrated.measure(material(1))
    once(calibrated)
    assert logged(calibrated) == ["s000"]
