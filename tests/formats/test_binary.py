from datetime import UTC, datetime

import numpy as np
import pytest

from monitor import formats
from monitor.errors import UnreadableError
from tests.formats.writers import X, Y, asd, f32, foss, old_spc, omnic, one, opus, perkinelmer, spc

LOCAL, ABSOLUTE = datetime(2026, 3, 4, 14, 30), datetime(2026, 3, 4, 13, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("write", "name", "measured_at"),
    [
        (opus, "wheat", ABSOLUTE),
        (spc, "wheat", LOCAL),
        (old_spc, "wheat", LOCAL.replace(year=1995)),
        (omnic, "wheat", datetime(2026, 3, 4, tzinfo=UTC)),
        (perkinelmer, "wheat", ABSOLUTE),
        (asd, None, LOCAL),
    ],
)
def test_a_spectrum_keeps_its_name_and_time(write, name, measured_at):
    spectrum = one(write())
    assert (spectrum.name, spectrum.measured_at) == (name, measured_at)


def test_opus_values_past_the_stated_count_are_dropped():
    assert one(opus()).y.max() < 1


@pytest.mark.parametrize("other", [0x4000100F, 0x28100F, 0x30100F, 0x580F, 0x2100F])
@pytest.mark.parametrize("order", [1, -1])
def test_opus_reports_derivatives_and_superseded_copies_are_not_the_spectrum(other, order):
    data = opus(results=[(0x100F, Y), (other, Y + 1)][::order])
    np.testing.assert_allclose(one(data).y, Y, rtol=1e-6)


def test_an_opus_parameter_of_negative_length_is_refused():
    with pytest.raises(UnreadableError, match="negative length"):
        one(opus().replace(b"SNM\0\x02\0\x0c\0", b"SNM\0\x02\0\xfc\xff"))


def test_every_subfile_of_an_spc_is_read_with_its_own_exponent():
    subfiles = [(power, np.round(Y / 8 * 2.0 ** (32 - power)).astype("<i4").tobytes()) for power in (-2, 3)]
    spectra = formats.read(
        spc(flags=4, exponent=9, subfiles=[*subfiles, (-128, f32(Y / 8))]), "a.spc"
    ).spectra
    assert [s.sample_id for s in spectra] == ["a-1", "a-2", "a-3"]
    np.testing.assert_allclose([s.y for s in spectra], [Y / 8] * 3, rtol=1e-6)


def test_a_lone_spc_subfile_takes_the_exponent_of_the_file():
    short = np.round(Y * 2**14).astype("<i2").tobytes()
    np.testing.assert_allclose(one(spc(flags=1, exponent=2, subfiles=[(7, short)])).y, Y, atol=1e-4)


def test_an_spc_axis_may_be_listed_once_or_for_each_subfile():
    uneven = X + np.arange(len(X)) ** 2
    np.testing.assert_array_equal(one(spc(uneven, flags=0x80)).x, uneven)
    data = spc(flags=0xC4, subfiles=[(0, f32(x) + f32(Y)) for x in (X, uneven)])
    np.testing.assert_array_equal([s.x for s in formats.read(data, "a.spc").spectra], [X, uneven])


def test_a_listed_axis_out_of_order_is_refused():
    with pytest.raises(UnreadableError, match="does not run one way"):
        one(spc(np.roll(X, 9), flags=0x80))


def test_a_comment_that_is_not_utf8_does_not_stop_the_read():
    assert one(spc(comment=b"bl\xe9 \x81")).name.startswith("blé")


def test_asd_counts_are_divided_by_the_reference():
    spectrum = one(asd())
    assert spectrum.signal == "reflectance"
    np.testing.assert_allclose(spectrum.y, Y)


@pytest.mark.parametrize("data", [omnic(y_code=16), perkinelmer(signal=b"%T")], ids=["OMNIC", "PerkinElmer"])
def test_percent_transmittance_is_labelled_as_such(data):
    assert (one(data).signal, one(data).percent) == ("transmittance", True)


def test_a_foss_calibration_gives_its_reference_values_and_skips_deleted_records():
    data = foss(records=[(b"007", 12.3, False), (b"gone", 9, True), (b"b", 0, False)])
    assert [(s.sample_id, s.columns) for s in formats.read(data, "a.cal").spectra] == [
        ("007", {"Protein": "12.3"}),
        ("b", {"Protein": ""}),
    ]


def test_an_old_spc_has_as_many_subfiles_as_its_size_shows_and_none_in_part():
    data = old_spc(y=Y - 0.5, subfiles=3)
    np.testing.assert_allclose([s.y for s in formats.read(data, "a.spc").spectra], [Y - 0.5] * 3, atol=1e-9)
    with pytest.raises(UnreadableError, match="cut short"):
        formats.read(data[:-8], "a.spc")


def test_an_old_spc_of_several_subfiles_waits_until_it_has_settled():
    reading = formats.read(old_spc(subfiles=3)[: len(old_spc())], "a.spc", settled=False)
    assert (reading.spectra, reading.whole) == ([], False)


@pytest.mark.parametrize(
    ("flags", "codes", "labels", "stated"),
    [
        (0x20, (0, 0), b"Wavelength (nm)\0%R\0", ("nm", "reflectance", True)),
        (0x20, (1, 4), b"\0Log(1/R)\0", ("cm-1", "absorbance", False)),
        (0x20, (3, 2), b"\0\0Depth\0", ("nm", "absorbance", False)),
        (0, (3, 2), b"cm-1\0%T\0", ("nm", "absorbance", False)),
    ],
)
def test_the_words_of_an_spc_overrule_its_codes_if_it_says_so(flags, codes, labels, stated):
    spectrum = one(spc(flags=flags, units=codes, labels=labels))
    assert (spectrum.x_unit, spectrum.signal, spectrum.percent) == stated


@pytest.mark.parametrize(
    ("codes", "labels"),
    [((3, 12), b""), ((3, 0), b"nm\0Counts"), ((13, 0), b"cm-1\0"), ((0, 0), b"Raman shift (cm-1)\0")],
)
def test_an_spc_of_raw_or_raman_data_is_refused(codes, labels):
    with pytest.raises(UnreadableError, match="not a sample's NIR spectrum"):
        one(spc(flags=0x20, units=codes, labels=labels))


def test_a_file_that_ends_in_one_zero_is_read_once_it_has_settled_and_one_with_two_never():
    assert one(spc(y=[*Y[:-1], 0])).y[-1] == 0
    small = spc(exponent=32, subfiles=[(0, np.full(len(X), 7, "<i4").tobytes())])
    assert one(small).y[-1] == 7
    for data, settled in (spc(y=[*Y[:-1], 0]), False), (small, False), (spc(y=[*Y[:-2], 0, 0]), True):
        with pytest.raises(UnreadableError, match="all zeros"):
            one(data, settled=settled)
