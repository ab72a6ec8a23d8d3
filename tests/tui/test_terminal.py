import sys

import pytest

from monitor.daemon.process import running
from tests.plant import material, spectrum_text
from tests.terminal import Terminal

BACK_TO_THE_SHELL = b"\x1b[?1049l"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_in_a_real_terminal_it_follows_the_daemon_and_leaves_it_running(calibrated):
    with running(calibrated.config) as daemon, Terminal("tui", cwd=calibrated.root) as terminal:
        terminal.see("Running since")
        calibrated.write("incoming/lot[b]7.csv", spectrum_text(material(1).spectra[0]))
        terminal.see("lot[b]7")
        terminal.see("Use the result")
        terminal.type("q")
        assert terminal.end() == 0
        assert BACK_TO_THE_SHELL in terminal.written
        assert daemon.poll() is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_it_ends_when_its_terminal_goes_away_while_it_draws(calibrated):
    with Terminal("tui", cwd=calibrated.root) as terminal:
        terminal.see("Quit")
        terminal.type("23456" * 5)
        terminal.read(1)
        terminal.close()
        assert terminal.end(20) in (0, 1)  # 1 if reading the keys failed first


def test_without_a_terminal_it_says_so(plant):
    assert "needs a terminal" in plant.error("tui")
