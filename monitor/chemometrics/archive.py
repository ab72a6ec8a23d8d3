"""Dataclasses of arrays as one zip of .npy files and JSON. Nothing in it is ever a pickle."""

import io
import zipfile
from tokenize import TokenError
from typing import Any, TypeVar, get_args

import msgspec
import numpy as np
from numpy.lib import format as npy

from monitor.errors import UnreadableError

T = TypeVar("T")
CONTENTS = "contents.json"
LARGEST_CONTENTS = 32 << 20  # bytes: the ids of a million spectra

_DAMAGE = (zipfile.BadZipFile, msgspec.MsgspecError, ValueError, KeyError, EOFError, RuntimeError, TokenError)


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
                npy.write_array(member, np.asarray(array, order="C"), version=(1, 0), allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes, kind: type[T]) -> T:
    """Safe on any bytes: the arrays take no more memory than the bytes do, and have their declared types."""
    arrays: dict[str, np.ndarray[Any, Any]] = {}

    def array(annotation: object, name: str) -> np.ndarray[Any, Any]:
        if name not in arrays:
            arrays[name] = _read(archive.read(name))
        (wanted,) = get_args(get_args(annotation)[1])
        if arrays[name].dtype != wanted:
            raise ValueError(f"{name} holds {arrays[name].dtype}, not {np.dtype(wanted)}")
        return arrays[name]

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if any(m.compress_type for m in members) or sum(m.compress_size for m in members) > len(data):
                raise ValueError("it is compressed")
            if archive.getinfo(CONTENTS).compress_size > LARGEST_CONTENTS:
                raise ValueError(f"{CONTENTS} is over {LARGEST_CONTENTS >> 20} MB")
            return msgspec.json.decode(archive.read(CONTENTS), type=kind, dec_hook=array)
    except (*_DAMAGE, OverflowError) as error:
        raise damaged(str(error.args[0] if error.args else "it is cut short")[:200]) from error


def damaged(cause: str) -> UnreadableError:
    return UnreadableError(f"This is not a model as nirwatch writes them ({cause}); export it again.")


def _read(member: bytes) -> np.ndarray[Any, Any]:
    """np.load would take whatever memory the header asks for."""
    stream = io.BytesIO(member)
    npy.read_magic(stream)
    shape, by_column, dtype = npy.read_array_header_1_0(stream)
    values = np.frombuffer(member, dtype, offset=stream.tell())
    return values.reshape(shape, order="F" if by_column else "C").copy()
