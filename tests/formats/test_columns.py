import numpy as np
import pytest

from monitor import formats
from monitor.errors import NotASampleError, UnreadableError
from monitor.formats.cells import number
from tests.formats.writers import X, Y, joined, nirscan, one, two_columns, xlsx

POINTS = [(f"{x + 0.5}", f"{y - 0.5:.4f}") for x, y in zip(X, Y, strict=True)]
ROWS = [("Wavelength (nm)", "Reflectance"), *POINTS]
CLEAN = joined(ROWS)
SAVED = {
    "semicolons and decimal commas": joined(ROWS, ";").replace(".", ",").encode(),
    "tabs, UTF-16 and CRLF": joined(ROWS, "\t", "\r\n").encode("utf-16"),
    "UTF-16 without a BOM": CLEAN.encode("utf-16-le"),
    "spaces in thousands": joined(ROWS, ";").replace("\n1", "\n1\xa0").encode(),
    "CR": joined(ROWS, ",", "\r").encode(),
    "padded with spaces": joined([[cell.rjust(18) for cell in row] for row in ROWS], "").encode(),
    "spaces and decimal commas": joined(ROWS, " ").replace(".", ",").encode(),
    "quoted decimal commas": joined([[f'"{c}"'.replace(".", ",") for c in row] for row in ROWS]).encode(),
    "a title in Windows-1252": f"Blé dur, 20 °C\n\n{CLEAN}".encode("cp1252"),
    "a true minus sign": CLEAN.replace("-", "−").encode(),
    "a line of units": joined([("Wavelength", "Reflectance"), ("[nm]", "-"), *POINTS]).encode(),
    "blank lines": joined(ROWS, ",", "\n  \n").encode(),
    "empty columns": joined([("", *row, "") for row in ROWS]).encode(),
    "remarks": joined([(*row, "ok") for row in ROWS]).encode(),
    "a pixel number first": joined([(str(n or "Pixel"), *row) for n, row in enumerate(ROWS)]).encode(),
    "a footer": f"{CLEAN}>>>End of data<<<\n".encode(),
    "a header with another separator": f"Wavelength (nm)\tReflectance\n{joined(POINTS)}".encode(),
    "a workbook": xlsx([ROWS[0], *([float(cell) for cell in row] for row in POINTS)]),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_spectrum_is_the_same_however_it_was_saved(way):
    spectrum = one(SAVED[way])
    assert (spectrum.x_unit, spectrum.signal) == ("nm", "reflectance")
    np.testing.assert_array_equal(np.c_[spectrum.x, spectrum.y], np.array(POINTS, float))


@pytest.mark.parametrize(
    ("head", "stated"),
    [
        ("", (None, None, False)),
        ("x,y\n", (None, None, False)),
        ("cm-1,A\n", ("cm-1", "absorbance", False)),
        ("x_Axis:Wavenumber (cm-1),y_Axis:%Reflectance\n", ("cm-1", "reflectance", True)),
        ("wavelength_µm,log(1/R)\n", ("um", "absorbance", False)),
        ("Wellenlänge [nm],%T\n", ("nm", "transmittance", True)),
        ("Lunghezza d'onda,Assorbanza\n", (None, "absorbance", False)),
        ("nm,Remission pct\n", ("nm", "reflectance", True)),
        ("XUNITS,1/CM\nYUNITS,KUBELKA-MUNK\nXYDATA\n", ("cm-1", "kubelka-munk", False)),
    ],
)
def test_only_the_header_says_what_the_unit_and_signal_are(head, stated):
    spectrum = one(two_columns(head=head))
    assert (spectrum.x_unit, spectrum.signal, spectrum.percent) == stated


def test_a_decimal_comma_never_doubles_the_points():
    with pytest.raises(UnreadableError, match="commas seem to separate both"):
        one(joined(POINTS).replace(".", ",").encode())


@pytest.mark.parametrize(
    ("line", "text", "cause"),
    [
        (5, "1108.5,<0.1", "line 6: '<0.1' is not a number"),
        (5, "1108.5,", "line 6: a value is missing"),
        (5, "1108.5,0,5", "line 6: it has 3 cells"),
        (5, "lamp error", "line 6: 'lamp error' lies among"),
        (5, "\0" * 40, "line 6 has zero bytes"),
        (1, "1100.5,<0.1", "its first point"),
        (5, "1118.5,0.1", "point at 1118.5 is out of line"),
        (5, "1104.5,0.1", "point at 1104.5 is out of line"),
        (1, "0,1", "if that line is a header"),
        (32, "11625,0.1", "point at 11625 is out of line"),
    ],
)
def test_a_bad_line_is_named(line, text, cause):
    lines = CLEAN.split("\n")
    lines[line] = text
    with pytest.raises(UnreadableError, match=cause):
        one("\n".join(lines).encode())


def test_two_spectra_end_to_end_are_not_taken_for_one():
    with pytest.raises(UnreadableError, match="does not run one way"):
        one(joined(POINTS * 2).encode())


def test_text_without_a_count_is_whole_at_a_line_end_at_the_expected_point():
    def whole(data):
        reading = formats.read(data, "a.csv", expected_end=(X[0], X[-1]), settled=False)
        assert bool(reading.spectra) == reading.whole
        return reading.whole

    assert whole(two_columns())
    assert whole(two_columns(X[::-1], Y))
    assert not whole(two_columns()[:-2])
    assert not whole(two_columns(X[:-1], Y[:-1]))


def test_a_stated_count_must_be_met_exactly():
    assert formats.read(nirscan(), "a.csv").whole
    for data in nirscan() + b"1164,0.5\n", nirscan().rsplit(b"\n", 2)[0] + b"\n":
        with pytest.raises(UnreadableError, match="states 32 points"):
            one(data)


@pytest.mark.parametrize("corner", ["Wavelength", "sample_id", ""])
@pytest.mark.parametrize(
    "names",
    [
        ["A", "R", "T"],
        list("12345678"),
        [f"corn0{n}" for n in range(1, 9)],
        [f"S{n}" for n in range(101, 109)],
        ["a", "a", "microwaved"],
    ],
    ids=lambda names: names[-1],
)
def test_each_column_beside_the_axis_is_a_sample(corner, names):
    rows = [[corner, *names], *([x, *(f"{n}.5" for n in range(len(names)))] for x, _ in POINTS)]
    spectra = formats.read(joined(rows).encode(), "a.csv").spectra
    assert [(s.sample_id, s.signal, s.y[0]) for s in spectra] == [
        (v, None, n + 0.5) for n, v in enumerate(names)
    ]


def test_raw_counts_beside_the_signal_are_left_out_and_never_stand_for_it():
    rows = [(x, "9000", y) for x, y in POINTS]
    assert one(joined([("nm", "Reference", "Absorbance"), *rows]).encode()).y.max() < 1
    with pytest.raises(UnreadableError, match="which of its columns"):
        one(joined([("nm", "Reference", "Sample"), *rows]).encode())


def test_files_with_one_axis_share_its_array():
    first, second, shifted = (one(two_columns(x, y)) for x, y in [(X, Y), (X, Y + 1), (X + 1, Y)])
    assert first.x is second.x
    assert not first.x.flags.writeable
    assert shifted.x[0] == X[0] + 1


@pytest.mark.parametrize("corner", ["sample_id", "Wavelength (nm)", ""])
@pytest.mark.parametrize("name", ["lot {}", "S10{}", "{}"])
def test_rows_of_properties_may_lie_between_the_names_and_the_points(corner, name):
    names = [name.format(n) for n in range(1, 7)]
    rows = [[corner, *names], ["protein", *["8.125"] * 5, ""], ["Oil (%)", "NA", *["3.5"] * 5]]
    text = joined([*rows, *([x, *[y] * 6] for x, y in POINTS)], ";").replace(".", ",")
    reading = formats.read(text.encode(), "a.csv")
    assert [(s.sample_id, len(s.y)) for s in reading.spectra] == [(each, len(X)) for each in names]
    first, last = (
        {k: number(v, reading.decimal) for k, v in reading.spectra[n].columns.items()} for n in (0, -1)
    )
    assert (first, last) == ({"protein": 8.125, "Oil (%)": None}, {"protein": None, "Oil (%)": 3.5})


def test_a_standard_deviation_beside_the_mean_is_not_a_second_spectrum():
    rows = [("nm", "Absorbance SD", "Absorbance"), *((x, "9", y) for x, y in POINTS)]
    assert one(joined(rows).encode()).y.max() < 1


def test_a_sample_whose_name_holds_a_signal_does_not_silence_the_others():
    rows = [("nm", "ABS resin", "PET", "nylon"), *((x, y, y, y) for x, y in POINTS)]
    with pytest.raises(UnreadableError, match="'ABS resin' could be the only spectrum"):
        formats.read(joined(rows).encode(), "a.csv")


def test_the_numbers_tell_a_log_from_a_spectrum():
    assert len(one(two_columns(head=""), "wheat.log").y) == len(Y)
    with pytest.raises(NotASampleError, match="against time"):
        one(two_columns(head="Time (s),Lamp temperature\n"))


def test_an_axis_may_step_back_where_detectors_overlap():
    x = np.r_[X, X[-3] + 1 + 5 * np.arange(len(X))]
    np.testing.assert_array_equal(one(two_columns(x, np.r_[Y, Y])).x, x)
