"""A new model from labelled spectra."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from monitor.chemometrics import calibration
from monitor.chemometrics.calibration import Calibration, Fit
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.options import Options
from monitor.errors import NirwatchError, listing, naming
from monitor.formats.cells import key
from monitor.workflows import labelled_files, samples, training, versions
from monitor.workflows.basis import Basis, Finding, basis_of
from monitor.workflows.labelled_files import Source
from monitor.workflows.site import Site
from monitor.workflows.training import Training
from storage.queries import episodes, lab
from storage.queries.lab import Known
from storage.records import Version


@dataclass(frozen=True)
class Calibrated:
    version: Version
    calibration: Calibration
    notes: list[str]


def calibrate(
    site: Site,
    path: Path | None,
    properties: Sequence[str],
    options: Options | None = None,
    *,
    product: str | None = None,
    references: Path | None = None,
    gathered: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> Calibrated:
    """`gathered` adds the database's reference values: to the active calibration's, if there is no `path`."""
    product = product_name(site, product)
    active = site.state().active.get(product)
    # A property keeps its spelling, since reference values and other systems go by it.
    spelling = {key(name): name for name in (*properties, *(active.model.properties if active else ()))}
    names = list(dict.fromkeys(spelling[key(name)] for name in properties))
    if path:
        source = labelled_files.read(site.settings, path, names, references)
    else:
        version, model = site.active(product)
        before = training.of(site, version).calibration.data
        # What it had gathered is gathered afresh, with any corrections.
        drawn = [samples.label(one) for one in lab.as_learnt(site.db, basis_of(version).gathered)]
        source = Source(before[~np.isin(before.ids, drawn)], model.axis, "")
    data, described = source.data, path.name if path else "the active calibration"
    known = _gathered(site, product, names) if gathered else []
    if known:
        with naming("A gathered spectrum"):
            more = samples.labelled(site, known, source.axis)
        data, described = data + more, f"{described} and {len(more)} samples that the lab has measured since"
    data = Labelled(data.ids, data.spectra, {name: data.column(name) for name in names})
    with naming(path or described):
        model, record = calibration.calibrate(data, source.axis, options or Options(), progress)
    version = versions.add(
        site,
        product,
        "calibration",
        f"Calibrated for {listing(names)} on {described}.",
        model,
        active and active.version,
        training=Training(record),
        basis=Basis(gathered=[one.reference.id for one in known]),
        findings=[_predictable(name, fit, data) for name, fit in record.fits.items()],
        source=(str(path.absolute()), source.digest) if path else None,
    )
    return Calibrated(versions.offer(site, version), record, source.notes)


def product_name(site: Site, typed: str | None) -> str:
    """Unlike elsewhere, it may be a new one."""
    if typed is None:
        return site.product()
    if not typed.strip() or not typed.isprintable() or set(typed) & set("/\\:"):
        raise NirwatchError(f"{typed!r} cannot name a product; use letters, digits, spaces and hyphens.")
    return typed.strip().lower()


def _gathered(site: Site, product: str, names: list[str]) -> list[Known]:
    faults = episodes.dismissed(site.db)
    known = [
        k for k in lab.known(site.db, product) if k.reference.property in names and k.episode not in faults
    ]
    if not known:
        raise NirwatchError(
            f"The database has no reference values for {listing(names)}; leave out --gathered."
        )
    return known


def _predictable(name: str, fit: Fit, data: Labelled) -> Finding:
    figures = f"its cross-validated error is {fit.expected_error:.3g}"
    figures += f" and its standard deviation {data.values[name][fit.rows].std(ddof=1):.3g}"
    text = f"{name} {'can' if fit.predictable else 'cannot'} be predicted from these spectra: {figures}."
    return Finding("predictable", name, fit.predictable, text)
