import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from monitor.demo import plant, story
from monitor.errors import NirwatchError
from tests.plant import COMMAND
from tests.terminal import Terminal

linux = pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")


def left_behind(folder):
    """Files in the temporary folder, and processes that were given it."""
    processes = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        with suppress(OSError):
            if f"TMPDIR={folder}\0".encode() in environment.read_bytes():
                processes.append(environment.parent)
    return [*folder.iterdir(), *processes]


def test_without_a_terminal_it_prints_the_story_with_the_errors_that_it_measured(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path), "NIRWATCH_CONFIG": "no/such.toml"}
    done = subprocess.run([*COMMAND, "demo"], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    told = " ".join(done.stdout.split())
    assert all(words in told for words in [*story.STAGES, "spectra are simulated"])
    before, after = map(float, re.search(r"fell from ([\d.]+) to ([\d.]+)", told).groups())
    assert after < before / 2
    assert left_behind(tmp_path) == []


def test_a_story_that_does_not_happen_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(story, "PATIENCE", 0)
    simulated = plant.Plant(tmp_path, seed=0)
    with simulated.site, pytest.raises(NirwatchError, match="the daemon did not start"):
        story.Story(simulated, print, pace=0).tell()


@linux
@pytest.mark.parametrize(
    ("arguments", "leave"),
    [
        ([], lambda terminal: terminal.process.send_signal(signal.SIGTERM)),
        ([], Terminal.close),
        (["--print"], lambda terminal: terminal.type("\x03")),
    ],
    ids=["SIGTERM", "a closed terminal", "Ctrl-C"],
)
def test_it_leaves_no_process_and_no_folder(tmp_path, arguments, leave):
    with Terminal("demo", *arguments, cwd=tmp_path, TMPDIR=str(tmp_path)) as terminal:
        terminal.see("simulated spectrometer")
        assert left_behind(tmp_path)
        leave(terminal)
        terminal.end()
        assert b"Traceback" not in terminal.written
    assert left_behind(tmp_path) == []
