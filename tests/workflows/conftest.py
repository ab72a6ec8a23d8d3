import pytest

from storage import clock


@pytest.fixture
def set_clock(monkeypatch):
    """`set_clock(-8)` makes it eight days ago."""
    now = clock.now

    def set_to(days):
        monkeypatch.setattr(clock, "now", lambda **shift: clock.shifted(now(**shift), days=days))

    return set_to
