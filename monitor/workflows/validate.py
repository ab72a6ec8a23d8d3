"""Proving that NIR still agrees with the lab, and removing a bias where it does not."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from monitor.chemometrics import validation
from monitor.chemometrics.domain import Domain
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.model import BAD_SCAN, WARNING
from monitor.chemometrics.validation import FEWEST_FOR_BIAS, Comparison
from monitor.errors import NirwatchError, listing
from monitor.spectrum import Array
from monitor.workflows import chart, labelled_files, samples, training, versions
from monitor.workflows.basis import basis_of
from monitor.workflows.site import Active, Site
from storage.queries import lab
from storage.records import Version


@dataclass(frozen=True, eq=False)
class Tested:
    active: Active
    subject: str  # what it was tested on
    comparisons: list[Comparison]
    unseen: Labelled  # the samples that an adjustment may draw on
    gathered: list[int] = field(default_factory=list)  # their reference values, if the database gave them
    notes: list[str] = field(default_factory=list)


def on_files(site: Site, path: Path, references: Path | None = None, product: str | None = None) -> Tested:
    """The active model on labelled spectra, flagged ones included."""
    active = site.active(product)
    model = active.model
    source = labelled_files.read(site.settings, path, model.properties, references, model.axis, every=False)
    data, scores = source.data, model.score(source.data.spectra)
    comparisons = []
    for name, values in data.values.items():
        errors = np.array([domain.predictors[name].error for domain in model.domains])[scores.domain]
        predicted = scores.value[:, model.properties.index(name)]
        comparisons.append(_compare(site, active, name, data.ids, values, predicted, errors))
    counts = {
        "flagged, and included": (scores.level > WARNING) & (scores.level < BAD_SCAN),
        "bad scans, and left out": scores.level == BAD_SCAN,
    }
    notes = [
        f"{rows.sum()} of {len(data)} spectra are {what}." for what, rows in counts.items() if rows.any()
    ]
    return Tested(active, path.name, comparisons, data, notes=source.notes + notes)


def on_gathered(site: Site, since: str | None, until: str | None, product: str | None = None) -> Tested:
    """The numbers that were reported as usable, against the reference values that came back for them."""
    active = site.active(product)
    version, model = active
    comparisons, numbers = [], set()
    for name, points in chart.points(site, version.product, sys.maxsize).items():
        if run := [p for p in points if (since or "") <= p.measured_at < (until or "~")]:
            values, differences, errors = np.array([(p.value, p.difference, p.expected_error) for p in run]).T
            ids = [f"{point.sample_id} #{point.reference}" for point in run]
            comparisons.append(_compare(site, active, name, ids, values, values - differences, errors))
            numbers |= {point.reference for point in run}
    if not comparisons:
        raise NirwatchError("No usable result of that time has a reference value; widen it, or name a TABLE.")
    basis = basis_of(version)
    numbers -= {*basis.gathered, *(n for learnt in basis.domains.values() for n in learnt.references)}
    unseen = samples.labelled(site, lab.as_learnt(site.db, sorted(numbers)), model.axis)
    return Tested(active, "the results that the lab has checked", comparisons, unseen, sorted(numbers))


def adjust(site: Site, tested: Tested) -> Version:
    """A candidate without each significant bias. A domain is adjusted only by samples that it accepts."""
    (version, model), data = tested.active, tested.unseen
    scores, domains, removed, most = model.score(data.spectra), list(model.domains), [], 0
    for index, domain in enumerate(model.domains):
        for column, (name, predictor) in enumerate(domain.predictors.items()):
            predicted = np.where(
                (scores.domain == index) & scores.usable[:, column], scores.value[:, column], np.nan
            )
            found = validation.validate(data.column(name), predicted, predictor.error, ids=data.ids)
            most = max(most, found.n)
            if found.bias and found.bias_ok is False:
                domains[index] = _shifted(domains[index], name, found.bias)
                where = f" in the domain of episode {domain.episode}" if domain.episode else ""
                removed.append(f"{found.bias:+.3g} to {name}{where} ({found.n} samples)")
    if most < FEWEST_FOR_BIAS:
        raise NirwatchError(
            f"An adjustment needs {FEWEST_FOR_BIAS} unflagged samples that the model has not learnt, and "
            f"there are {most}; add samples or, for flagged material, let an episode learn it."
        )
    if not removed:
        raise NirwatchError(
            "No bias is significant, so there is nothing to adjust; the model stays as it is."
        )
    basis = basis_of(version)
    return versions.add(
        site,
        version.product,
        "adjustment",
        f"Added {listing(removed)}, the bias found on {tested.subject}.",
        replace(model, domains=tuple(domains)),
        version,
        basis=structs.replace(basis, gathered=basis.gathered + tested.gathered),
    )


def _compare(
    site: Site,
    active: Active,
    name: str,
    ids: Sequence[str],
    reference: Array,
    predicted: Array,
    errors: Array,
) -> Comparison:
    fit = training.of(site, active.version).calibration.fits[name]
    expected, freedom = float(np.sqrt(np.mean(errors**2))), fit.samples - fit.factors - 1
    return Comparison(
        name, ids, reference, predicted, validation.validate(reference, predicted, expected, freedom, ids)
    )


def _shifted(domain: Domain, name: str, bias: float) -> Domain:
    predictor = domain.predictors[name]
    step = bias / sum(equation.weight for equation in predictor.equations)
    equations = tuple(replace(e, intercept=e.intercept + step) for e in predictor.equations)
    return replace(domain, predictors={**domain.predictors, name: replace(predictor, equations=equations)})
