"""The control chart: lab minus NIR, over results that were reported as usable."""

from statistics import fmean
from typing import NamedTuple

import numpy as np

from monitor.chemometrics import validation
from monitor.workflows import samples
from monitor.workflows.site import Site
from storage.queries import episodes, lab, versions

LATEST = 200  # points for each property


class Point(NamedTuple):
    reference: int
    sample_id: str
    measured_at: str
    value: float  # the lab's
    difference: float
    expected_error: float
    counts: bool  # towards a signal: it came after the last one, and after the last model that a person made
    signal: bool = False


def points(site: Site, product: str, latest: int = LATEST) -> dict[str, list[Point]]:
    """By property, in order of measurement."""
    version, model = site.active(product)
    faults, fresh_start = episodes.dismissed(site.db), versions.fresh_start(site.db, version)
    known = [k for k in lab.known(site.db, product) if k.episode not in faults][
        -latest * len(model.properties) :
    ]
    answered = {signal.property: signal.reference for signal in lab.signals(site.db, version.base)}
    found: dict[str, list[Point]] = {name: [] for name in model.properties}
    for (reference, *_), scans in zip(known, samples.scans_of(site, known), strict=True):
        name, last = reference.property, scans[-1] if scans else None
        reported = [p for one in scans for p in one.predictions if p.property == name]
        # The last replicate speaks for the sample. In-line, a few flags by chance do not spoil a window.
        usable = reported and (
            fmean(p.usable for p in reported) > 0.5 if reference.seconds else reported[-1].usable
        )
        if last and usable and name in found and reference.value is not None:
            counts = (
                reference.id > answered.get(name, 0)
                and last.result.model >= fresh_start
                and not last.withdrawn
            )
            difference = reference.value - fmean(p.value for p in reported)
            found[name].append(
                Point(
                    reference.id,
                    reference.sample_id,
                    last.result.measured_at,
                    reference.value,
                    difference,
                    reported[-1].expected_error,
                    counts,
                )
            )
    return {name: _with_signals(run) for name, run in found.items()}


def _with_signals(run: list[Point]) -> list[Point]:
    counted = [point for point in run if point.counts]
    errors = np.array([(point.difference, point.expected_error) for point in counted]).reshape(-1, 2)
    signals = {counted[n] for n in validation.cusum(*errors.T).signals.tolist()}
    return [point._replace(signal=point in signals) for point in run]
