"""Spectra into the log and out again."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

import numpy as np

from monitor.formats.conform import conform
from monitor.spectrum import Array, Axis, Signal, Spectrum, Unit
from storage import records
from storage.database import Database
from storage.queries import spectra

FLOAT = np.dtype("<f8")


def to_bytes(values: Array) -> bytes:
    return values.astype(FLOAT, copy=False).tobytes()


def rows(
    db: Database, first: int, new: Sequence[tuple[bytes, Spectrum]]
) -> list[records.Axis | records.Spectrum]:
    """For spectra with their identities, numbered from `first`: their rows, and those of any new axis."""
    axes: dict[object, records.Axis] = {}
    found: list[records.Axis | records.Spectrum] = []
    for number, (identity, one) in enumerate(new, first):
        if (axis := axes.get(key := (id(one.x), one.x_unit, one.signal, one.percent))) is None:
            axis = axes[key] = _axis(*key[1:], to_bytes(one.x))
        found.append(records.Spectrum(number, identity, axis.digest, to_bytes(one.y)))
    return found + [axis for axis in dict.fromkeys(axes.values()) if not spectra.has_axis(db, axis.digest)]


def load(db: Database, ids: Sequence[int]) -> list[Spectrum]:
    """As their files held them."""
    pairs = spectra.by_id(db, ids)
    points = {axis.digest: np.frombuffer(axis.x, FLOAT) for axis, _ in pairs}
    return [
        Spectrum(
            points[axis.digest],
            np.frombuffer(one.y, FLOAT),
            cast(Unit | None, axis.unit),
            cast(Signal | None, axis.signal),
            percent=axis.percent,
        )
        for axis, one in pairs
    ]


def on_axis(db: Database, ids: Sequence[int], axis: Axis) -> Array:
    return conform(load(db, ids), axis) if ids else np.empty((0, len(axis.x)))


def last_points(db: Database) -> Array | None:
    """Those of the spectrum that was logged last."""
    last = db.next_id(records.Spectrum) - 1
    return load(db, [last])[0].x if last else None


@lru_cache(maxsize=8)
def _axis(unit: str | None, signal: str | None, percent: bool, x: bytes) -> records.Axis:
    digest = hashlib.sha256(f"{unit} {signal} {percent} ".encode() + x).hexdigest()[:24]
    return records.Axis(digest, unit, signal, percent, x)
