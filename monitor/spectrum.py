"""A spectrum as an instrument wrote it, and the axis that a model wants it on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

Unit = Literal["nm", "um", "cm-1"]
Signal = Literal["absorbance", "reflectance", "transmittance", "kubelka-munk"]


@dataclass(slots=True, eq=False)
class Spectrum:
    """Before any conversion. What the file does not say is None."""

    x: Array
    y: Array
    x_unit: Unit | None = None
    signal: Signal | None = None
    sample_id: str | None = None
    measured_at: datetime | None = None  # naive means local time
    name: str | None = None  # the sample's name inside the file, which need not be its id
    instrument: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # the other cells of its row in a table
    percent: bool = False  # the file says that its reflectance or transmittance is a percentage
    scan: str | None = None  # the same in every file that one scan was saved as, where the content tells


@dataclass(frozen=True, eq=False)
class Axis:
    """The points, ascending, and the signal that a model works in."""

    x: Array
    unit: Unit = "nm"
    signal: Signal = "absorbance"
    calibrated_from: Signal | None = None  # what the calibration's files held, if that was another signal
