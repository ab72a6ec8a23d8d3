import io
import json
import pickle
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.chemometrics.archive import CONTENTS, pack, unpack
from monitor.chemometrics.calibration import Calibration
from monitor.chemometrics.model import Model
from monitor.errors import UnreadableError
from tests.mixtures import calibrated, mixtures

SPECTRA = mixtures(3, 1).spectra


def members():
    with zipfile.ZipFile(io.BytesIO(pack(calibrated()[0]))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, compression=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def loaded(data):
    model = unpack(data, Model)
    model.check()
    return model


def test_a_model_comes_back_as_the_same_bytes_and_scores_to_the_last_digit():
    model, calibration = calibrated()
    again = loaded(pack(model))
    assert pack(again) == pack(model)
    assert pack(again.score(SPECTRA)) == pack(model.score(SPECTRA))
    assert pack(unpack(pack(calibration), Calibration)) == pack(calibration)


@pytest.mark.parametrize(
    "data", [b"", b"sample_id,fat\n", pickle.dumps([1]), npy(np.ones(3)), zipped({"a": "b"})]
)
def test_a_file_of_another_kind_is_refused(data):
    with pytest.raises(UnreadableError, match="not a model"):
        loaded(data)


@pytest.mark.parametrize(
    "axis",
    [
        npy(np.array([{}] * 120)),
        npy(np.arange(120)),
        npy(np.arange(119.0)),
        npy(np.arange(120.0)[::-1]),
        npy(np.arange(120.0)[None]),
        npy(np.full(120, np.nan)),
        npy(np.arange(120.0)).replace(b"(120,), }          ", b"(1200000000000,), }"),
    ],
)
def test_an_array_of_the_wrong_type_shape_or_values_is_refused(axis):
    with pytest.raises(UnreadableError):
        loaded(zipped(members() | {"0.npy": axis}))


def test_a_compressed_file_is_refused_before_it_can_swell():
    with pytest.raises(UnreadableError, match="compressed"):
        loaded(zipped(members(), zipfile.ZIP_DEFLATED))


@settings(max_examples=200)
@given(st.integers(-1500, 300), st.integers(0, 255), st.booleans())
def test_a_damaged_file_is_refused_or_is_still_the_same_model(place, byte, cut):
    data = bytearray(whole := pack(calibrated()[0]))
    data[place] = byte
    try:
        model = loaded(bytes(data[:place] if cut else data))
    except UnreadableError:
        return
    assert pack(model) == whole


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=200)
@given(st.integers(0, 10_000), st.sampled_from([None, -1, 0, 2, 7, 10**30, "2.npy", "msc", [], {}]))
def test_whatever_passes_the_check_can_be_scored(place, value):
    files = members()
    contents = json.loads(files[CONTENTS])
    found = list(places(contents))
    node, key = found[place % len(found)]
    node[key] = value
    try:
        model = loaded(zipped(files | {CONTENTS: json.dumps(contents)}))
    except UnreadableError:
        return
    assert len(model.score(SPECTRA).status) == 3


@pytest.mark.parametrize(
    "change", [{"rows": np.array([0, 99] * 30)}, {"predicted": np.ones(2)}, {"members": ()}]
)
def test_a_calibration_that_does_not_fit_its_data_is_refused(change):
    model, calibration = calibrated()
    fits = calibration.fits | {"fat": replace(calibration.fits["fat"], **change)}
    with pytest.raises(UnreadableError):
        replace(calibration, fits=fits).check(model)
