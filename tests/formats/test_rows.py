import zipfile
from datetime import datetime
from io import BytesIO

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor import formats
from monitor.errors import NotASampleError, UnreadableError
from monitor.formats import limits
from monitor.formats.cells import key, number
from tests.formats.writers import X, cells, joined, xls, xlsx

HEADER, *BODY = ROWS = cells()
TYPED = [["sample_id", "protein", *X.tolist()], *([row[0], *map(float, row[1:])] for row in BODY)]


def headed(*start, wavelength="{}"):
    return joined([[*(start or HEADER[:2]), *map(wavelength.format, HEADER[2:])], *BODY]).encode()


SAVED = {
    "semicolons and decimal commas": joined(ROWS, ";").replace(".", ",").encode("cp1252"),
    "tabs and UTF-16": joined(ROWS, "\t", "\r\n").encode("utf-16"),
    "spaces": joined(ROWS, "  ").encode(),
    "a BOM": joined(ROWS).encode("utf-8-sig"),
    "quotes": joined([[f'"{cell}"'.replace(".", ",") for cell in row] for row in ROWS]).encode(),
    "a title": f"Wheat, 2026\n\n{joined(ROWS)}".encode(),
    "empty rows and columns": joined([["", *row, ""] for row in ROWS], ",", "\n,,,\n").encode(),
    "separators that end the rows": (joined([HEADER]) + joined(BODY, ",", ",\n")).encode(),
    "other headers": headed(" Sample ID ", "PROTEIN"),
    "no header over the ids": headed("", "protein"),
    "1100 nm": headed(wavelength="{} nm"),
    "X1100": headed(wavelength="X{}"),
    "units typed unevenly": joined([[*HEADER[:2], "1100 nm", "1102NM", *HEADER[4:]], *BODY]).encode(),
    "full-width digits": joined(ROWS).replace("1102", "\uff11\uff11\uff10\uff12", 1).encode(),
    "the index of pandas": headed("Unnamed: 0", "protein"),
    "a line of units": joined([HEADER, ["", "%", *["AU"] * len(X)], *BODY]).encode(),
    "values after the spectrum": joined([[row[0], *row[2:], row[1]] for row in ROWS]).encode(),
    "the header repeated": joined([HEADER, BODY[0], HEADER, *BODY[1:]]).encode(),
    "xlsx after a cover sheet": xlsx([["Made by", "QC"]], [["Wheat"], [], *TYPED]),
    "xls": xls(TYPED),
}


def read(rows, name="day.csv", **options):
    return formats.read(joined(rows).encode(), name, **options)


@pytest.mark.parametrize("way", SAVED)
def test_a_table_is_the_same_however_it_was_saved(way):
    reading = formats.read(SAVED[way], "a.csv")
    assert (reading.problems, reading.whole) == ([], True)
    assert [s.sample_id for s in reading.spectra] == ["007", "é-2", "c"]
    columns = [{key(k): number(v, reading.decimal) for k, v in s.columns.items()} for s in reading.spectra]
    assert columns == [{"protein": 8.5}, {"protein": 9.5}, {"protein": 10.5}]
    np.testing.assert_array_equal(reading.spectra[0].x, X)
    assert [s.y.tolist() for s in reading.spectra] == [row[2:] for row in TYPED[1:]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([*BODY[1][:5], "<0.1", *BODY[1][6:]], "line 3, column 1106: '<0.1' is not a number"),
        ([*BODY[1][:5], "", *BODY[1][6:]], "line 3, column 1106: a value is missing"),
        (BODY[1][:-1], "line 3: it has 33 cells"),
        (["b", "9,5", *BODY[1][2:]], "line 3: it has 35 cells"),
        (['"b', *BODY[1][1:]], "line 3: it has 1 cells"),
        (["Mean", *BODY[1][1:]], "line 3: 'Mean' looks like a summary"),
    ],
)
def test_a_bad_row_is_named_and_loses_no_other(row, cause):
    reading = read([HEADER, BODY[0], row, BODY[2]])
    assert [s.sample_id for s in reading.spectra] == ["007", "c"]
    assert [problem[: len(cause)] for problem in reading.problems] == [cause]


