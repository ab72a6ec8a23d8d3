"""The control chart: lab minus NIR, over results that were reported as usable."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from monitor.chemometrics import validation
from monitor.workflows import samples
from monitor.workflows.site import Site
from storage.queries import episodes, lab, versions
from storage.queries.results import Scored
from storage.records import Reference

LATEST = 200  # points for each property


class Point(NamedTuple):
    reference: int
    sample_id: str
    measured_at: str
    value: float  # the lab's
    difference: float
    expected_error: float
    counts: bool = False  # towards a signal: it came after the last one, from the active model's own line
    signal: bool = False


def points(site: Site, product: str, latest: int = LATEST) -> dict[str, list[Point]]:
    """By property, in order of measurement."""
    version, model = site.active(product)
    faults, line = episodes.dismissed(site.db), versions.line(site.db, version)
    known = [k for k in lab.known(site.db, product) if k.episode not in faults]
    known = known[-latest * len(model.properties) :]
    answered = {signal.property: signal.reference for signal in lab.signals(site.db, version.base)}
    found: dict[str, list[Point]] = {name: [] for name in model.properties}
    for (reference, *_), scans in zip(known, samples.scans_of(site, known), strict=True):
        if reference.property in found and (point := _point(reference, scans)):
            stands = scans[-1].result.model in line and not scans[-1].withdrawn
            counts = stands and reference.id > answered.get(reference.property, 0)
            found[reference.property].append(point._replace(counts=counts))
    return {name: _with_signals(run) for name, run in found.items()}


def _point(reference: Reference, scans: list[Scored]) -> Point | None:
    """None unless the number was reported as usable."""
    reported = [p for one in scans for p in one.predictions if p.property == reference.property]
    if not reported or reference.value is None:
        return None
    # The last replicate speaks for the sample. In-line, a few flags by chance do not spoil a window.
    if fmean(p.usable for p in (reported if reference.seconds else reported[-1:])) <= 0.5:
        return None
    return Point(
        reference.id,
        reference.sample_id,
        scans[-1].result.measured_at,
        reference.value,
        reference.value - fmean(p.value for p in reported),
        reported[-1].expected_error,
    )


def _with_signals(run: list[Point]) -> list[Point]:
    counted = [point for point in run if point.counts]
    errors = np.array([(point.difference, point.expected_error) for point in counted]).reshape(-1, 2)
    signals = {counted[n] for n in validation.cusum(*errors.T).signals.tolist()}
    return [point._replace(signal=point in signals) for point in run]
