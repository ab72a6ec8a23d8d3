from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.errors import UnreadableError
from monitor.formats.cells import file_time, moments, number, numbers


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (["8.5", " -1e-3 ", "+.5", "12.5 %", "−2", "８．５"], [8.5, -0.001, 0.5, 12.5, -2, 8.5]),  # noqa: RUF001
        (["", "NA", "n/a", "-"], [None] * 4),
        (["8,5", "1,234"], [8.5, 1.234]),
        (["1.234"], [1.234]),
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234", "1 234,5"], [1234.5, 1234, 1234.5]),
    ],
)
def test_a_column_settles_how_its_numbers_are_written(column, values):
    assert numbers(column) == values


@pytest.mark.parametrize("column", [["1,234"], ["1,234", "8.5"], ["1.234", "8,5"]])
def test_a_mark_that_could_be_either_is_not_guessed(column):
    assert "could be a decimal or 1234" in str(numbers(column)[0])


@pytest.mark.parametrize(
    "text", ["<0.1", ">99", "8.5*", "inf", "1e999", "1_0", "8-9", "#DIV/0!", "1.2.3", "10²"]
)
def test_text_is_never_taken_for_a_number(text):
    with pytest.raises(UnreadableError, match="is not a number"):
        number(text)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_number_survives_either_decimal_mark(value):
    assert number(repr(value)) == number(repr(value).replace(".", ","), ",") == value


@pytest.mark.parametrize(
    "column",
    [
        ["2026-03-04 14:30"],
        ["2026/03/04T14:30:00"],
        ["20260304T1430"],
        ["04.03.2026 14:30"],
        ["4 Mar 2026 2:30 PM"],
        ["04/03/2026 14:30", "13/03/2026 09:00"],
        ["3/4/26 2:30 pm", "3/13/26 9:00 am"],
        ["46085.604166667"],
    ],
)
def test_times_are_read_as_labs_spell_them(column):
    assert moments(column)[0] == datetime(2026, 3, 4, 14, 30)


@pytest.mark.parametrize("zone", ["+01:00", " GMT+1", " (UTC+01:00)"])
def test_an_offset_keeps_its_sign(zone):
    assert moments([f"2026-03-04 14:30:00{zone}"]) == [datetime(2026, 3, 4, 13, 30, tzinfo=UTC)]


def test_a_date_alone_is_not_midnight():
    assert moments(["2026-03-04", "2026-03-04 00:00", ""]) == [date(2026, 3, 4), datetime(2026, 3, 4), None]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("04/03/2026 14:30", "day or the month"), ("14:30", "not a date"), ("soon", "not a date")],
)
def test_a_doubtful_time_is_an_error_in_its_place(text, cause):
    assert cause in str(moments([text])[0])


def test_an_instrument_s_two_digit_year_could_be_at_either_end():
    assert file_time("26/03/14 14:30") is None


@given(st.lists(st.text("0123456789:/.-+ TZ,eapm", max_size=24), max_size=5))
def test_any_cell_gives_a_value_or_an_error(column):
    assert len(moments(column)) == len(numbers(column)) == len(column)