@pytest.mark.parametrize("row", [["b", "9,5", *BODY[1][2:], ""], [*BODY[1][:-1], "20"]])
def test_a_column_after_the_spectrum_does_not_hide_shifted_values(row):
    reading = read([[*HEADER, "temperature"], row])
    assert (len(reading.spectra), len(reading.problems)) == (0, 1)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ([*HEADER[:9], "11l4", *HEADER[10:]], "column 10 of the header, '11l4'"),
        ([*HEADER[:2], *(f'"{x:,.0f}"' for x in X)], "thousands separator"),
        ([*HEADER[:9], "1124", *HEADER[10:]], "column 10 of the header, '1124'"),
        ([*HEADER[:2], "11OO", *HEADER[3:]], "column 3 of the header, '11OO'"),
        ([*HEADER[:2], "about 1100", *HEADER[3:]], "column 3 of the header, 'about 1100'"),
        ([*HEADER[:2], "", *HEADER[3:]], "column 3 of the header, ''"),
        ([*HEADER[:-1], "#REF!"], "column 34 of the header, '#REF!'"),
        (["protein", *HEADER[1:]], "two columns are headed 'protein'"),
    ],
)
def test_a_doubtful_header_is_refused(header, cause):
    with pytest.raises(UnreadableError, match=cause):
        read([header, *BODY])


def test_rows_under_a_new_axis_are_not_read_on_the_old_one():
    reading = read([HEADER, BODY[0], *cells(X + 1)])
    assert (len(reading.spectra), reading.resume) == (1, None)
    assert "line 3: a different header" in reading.problems[0]


def test_rising_ticket_numbers_are_not_taken_for_an_axis():
    rows = [[row[0], *row[2:]] for row in cells(ids=[str(n) for n in range(1001, 1011)])]
    rows[0][0] = ""
    assert [s.sample_id for s in read(rows).spectra] == [row[0] for row in rows[1:]]


@pytest.mark.parametrize(
    ("columns", "measured_at"),
    [
        ({"Timestamp": "2026-03-04 14:30"}, datetime(2026, 3, 4, 14, 30)),
        ({"Date": "04.03.2026", "Time": "14:30"}, datetime(2026, 3, 4, 14, 30)),
        ({"Timestamp": "04/03/2026 14:30"}, None),
        ({"Date": "2026-03-04"}, None),
        ({"Time": "45000.5"}, None),
        ({"Time (s)": "90", "Time (min)": "1:30"}, None),
    ],
)
def test_a_row_has_its_time_only_if_that_is_certain(columns, measured_at):
    (spectrum,) = read([[*HEADER, *columns], [*BODY[0], *columns.values()]]).spectra
    assert spectrum.measured_at == measured_at


@given(st.lists(st.floats(0, 1), max_size=8), st.sampled_from(["\n", "\r\n"]), st.booleans())
def test_a_table_that_grows_gives_each_row_once(shares, line_end, with_ids):
    rows = cells(ids=["blé", "b", "c", "d", "e"])
    data = joined([["Title"], *(row[not with_ids :] for row in rows)], ",", line_end).encode()
    seen, resume = [], None
    for share in *sorted(shares), 1:
        try:
            reading = formats.read(data[: int(share * len(data))], "day.csv", settled=False, resume=resume)
        except UnreadableError:
            assert not seen
            continue
        assert not reading.problems
        seen += reading.spectra
        resume = msgspec.json.decode(msgspec.json.encode(reading.resume), type=formats.Resume | None)
    whole = formats.read(data, "day.csv").spectra
    assert [(s.sample_id, s.y.tolist()) for s in seen] == [(s.sample_id, s.y.tolist()) for s in whole]
    assert len({s.sample_id for s in seen}) == 5


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_table_caught_at_any_byte_resumes_where_it_stopped(line_end):
    data = joined(cells(X[:6], X[:6] / 2000, ["é", "bé", "cé"]), ",", line_end).encode()
    for end in range(len(data)):
        try:
            first = formats.read(data[:end], "a.csv", settled=False)
        except UnreadableError:
            continue
        rest = formats.read(data, "a.csv", resume=first.resume)
        assert [s.sample_id for s in first.spectra + rest.spectra] == ["é", "bé", "cé"], end


