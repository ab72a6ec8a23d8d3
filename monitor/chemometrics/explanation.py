"""Which wavelengths make a spectrum's Q and T² what they are."""

from dataclasses import dataclass

import numpy as np

from monitor.chemometrics.domain import Domain
from monitor.chemometrics.model import Model, Status
from monitor.errors import listing
from monitor.spectrum import Array, Axis

MOST_BANDS = 3
LEAST_SHARE = 0.1
EDGE = 0.1  # a band ends where the contributions fall to this share of the highest


@dataclass(frozen=True)
class Band:
    low: float  # in the axis's unit
    high: float
    share: float  # of the whole Q or T²


@dataclass(frozen=True, eq=False)
class Contributions:
    """To the Q, or the T², that is highest for its limit among the domain's envelopes."""

    name: str
    value: float
    limit: float
    properties: tuple[str, ...]  # whose envelope it is; none for the one that watches the whole axis
    x: Array
    parts: Array  # at each x; none is negative, and they add up to the value
    bands: tuple[Band, ...]  # that dominate, largest first; none if it is spread over the axis

    def sentence(self, axis: Axis) -> str:
        places = [f"{b.share:.0%} from {b.low:.5g}-{b.high:.5g} {axis.unit}" for b in self.bands]
        ratio = self.value / self.limit
        size = f"{ratio:.0%} of" if ratio <= 1 else f"{ratio:,.{1 if ratio < 100 else 0}f} times"
        whose = f"for {listing(self.properties, 3)}" if self.properties else "over the whole axis"
        return f"{self.name} {whose} is {size} its limit: {', '.join(places) or 'no band stands out'}."


@dataclass(frozen=True, eq=False)
class Explanation:
    status: Status
    summary: str
    domain: int | None = None  # into the model's domains; this and the rest are None for a bad scan
    q: Contributions | None = None
    t2: Contributions | None = None


def explain(model: Model, spectrum: Array) -> Explanation:
    """The spectrum is on the model's axis."""
    scores = model.score(spectrum)
    if fault := scores.fault[0]:
        return Explanation("bad_scan", f"It is a bad scan: {fault}.")
    index, status = int(scores.domain[0]), scores.status[0]
    domain = model.domains[index]
    found = [_contributions(domain, n, model.axis, spectrum) for n in range(len(domain.envelopes))]
    q, t2 = (max(each, key=lambda c: c.value / c.limit) for each in zip(*found, strict=True))
    sentences = [q.sentence(model.axis), t2.sentence(model.axis)]
    if status == "extrapolation" and t2.value <= t2.limit:
        sentences.append("It is flagged because a predicted value is far outside the calibrated range.")
    return Explanation(status, " ".join(sentences), index, q, t2)


def _contributions(
    domain: Domain, n: int, axis: Axis, spectrum: Array
) -> tuple[Contributions, Contributions]:
    envelope = domain.envelopes[n]
    (scores,), (residuals,) = envelope.project(np.atleast_2d(spectrum))
    x = envelope.preprocessing.points(axis.x)
    properties = tuple(name for name, predictor in domain.predictors.items() if predictor.envelope == n)
    # T² = x'RR'x is split by the symmetric root of RR', so that no wavelength's part is negative.
    left, _, right = np.linalg.svd(envelope.rotation, full_matrices=False)

    def of(name: str, parts: Array, limit: float) -> Contributions:
        return Contributions(name, float(parts.sum()), limit, properties, x, parts, _bands(x, parts))

    return of("Q", residuals**2, envelope.q.flag), of("T²", (left @ right @ scores) ** 2, envelope.t2.flag)


def _bands(x: Array, parts: Array) -> tuple[Band, ...]:
    """The runs of high contributions, after a smoothing that bridges a derivative's zero crossings."""
    smooth = np.convolve(parts, np.hanning(len(x) // 50 * 2 + 3)[1:-1], "same")
    high = smooth > max(EDGE * smooth.max(), smooth.mean())
    runs = np.flatnonzero(np.diff(high, prepend=False, append=False)).reshape(-1, 2)
    bands = []
    for start, stop in runs.tolist():
        share = float(parts[start:stop].sum() / parts.sum())
        if share >= max(LEAST_SHARE, 2 * (stop - start) / len(x)):
            bands.append(Band(float(x[start]), float(x[stop - 1]), share))
    return tuple(sorted(bands, key=lambda band: -band.share)[:MOST_BANDS])
