import json
import os
import subprocess
import sys
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor import formats
from monitor.errors import NotASampleError, UnreadableError
from monitor.formats import limits
from monitor.formats.table import read_table
from tests.formats import writers
from tests.formats.writers import EVERY_FORMAT, STATING_THEIR_LENGTH, X, Y, one
from tests.shared import shared

FILES = {name: write() for name, write in EVERY_FORMAT.items()}


@pytest.mark.parametrize("kind", EVERY_FORMAT)
def test_the_content_decides_the_format(kind):
    spectrum = one(FILES[kind], "wheat.spc")
    assert spectrum.sample_id == "wheat"
    np.testing.assert_array_equal(spectrum.x, X)
    np.testing.assert_allclose(spectrum.y, Y, rtol=1e-6)
    assert spectrum.x.dtype == spectrum.y.dtype == np.float64


@pytest.mark.parametrize("kind", EVERY_FORMAT)
def test_values_stay_with_their_wavelengths_when_the_axis_descends(kind):
    spectrum = one(EVERY_FORMAT[kind](X[::-1], Y[::-1]))
    np.testing.assert_array_equal(spectrum.x, X[::-1])
    np.testing.assert_allclose(spectrum.y, Y[::-1], rtol=1e-6)


@pytest.mark.parametrize("kind", STATING_THEIR_LENGTH)
@pytest.mark.parametrize("padded", [False, True])
def test_a_file_caught_at_any_byte_of_its_copying_never_gives_other_values(kind, padded):
    data, right = FILES[kind], one(FILES[kind])
    for end in range(1, len(data), 1 if len(data) < 1200 else 2):
        part = data[:end].ljust(len(data) if padded else 0, b"\0")
        try:
            spectra = formats.read(part, "wheat.csv", settled=False).spectra
        except NotASampleError:
            assert end < 4  # as good as empty
        except UnreadableError:
            pass
        else:
            assert all(np.array_equal(s.y, right.y) and s.columns == right.columns for s in spectra), end


EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 4),
        st.binary(max_size=4)
        | st.sampled_from([b"\xff\xff\xff\x7f", b"\xfc\xff", b"\0\0\0\0", b"e999", b"s99999999", b"\n##"])
        | st.text('\n\r\t ,;"#=-.19', max_size=3).map(str.encode),
    ),
    min_size=1,
    max_size=4,
)


@pytest.mark.parametrize("kind", EVERY_FORMAT)
@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=80)
@given(edits=EDITS, in_place=st.booleans())
def test_altered_bytes_give_spectra_or_our_own_error_quickly(kind, edits, in_place):
    data = bytearray(FILES[kind])
    for share, removed, added in edits:
        at = int(share * len(data))
        data[at : at + (len(added) if in_place else removed)] = added
    start = time.process_time()
    try:
        for spectrum in formats.read(bytes(data), "a.csv").spectra:
            assert spectrum.sample_id
            assert spectrum.x.shape == spectrum.y.shape
    except UnreadableError:
        pass
    try:
        table = read_table(bytes(data))
        assert all(len(row.cells) == len(table.headers) for row in table.rows)
    except UnreadableError:
        pass
    assert time.process_time() - start < 2


def agrees(spectrum, entry):
    stated = {"x_unit": spectrum.x_unit, "signal": spectrum.signal}
    ends = spectrum.x[0], spectrum.x[-1], spectrum.y[0], spectrum.y[-1], spectrum.y.mean()
    return (
        all(value in (None, entry[key]) for key, value in stated.items())
        and len(spectrum.x) == entry["n_points"]
        and ends
        == pytest.approx([entry[k] for k in ("x_first", "x_last", "y_first", "y_last", "y_mean")], 1e-5)
    )


def test_real_files_are_read_right_or_refused_whole_and_cut():
    wrong = []
    for entry in json.loads(shared("files/manifest.json").read_text()):
        data = shared(f"files/{entry['path']}").read_bytes()
        cuts = [data[: int(share * len(data))] for share in (0.1, 0.5, 0.97) if entry["states_length"]]
        for content in data, *cuts, *(cut.ljust(len(data), b"\0") for cut in cuts):
            try:
                spectra = formats.read(content, entry["path"]).spectra
                right = "read" in entry["accept"] and agrees(spectra[0], entry)
                right = right and (content is not data or len(spectra) == entry["n_spectra"])
            except UnreadableError:
                right = content is not data or "refused" in entry["accept"]
            if not right:
                wrong.append((entry["path"], len(content.rstrip(b"\0")) / len(data)))
    assert not wrong


@pytest.mark.parametrize(
    ("kind", "name", "sample_id"),
    [
        ("two columns", "lot1.5.csv", "lot1.5"),
        ("two columns", "lot1.5", "lot1.5"),
        ("two columns", "007.TXT", "007"),
        ("two columns", "lot_a.csv", "lot_a"),
        ("OPUS", "wheat.0", "wheat"),
        ("OPUS", "lot1.5.12", "lot1.5"),
    ],
)
def test_a_lone_spectrum_is_named_after_its_file(kind, name, sample_id):
    assert one(FILES[kind], name).sample_id == sample_id


