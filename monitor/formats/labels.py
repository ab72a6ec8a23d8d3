"""What the words in a header say about the axis and the signal."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

from monitor.errors import NotASampleError, UnreadableError
from monitor.spectrum import Signal, Unit

T = TypeVar("T")

_UNITS: dict[Unit, str] = {
    "nm": r"\bnm\b|\bnanomet",
    "um": r"\b[uµμ]m\b|\bmicron|\bmicromet",
    "cm-1": r"\bcm ?\^?[({]?[-−–⁻] ?[1¹]|\b1 ?/ ?cm\b|wave ?number|wellenzahl|nombre d.onde",
}
_AXIS = (
    r"(?<!micro)wave|\bwvl\b|\bwl\b|lambda|λ|wellenl|longueur|longitud de|lunghezza|golflengte|^x$|\bx ?axis"
)
_LOGARITHM = r"log ?(10)? ?\(? ?1 ?/ ?[rt]\b|- ?log ?(10)? ?\(? ?[rt]\b"
_SIGNALS: dict[Signal, str] = {
    "absorbance": r"a[bs]sorb[ae]n|\babsorption|\babs\b|extinktion|optical density|^a$",
    "reflectance": r"\br[eé]fle(ct|kt|xion)|\brefl\b|\briflet|\bremission|% ?r\b|\br ?[(\[]?%|^r$",
    "transmittance": r"\btran?smi|^trans\b\W*$|% ?t\b|\bt ?[(\[]?%|^t$",
    "kubelka-munk": r"kubelka|^k[-/]?m$|^f\(r\)$",
}
_NO_SAMPLE = r"interferogram|single[ -]?(beam|channel)|background|\begy\b"
_RAW = r"\bcounts?\b|^(dark|ref|reference)( spectrum| signal)?\W*$|\bsignal \(unitless|raman|radiance"


@lru_cache(maxsize=256)
def unit(label: str) -> Unit | None:
    return only(name for name, words in _UNITS.items() if _says(words, label))


def is_axis(label: str) -> bool:
    return unit(label) is not None or _says(_AXIS, label)


@lru_cache(maxsize=256)
def signal(label: str) -> Signal | None:
    """A label that names two signals states none."""
    if _says(_LOGARITHM, label):
        return "absorbance"
    return only(name for name, words in _SIGNALS.items() if _says(words, label))


def is_percent(label: str) -> bool:
    return _says(r"%|percent|\bpct\b", label)


def is_time(label: str) -> bool:
    return _says(r"^(elapsed |run ?)?(time|zeit|temps|seconds|minutes)\b", label)


def is_spread(label: str) -> bool:
    """Such as the standard deviation that some exports put beside the mean of several scans."""
    return signal(label) is not None and _says(r"\b(sd|std ?(dev)?|stdev|deviation|error)\W*$", label)


def is_raw(label: str) -> bool:
    return signal(label) is None and _says(f"{_RAW}|{_NO_SAMPLE}", label)


def stated(x_label: str, y_label: str) -> tuple[Unit | None, Signal | None]:
    """From fields that are meant for units, where an unknown word is some other kind of data."""
    if is_raw(y_label):
        raise refusal(f"{y_label[:40]!r} values")
    if unit(x_label) is None and x_label and not _says("arbitrary", x_label):
        raise refusal(f"values against {x_label[:40]!r}")
    return unit(x_label), signal(y_label)


def refusal(kind: str) -> UnreadableError:
    """For data of the kind named. A sample may have been saved as counts, but not as a background."""
    error = NotASampleError if _says(_NO_SAMPLE, kind) else UnreadableError
    return error(
        f"it holds {kind}, not a sample's NIR spectrum; save the sample as absorbance, reflectance or "
        "transmittance against wavelength or wavenumber"
    )


def only(values: Iterable[T | None]) -> T | None:
    """The one value that is stated, however often; None if there are none or several."""
    stated = {value for value in values if value is not None}
    return stated.pop() if len(stated) == 1 else None


def _says(words: str, label: str) -> bool:
    return re.search(words, label[:200].replace("_", " ").strip().lower()) is not None
