"""What a version was learnt from: its calibration is stored with it, and its updates' samples are logged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from monitor.chemometrics import archive
from monitor.chemometrics.calibration import Calibration
from monitor.chemometrics.updating import Lesson
from monitor.chemometrics.version import Version
from monitor.workflows import samples, stored
from monitor.workflows.basis import Learnt, basis_of
from monitor.workflows.site import Site
from storage import records
from storage.database import Database
from storage.queries import episodes, lab, versions
from storage.queries.lab import Known


@dataclass(frozen=True, eq=False)
class Training:
    """Shared by a calibration and all its descendants."""

    calibration: Calibration
    lessons: tuple[Lesson, ...] = ()  # that an imported version had learnt elsewhere


def of(site: Site, version: records.Version) -> Training:
    return _unpacked(site.db, version.training)


def complete(site: Site, version: records.Version) -> Version:
    learnt_by = {brought.episode: Learnt() for brought in of(site, version).lessons} | basis_of(
        version
    ).domains
    lessons = tuple(
        lesson(site, version, episode, learnt.samples, lab.as_learnt(site.db, learnt.references))
        for episode, learnt in learnt_by.items()
    )
    about = {"product": version.product, "version": str(version.id), "summary": version.summary}
    return Version(site.model(version), of(site, version).calibration, lessons, about)


def lesson(
    site: Site, version: records.Version, episode: int, kept: Sequence[int], references: Sequence[Known]
) -> Lesson:
    """From these samples and reference values, after any that came with an imported version."""
    axis = site.model(version).axis
    spectra = stored.on_axis(site.db, [lead.spectrum for lead in episodes.leads(site.db, kept)], axis)
    labelled = samples.labelled(site, references, axis)
    for brought in of(site, version).lessons:
        if brought.episode == episode:
            spectra, labelled = np.vstack([brought.spectra, spectra]), brought.references + labelled
    return Lesson(episode, spectra, labelled, tuple(samples.label(k) for k in references if k.confirmed))


@lru_cache(maxsize=1)
def _unpacked(db: Database, digest: str) -> Training:
    return archive.unpack(versions.read_blob(db, digest), Training)
