from itertools import pairwise

from hypothesis import example, given
from hypothesis import strategies as st
from rich.text import Text

from monitor.tui import letters, look
from monitor.tui.plot import scale

NUMBERS = st.floats(-1e30, 1e30, allow_subnormal=False)


@given(
    st.lists(NUMBERS, min_size=1, max_size=5), st.integers(3, 200), st.sampled_from([2, 3, 8]), st.booleans()
)
@example([5.0, 5.0], 3, 8, True)
@example([1e-300, 2e-300], 7, 2, False)
def test_a_scale_holds_every_value_and_spaces_its_ticks_evenly(values, cells, apart, whole):
    found = scale(values, cells, apart, whole)
    assert all(-1e-3 <= found.place(value) < cells + 1e-3 for value in values)
    ticks = [cell for cell, _ in found.ticks(False)]
    assert len({b - a for a, b in pairwise(ticks)}) <= 1


def test_a_logarithmic_scale_with_room_has_a_tick_for_each_power_of_ten():
    for cells in range(40, 80):
        assert [label for _, label in scale([-1.3, 1.3], cells, 8, True).ticks(True)] == ["0.1", "1", "10"]


@given(st.text(max_size=40), st.integers(1, 30))
def test_a_name_that_is_cut_fits_and_holds_no_control_character(name, width):
    cut = look.cut(name, width)
    assert cut.cell_len <= width
    assert cut.plain.isprintable()
    assert not cut.spans


@given(st.decimals(-1e9, 1e9, places=3).map(str), st.integers(1, 3), st.integers(16, 200))
def test_a_large_number_is_never_cut(digits, size, width):
    lines = letters.large(digits, "red", size, width).plain.split("\n")
    assert len(lines) == 3 * size
    assert max(Text(line).cell_len for line in lines) <= width


def test_each_digit_is_drawn_differently():
    assert len({letters.large(digit, "red", 1, 80).plain for digit in "0123456789.-"}) == 12
