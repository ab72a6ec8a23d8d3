"""What a version was learnt from: its calibration is stored with it, and its updates' samples are logged."""

from dataclasses import dataclass
from functools import lru_cache

from monitor.chemometrics import archive
from monitor.chemometrics.calibration import Calibration
from monitor.chemometrics.updating import Lesson
from monitor.chemometrics.version import Version
from monitor.spectrum import Axis
from monitor.workflows import samples, stored
from monitor.workflows.basis import Learnt, basis_of
from monitor.workflows.site import Site
from storage import records
from storage.database import Database
from storage.queries import episodes, lab, versions


@dataclass(frozen=True, eq=False)
class Training:
    """Shared by a calibration and all its descendants."""

    calibration: Calibration
    lessons: tuple[Lesson, ...] = ()  # that an imported version had learnt elsewhere


def of(site: Site, version: records.Version) -> Training:
    return _unpacked(site.db, version.training)


def complete(site: Site, version: records.Version) -> Version:
    model, training = site.model(version), of(site, version)
    lessons = [lesson(site, n, learnt, model.axis) for n, learnt in basis_of(version).domains.items()]
    about = {"product": version.product, "version": str(version.id), "summary": version.summary}
    return Version(model, training.calibration, (*training.lessons, *lessons), about)


def lesson(site: Site, episode: int, learnt: Learnt, axis: Axis) -> Lesson:
    spectra = stored.on_axis(
        site.db, [lead.spectrum for lead in episodes.leads(site.db, learnt.samples)], axis
    )
    references = lab.as_learnt(site.db, learnt.references)
    vouched = tuple(samples.label(known) for known in references if known.confirmed)
    return Lesson(episode, spectra, samples.labelled(site, references, axis), vouched)


@lru_cache(maxsize=1)
def _unpacked(db: Database, digest: str) -> Training:
    return archive.unpack(versions.read_blob(db, digest), Training)
