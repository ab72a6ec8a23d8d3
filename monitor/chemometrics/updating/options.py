"""What a site can choose about updates."""

from dataclasses import dataclass, field
from typing import Literal

from monitor.chemometrics.limits import LEVELS, Levels

Method = Literal["default", "published"]
Selection = Literal["informative", "kennard-stone", "duplex", "mahalanobis"]
Criterion = Literal["kept", "aic", "icomp", "h-error"]


@dataclass(frozen=True)
class Options:
    method: Method = "default"
    selection: Selection | None = None  # unless set: informative, but Kennard-Stone for the published method
    weight: float = 1.0  # the published method counts each added sample so many times
    factors: Criterion = "kept"  # how the published method chooses their number
    max_error: dict[str, float] = field(default_factory=dict)  # by property; else the calibration's spread
    references: int = 3  # the fewest values of a property that it can be learnt from
    levels: Levels = LEVELS  # of a new domain's limits
