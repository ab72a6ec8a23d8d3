"""Samples with reference values, as arrays to learn from."""

from collections.abc import Sequence

import numpy as np

from monitor.chemometrics.labelled import Labelled
from monitor.spectrum import Axis
from monitor.workflows import stored, verdicts
from monitor.workflows.site import Site
from storage import clock
from storage.queries import results
from storage.queries.lab import Known
from storage.queries.results import Filter, Scored


def label(known: Known) -> str:
    """A sample's id in training data. Ids come round again, so it holds the sample's number too."""
    return f"{known.reference.sample_id} #{known.sample}"


def around(site: Site, product: str, moment: str, seconds: float) -> list[Scored]:
    """The sound spectra of an in-line probe about a moment."""
    since, until = (clock.shifted(moment, seconds=side * seconds / 2) for side in (-1, 1))
    found = results.history(site.db, Filter(product=product, since=since, until=until, standing=True))
    return [one for one in found if one.predictions]


def scans_of(site: Site, references: Sequence[Known]) -> list[list[Scored]]:
    """For each reference value, the scans that it describes."""
    by_sample = results.of_samples(site.db, list({k.sample for k in references if not k.reference.seconds}))
    return [
        around(site, r.product, r.sampled_at, r.seconds)
        if r.product and r.sampled_at and r.seconds
        else verdicts.counted(by_sample.get(sample, []))
        for r, sample, *_ in references
    ]


def labelled(site: Site, references: Sequence[Known], axis: Axis) -> Labelled:
    """A row per sample: the mean of its scans."""
    rows: dict[tuple[int, ...], dict[str, Known]] = {}
    for known, scans in zip(references, scans_of(site, references), strict=True):
        if scans:
            rows.setdefault(tuple(one.result.spectrum for one in scans), {})[known.reference.property] = known
    spectra = stored.on_axis(site.db, [number for numbers in rows for number in numbers], axis)
    counts = np.array([len(numbers) for numbers in rows], dtype=int)
    means = np.add.reduceat(spectra, counts.cumsum() - counts) / counts[:, None] if rows else spectra
    values = {
        name: np.array([row[name].reference.value if name in row else None for row in rows.values()], float)
        for name in dict.fromkeys(known.reference.property for known in references)
    }
    return Labelled(tuple(label(next(iter(row.values()))) for row in rows.values()), means, values)
