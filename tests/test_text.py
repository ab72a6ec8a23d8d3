import csv
import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from monitor.text import printable, write_csv

NUMBERS = st.floats(allow_nan=False)


def written(*rows):
    write_csv(stream := io.StringIO(), ["a", "b, c"], rows)
    return list(csv.reader(io.StringIO(stream.getvalue())))


@given(st.lists(st.tuples(st.text(), NUMBERS), max_size=5))
def test_a_csv_reader_gets_back_every_text_and_every_digit(pairs):
    header, *rows = written(*({"a": text, "b, c": number} for text, number in pairs))
    assert header == ["a", "b, c"]
    for (text, number), (cell, digits) in zip(pairs, rows, strict=True):
        assert float(digits) == number
        assert cell in (printable(text), f"'{printable(text)}")
        assert cell.isprintable()
        assert not cell.strip().startswith(("=", "+", "-", "@"))


def test_a_cell_is_spelt_alike_whatever_else_its_column_holds():
    rows = [{"a": value, "b, c": value} for value in (-1.5, True, None)] + [{"a": "-1", "b, c": 7}]
    assert written(*rows)[1:] == [["-1.5"] * 2, ["true"] * 2, [""] * 2, ["'-1", "7"]]
    assert written({"a": np.float64(0.25)})[1:] == [["0.25", ""]]