def test_the_files_of_one_nirscan_scan_share_an_identity():
    full = writers.nirscan(signal="Absorbance (AU),Sample Signal (unitless)").decode()
    full = "".join(
        line + ",9\n" * line[0].isdigit() + "\n" * (not line[0].isdigit()) for line in full.splitlines()
    )
    spectra = [
        one(full.encode(), "lot_a.csv"),
        one(writers.nirscan(), "lot_a_a.csv"),
        one(writers.nirscan(y=10**-Y, signal="Reflectance (unitless)"), "lot_a_r.csv"),
    ]
    assert {(s.sample_id, s.scan) for s in spectra} == {("lot_a", spectra[0].scan)}
    assert spectra[0].scan not in (None, one(writers.nirscan(time="14:17:29")).scan)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"", "a.csv"),
        (b"sample_id,1100,1102,1104,1106,1108\n", "today.csv"),
        (b"sample_id,1100,1102,1104,1106,1108", "today.csv"),
        (b"2026-03-04 14:30:00 lamp on\n2026-03-04 14:31:00 41.5 C\n", "events.csv"),
        (b"1 41.5\n2 41.6\n3 41.6\n4 41.7\n5 41.9\n", "instrument.log"),
        (b"Clean the window every Monday.\n", "readme.txt"),
        (b"\x89PNG\r\n\x1a\n....", "photo.png"),
        (b"tpl\0\xd6\x0e", "wheat.dat"),
        (writers.nirscan(signal="Sample Signal (unitless)"), "wheat_i.csv"),
        (writers.opus(results=[(0x040B, Y)]), "background.0"),
        (writers.omnic(y_code=22), "a.spa"),
        (writers.spc(units=(1, 130)), "a.spc"),
        (writers.jcamp(**{"DATA TYPE": "INFRARED INTERFEROGRAM"}), "a.dx"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_sound_files_without_a_sample_are_told_apart(data, name):
    with pytest.raises(NotASampleError):
        formats.read(data, name)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (np.random.default_rng(0).bytes(5000), "photo.csv"),
        (np.random.default_rng(0).bytes(5000), "wheat.txt"),
        (bytes(5000), "wheat.txt"),
        (b"lamp failure\n", "wheat.csv"),
        (b"wavelength,absorbance\n", "wheat.csv"),
        ("".join(f"{y}\n" for y in Y).encode(), "wheat.txt"),
        (json.dumps({"y": Y.tolist()}).encode(), "wheat.json"),
        (writers.two_columns(head="nm,Counts\n"), "wheat.csv"),
        (writers.asd(has_reference=False), "wheat.asd"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_may_be_a_measurement_is_never_passed_over(data, name):
    with pytest.raises(UnreadableError) as refusal:
        formats.read(data, name)
    assert refusal.type is not NotASampleError


@pytest.mark.parametrize(
    "data",
    [
        writers.spc()[:4] + (10**7).to_bytes(4, "little") + writers.spc()[8:],
        writers.spc(flags=4)[:24] + (10**9).to_bytes(4, "little") + writers.spc()[28:],
        writers.omnic()[:364] + (10**9).to_bytes(4, "little") + writers.omnic()[368:],
        writers.jcamp(NPOINTS=10**9),
        b"1100,0.5\n" * (limits.POINTS + 1),
        b"1," * (limits.POINTS + 1) + b"\n",
    ],
    ids=["SPC points", "SPC subfiles", "OMNIC", "JCAMP-DX", "lines", "columns"],
)
def test_input_past_a_limit_is_refused_with_the_limit(data):
    with pytest.raises(UnreadableError, match="the limit is"):
        formats.read(data, "a.csv")


def test_load_refuses_what_it_cannot_or_should_not_read(tmp_path):
    with pytest.raises(UnreadableError, match="no such file"):
        formats.load(tmp_path / "a.csv")
    with pytest.raises(UnreadableError, match="cannot be opened"):
        formats.load(tmp_path)
    (tmp_path / "a.csv").write_bytes(b"\r\n\x1a1")
    assert formats.load(tmp_path / "a.csv") == b"\r\n\x1a1"
    os.truncate(tmp_path / "a.csv", limits.FILE_BYTES + 1)
    with pytest.raises(UnreadableError, match="the limit is"):
        formats.load(tmp_path / "a.csv")


def test_temporary_files_are_known_by_name():
    assert all(map(formats.is_temporary, ["a.TMP", "a.csv.part", "~$a.xlsx", ".a.csv.x1", "Thumbs.db", "a~"]))
    assert not any(map(formats.is_temporary, ["tmp.csv", "part.0", "a~1.csv", "a.part2.csv"]))


def test_plain_text_needs_no_other_format_s_library():
    script = (
        f"import sys, monitor.formats as f; f.read({FILES['two columns']!r}, 'a.csv');"
        "print({'brukeropus', 'python_calamine', 'charset_normalizer', 'dateutil'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
