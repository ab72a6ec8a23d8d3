"""Dataclasses of arrays as one zip of .npy files and JSON. Nothing in it is ever a pickle."""

import io
import zipfile
from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")
CONTENTS = "contents.json"


def pack(value: object) -> bytes:
    """The same value always gives the same bytes."""
    arrays: dict[int, tuple[str, np.ndarray[Any, Any]]] = {}

    def plain(item: object) -> object:
        if isinstance(item, np.ndarray):
            return arrays.setdefault(id(item), (f"{len(arrays)}.npy", item))[0]
        if isinstance(item, np.generic):
            return item.item()
        raise NotImplementedError(type(item))

    contents, buffer = msgspec.json.encode(value, enc_hook=plain), io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(CONTENTS), contents)
        for name, array in arrays.values():
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes, kind: type[T]) -> T:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        return msgspec.json.decode(archive[CONTENTS], type=kind, dec_hook=lambda _, name: archive[name])
