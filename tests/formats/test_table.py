from datetime import datetime

import pytest

from monitor.errors import UnreadableError
from monitor.formats.cells import moments
from monitor.formats.table import read_table
from tests.formats.writers import joined, xls, xlsx

ROWS = [["sample_id", "protein", "fat"], ["007", "8.125", "NA"], ["é 2", "9.5", "3.25"]]
TYPED = [ROWS[0], ["007", 8.125, ""], ["é 2", 9.5, 3.25]]
SAVED = {
    "clean": joined(ROWS).encode(),
    "semicolons and decimal commas": joined(ROWS, ";").replace(".", ",").encode("cp1252"),
    "UTF-16": joined(ROWS, "\t", "\r\n").encode("utf-16"),
    "spaces": joined(ROWS, " ").replace("é 2", '"é 2"').encode(),
    "a title of as many cells": f"Sample results, lab 2, March\n\n{joined(ROWS)}".encode(),
    "a title that names a sample": f"Sample,all\n{joined(ROWS)}".encode(),
    "Excel's sep line": f"sep=;\n{joined(ROWS, ';')}".encode(),
    "other headers": joined([[" Sample-ID", "Protein (%)", "FAT "], *ROWS[1:]]).encode(),
    "a line of units": joined([ROWS[0], ["", "%", "g/100 g"], *ROWS[1:]]).encode(),
    "empty rows and columns": joined([["", *row, ""] for row in ROWS], ",", "\n,,\n").encode(),
    "a short row": joined(ROWS).replace(",NA", "").encode(),
    "ids guarded from Excel": joined(ROWS).replace("007", '="007"').encode(),
    "xlsx after a cover sheet": xlsx([["Made by", "QC"]], [["Results"], *TYPED]),
    "xls": xls(TYPED),
}


@pytest.mark.parametrize("way", SAVED)
def test_lab_results_are_the_same_however_they_were_saved(way):
    table = read_table(SAVED[way], ["protein", "fat"])
    assert table.column(table.id_column) == ["007", "é 2"]
    assert [table.numbers(table.find(name)) for name in ("protein", "fat")] == [[8.125, 9.5], [None, 3.25]]


def test_rows_know_their_line_in_the_file():
    table = read_table(b'Title\n\nid,note\na,"two\nlines"\n\nb,5" cup\n')
    assert table.rows == [(4, ["a", "two\nlines"]), (7, ["b", '5" cup'])]


@pytest.mark.parametrize("row", ["b,9,5,3.1", "b,9,5,"])
def test_a_bare_decimal_comma_does_not_shift_the_columns(row):
    with pytest.raises(UnreadableError, match="line 3: it has 4 cells"):
        read_table(f"id,protein,fat\na,8.5,3\n{row}\n".encode())


def test_the_rest_of_the_file_settles_a_doubtful_number():
    assert read_table(b"id;a\nx;1,234\n").numbers(1) == [1.234]
    assert read_table(b"id\ta\tb\nx\t1,234\t0,5\n").numbers(1) == [1.234]
    assert "could be" in str(read_table(b"id;a;b\nx;1.234;0,5\n").numbers(1)[0])


def test_an_exact_header_beats_one_with_a_unit_and_twins_are_refused():
    assert read_table(b"id,Fat (dry),fat\na,1,2\n").find("fat") == 2
    with pytest.raises(UnreadableError, match="2 columns are headed"):
        read_table(b"id,Fat (dry),Fat (wet)\na,1,2\n").find("fat")


def test_a_sample_s_weight_is_not_its_id():
    assert read_table(b"Sample (g),ID\n5,a\n").id_column == 1


def test_a_workbook_keeps_its_times_and_whole_numbers():
    table = read_table(xlsx([["id", "at"], [1001, datetime(2026, 3, 4, 14, 30)]]))
    assert (table.column(0), moments(table.column(1))) == (["1001"], [datetime(2026, 3, 4, 14, 30)])