def test_a_last_row_without_a_line_end_waits_until_the_file_has_settled():
    data = joined(ROWS).encode()[:-1]
    early, late = (formats.read(data, "a.csv", settled=settled) for settled in (False, True))
    assert (len(early.spectra), early.whole, len(late.spectra), late.whole) == (2, False, 3, False)


def test_problems_in_new_rows_keep_their_line_and_an_edit_above_rereads_all():
    resume = read(ROWS).resume
    assert read(ROWS, resume=resume).spectra == []
    assert read([*ROWS, ["d", "1"]], resume=resume).problems[0].startswith("line 5:")
    assert len(read([HEADER, ["008", *BODY[0][1:]], *BODY[1:]], resume=resume).spectra) == 3
    with pytest.raises(NotASampleError):
        read([HEADER], resume=resume)


def test_a_workbook_with_two_such_tables_is_not_guessed_at():
    with pytest.raises(UnreadableError, match="more than one of its sheets"):
        formats.read(xlsx(TYPED, TYPED), "a.xlsx")


def test_a_workbook_that_would_fill_the_memory_is_refused(monkeypatch):
    source, far = zipfile.ZipFile(BytesIO(xlsx([[1, 2]]))), BytesIO()
    with zipfile.ZipFile(far, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, source.read(name).replace(b'<c r="B1"', b'<c r="XFD9999"'))
    with pytest.raises(UnreadableError, match="cells in a sheet"):
        formats.read(far.getvalue(), "a.xlsx")
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 10_000)
    with pytest.raises(UnreadableError, match="when unpacked"):
        formats.read(xlsx(TYPED), "a.xlsx")


@pytest.mark.parametrize(("name", "value"), [("cell_01_mm", BODY[0][2]), ("C18:1", "24.5"), ("", "1")])
def test_a_column_beside_the_spectrum_is_not_taken_for_a_mistyped_wavelength(name, value):
    (spectrum,) = read([["id", name, *HEADER[2:]], ["a", value, *BODY[0][2:]]]).spectra
    np.testing.assert_array_equal(spectrum.x, X)


@pytest.mark.parametrize(
    ("head", "stated"),
    [
        ([HEADER, ["", "%", *["%R"] * len(X)]], (None, "reflectance", True)),
        ([HEADER, ["", "", *["cm-1"] * len(X)]], ("cm-1", None, False)),
        ([["XUNITS", "1/CM"], ["YUNITS", "Transmittance"], HEADER], ("cm-1", "transmittance", False)),
    ],
)
def test_the_lines_around_the_header_label_every_row_as_the_table_grows(head, stated):
    first = read([*head, BODY[0]])
    spectra = first.spectra + read([*head, *BODY], resume=first.resume).spectra
    assert [(s.x_unit, s.signal, s.percent) for s in spectra] == [stated] * 3


def test_a_signal_in_the_corner_labels_the_table_and_leaves_the_ids_below_it():
    spectra = read([["Reflectance", *HEADER[2:]], *([row[0], *row[2:]] for row in BODY)]).spectra
    assert [(s.sample_id, s.signal) for s in spectra] == [(row[0], "reflectance") for row in BODY]


@pytest.mark.parametrize("ids", [range(1001, 1011), [1001, 1004, 1020, 1022, 1050, 1051]])
def test_a_table_of_numbered_channels_and_numbered_samples_is_not_read_sideways(ids):
    rows = [[row[0], *row[2:]] for row in cells(np.arange(len(X)) + 1, ids=list(map(str, ids)))]
    assert [s.sample_id for s in read(rows).spectra] == list(map(str, ids))
