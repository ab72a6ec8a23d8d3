"""A model version from one site to another."""

import hashlib
from dataclasses import replace
from pathlib import Path

from monitor import formats
from monitor.chemometrics.version import Version as Complete
from monitor.errors import naming
from monitor.workflows import calibrate, training, versions
from monitor.workflows.basis import Basis, Finding, Learnt, findings_of
from monitor.workflows.site import Site
from monitor.workflows.training import Training
from storage.queries import versions as queries
from storage.records import Episode, EpisodeStep, Row, Version


def export(site: Site, version: Version) -> bytes:
    """What was held against it here goes with it."""
    complete = training.complete(site, version)
    objections = [finding.text for finding in findings_of(version) if not finding.passed]
    objections += ["It was withdrawn where it was made."] * bool(queries.withdrawals(site.db, version.id))
    return replace(complete, about=complete.about | {"objections": " ".join(objections)}).to_bytes()


def bring_in(site: Site, path: Path, product: str | None = None) -> Version:
    """Its learnt domains become episodes of this site, which can confirm, refine or retire them."""
    with naming(path):
        data = formats.load(path)
        brought = Complete.from_bytes(data)
    about, model = brought.about, brought.model
    theirs = about.get("product")
    # A site that has not yet named its product takes the name that the model comes with.
    if product is None and (theirs in site.products() or not (site.state().active or site.settings.products)):
        product = theirs
    product = calibrate.product_name(site, product)
    with site.db.writing():
        learnt = [domain for domain in model.domains if domain.episode]
        numbers = {0: 0} | {d.episode: n for n, d in enumerate(learnt, site.db.next_id(Episode))}
        base = site.db.next_id(Version)
        rows: list[Row] = [Episode(numbers[domain.episode], product, base) for domain in learnt]
        rows += [EpisodeStep(numbers[d.episode], "confirmed") for d in learnt if not d.provisional]
        lessons = tuple(
            replace(one, episode=numbers[one.episode]) for one in brought.lessons if one.episode in numbers
        )
        active, objections = site.state().active.get(product), about.get("objections")
        version = versions.add(
            site,
            product,
            "import",
            f"Imported from {path.name}. There it was version {about.get('version')}: {about.get('summary')}",
            replace(model, domains=tuple(replace(d, episode=numbers[d.episode]) for d in model.domains)),
            active and active.version,
            training=Training(brought.calibration, lessons),
            basis=Basis({numbers[d.episode]: Learnt(confirmed=not d.provisional) for d in learnt}),
            findings=[Finding("imported", "", False, objections)] if objections else [],
            source=(str(path.absolute()), hashlib.sha256(data).hexdigest()),
            rows=rows,
        )
        return versions.offer(site, version)
