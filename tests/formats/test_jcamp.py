from datetime import datetime

import numpy as np
import pytest

from monitor import formats
from monitor.errors import UnreadableError
from monitor.formats.cells import number
from tests.formats.writers import X, Y, jcamp, one

LINK = b"##TITLE=all\n##DATA TYPE=LINK\n##BLOCKS=2\n"


@pytest.mark.parametrize(
    ("table", "values"),
    [
        ("1100 1 2 3\n1106 4.5 -5 6\n", [1, 2, 3, 4.5, -5, 6]),
        ("1100+1+2-3,4 5-6\n", [1, 2, -3, 4, 5, -6]),
        ("1.1E+03 1.5E+00 2e-1 3E2 .4 5.\n", [1.5, 0.2, 300, 0.4, 5]),
        ("1100A0b@C5I\n", [10, -2, 0, 35, 9]),
        ("1100E1E2E3E4E\n", [51, 52, 53, 54, 5]),
        ("1100A0JJk\n1106A0%M\n", [10, 11, 12, 10, 10, 14]),
        ("1100AUJU\n1110D\n", [1, 1, 1, 2, 3, 4]),
        ("1100AJJ\n1104CTK\n", [1, 2, 3, 3, 5]),
        ("1100BS2\n", [2] * 12),
        ("1100,0 0,5 -1,25 3\n1106,0 4,5E-1 5,0\n", [0.5, -1.25, 3, 0.45, 5]),
        ("1100 1 2 3\n##= a remark\n1106 4 5\n", [1, 2, 3, 4, 5]),
        ("1100 1 ? 3 $$ 9 9\n1106 4 5\n", [1, np.nan, 3, 4, 5]),
    ],
)
def test_every_way_of_packing_values_is_undone(table, values):
    np.testing.assert_array_equal(one(jcamp(X[: len(values)], table=table)).y, values)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("1100 1 2 3 4 5 6 7\n", "6 points are stated and 7"),
        ("1100 1 2 3 4 5\n", "6 points are stated and 5"),
        ("1100AJJ\n1104DJJJ\n", "check value"),
        ("1100As99999999999\n", "does not fit"),
        ("1100 1 2 3 <4 5 6\n", "'<' stands among"),
    ],
)
def test_values_that_do_not_add_up_are_refused(table, cause):
    with pytest.raises(UnreadableError, match=cause):
        one(jcamp(X[:6], table=table))


@pytest.mark.parametrize(("before", "after"), [(b"", b""), (LINK, b"##END=\n")])
def test_every_block_is_returned_under_its_own_name(before, after):
    data = before + jcamp(TITLE="blé") + jcamp(y=Y + 1, TITLE="") + after
    first, second = formats.read(data, "day.dx").spectra
    assert (first.sample_id, second.sample_id) == ("blé", "day-2")
    np.testing.assert_allclose(second.y - first.y, 1)


def test_fewer_blocks_than_stated_are_a_reason_to_wait():
    assert formats.read(LINK + jcamp(), "a.dx", settled=False).spectra == []
    assert not formats.read(LINK + jcamp(), "a.dx").whole


def test_listed_points_keep_their_uneven_axis():
    data = jcamp(X[:5], table="10,1; 11,2; 13,3\n17,4; 25,5\n", XFACTOR=100, YFACTOR=0.5, DELTAX=2)
    spectrum = one(data.replace(b"XYDATA=(X++(Y..Y))", b"xy_points=(XY..XY)"))
    assert spectrum.x.tolist() == [1000, 1100, 1300, 1700, 2500]
    assert spectrum.y.tolist() == [0.5, 1, 1.5, 2, 2.5]


def test_labels_give_the_time_and_reference_values_but_no_signal_if_they_name_two():
    labels = {"DATE": "26/03/04", "TIME": "14:30:00", "CONCENTRATIONS": "(NCU)\n(<Protein>,12.5,%)"}
    spectrum = one(jcamp(YUNITS="TRANSMITTANCE\\REFLECTANCE", **labels))
    assert (spectrum.signal, spectrum.measured_at) == (None, datetime(2026, 3, 4, 14, 30))
    assert spectrum.columns == {"Protein": "12.5"}


@pytest.mark.parametrize(
    "text",
    [
        "(NCU)\n(<Protein>, 12.5, %)\n(<Oil (dry)>, 3, %)",
        "(NCU) (Protein,12.5)(Oil (dry),3)",
        "Protein,12,5,%\nOil (dry),3,1/kg",
    ],
)
def test_concentrations_are_whole_however_they_are_written(text):
    columns = one(jcamp(CONCENTRATIONS=text)).columns
    assert {name: number(value) for name, value in columns.items()} == {"Protein": 12.5, "Oil (dry)": 3}


def test_values_may_begin_on_the_line_of_their_label():
    np.testing.assert_array_equal(one(jcamp().replace(b"Y))\n", b"Y)) ")).y, Y)


def test_an_uneven_axis_is_kept_if_every_point_has_its_x_and_else_refused():
    uneven = X + np.arange(len(X)) ** 2
    table = "".join(f"{10 * x:g} {y}\n" for x, y in zip(uneven, Y, strict=True))
    np.testing.assert_allclose(one(jcamp(uneven, table=table, XFACTOR=0.1)).x, uneven)
    with pytest.raises(UnreadableError, match="not evenly spaced"):
        one(jcamp(uneven))


@pytest.mark.parametrize("form", [".0f", ".3E"])
def test_rounded_x_values_do_not_make_an_axis_uneven(form):
    fine = 1100 + 0.13 * np.arange(len(Y))
    table = "".join(f"{x:{form}} {y}\n" for x, y in zip(fine, Y, strict=True))
    np.testing.assert_allclose(one(jcamp(fine, table=table)).x, fine)


def test_values_that_run_against_the_stated_ends_are_not_read_reversed():
    with pytest.raises(UnreadableError, match="run against"):
        one(jcamp(FIRSTX=X[-1], LASTX=X[0]))
