"""Check samples: a sealed standard that shows whether the instrument has changed."""

import numpy as np

from monitor.chemometrics import standards
from monitor.errors import MismatchError, NirwatchError
from monitor.formats.conform import conform
from monitor.spectrum import Array
from monitor.workflows import alarms, naming, stored, training
from monitor.workflows.scans import Scan
from monitor.workflows.site import Active, Site, no_model
from storage import clock
from storage.queries import checks
from storage.records import Baseline, Check, Refusal, Row, Spectrum, Version


def log(site: Site, scan: Scan) -> list[Refusal]:
    """Judge the scan for the product that it names, else for all. A standard's first scan is its baseline."""
    standard, active = scan.names.standard or "", site.state().active
    try:
        named = scan.names.product and naming.product_of(site.settings, site.products(), scan.names.product)
    except NirwatchError:
        named = None
    if not (models := [one for name, one in active.items() if named in (None, name)]):
        return [scan.refusal(no_model(named or site.products()[0]))]
    number = site.db.next_id(Spectrum)
    try:
        found = [_judge(site, scan, one, number) for one in models]
    except MismatchError as error:
        return [scan.refusal(error)]
    newest = [check for check in found if _is_current(site, check)]
    rows: list[Row] = [*stored.rows(site.db, number, [(scan.identity, scan.spectrum)]), *found]
    rows += [Baseline(standard, check.product, number) for check in found if check.baseline == number]
    worst = max(check.shift for check in found)
    verdict = "failed" if worst > 1 else "passed"
    text = f"Check sample {scan.names.sample_id} {verdict}: it moved by {worst:.0%} of what is allowed."
    site.record("check", text, rows, sample_id=scan.names.sample_id)
    for check in newest:
        if check.shift > 1:
            text = (
                f"The instrument has changed: check sample {scan.names.sample_id} failed, so results are not "
                "usable. Clean it and scan it again, or call the chemist."
            )
            alarms.raise_(site, _key(check), text, check.product)
        else:
            alarms.clear(site, _key(check), f"Check sample {scan.names.sample_id} passed.")
    return []


def failed(site: Site, product: str | None = None) -> list[Check]:
    """The latest scan of each standard whose alarm is open."""
    keys = {alarm.key for alarm in site.state().alarms}
    return [c for c in checks.latest(site.db) if _key(c) in keys and product in (None, c.product)]


def override(site: Site, product: str | None = None, new_baseline: bool = False) -> None:
    """A person says that results may be used. Without a new baseline, the next check may fail again."""
    with site.db.writing():
        if not (failures := failed(site, product and site.product(product))):
            raise NirwatchError("No check sample has failed, so there is nothing to override.")
        for check in failures:
            release(site, check, "overridden", new_baseline)


def release(site: Site, check: Check, how: str, new_baseline: bool = True) -> None:
    if new_baseline:
        baseline = Baseline(check.standard, check.product, check.spectrum)
        site.record(
            "baseline", f"{check.source} is the baseline of {check.standard}.", [baseline], check.product
        )
    alarms.clear(site, _key(check), f"The failed check of {check.standard} is {how}.")


def trusting_domain(site: Site, version: Version, check: Check) -> int | None:
    """The episode of the domain, if any, that may take usual material as the changed instrument sees it."""
    model = site.model(version)
    before, now = stored.on_axis(site.db, [check.baseline, check.spectrum], model.axis)
    scores = model.score(_typical(site, version) + now - before)
    return model.domains[scores.domain[0]].episode if scores.distance[0] <= standards.ALLOWED else None


def _typical(site: Site, version: Version) -> Array:
    typical: Array = training.of(site, version).calibration.clean().spectra.mean(axis=0)
    return typical


def _judge(site: Site, scan: Scan, active: Active, number: int) -> Check:
    (version, model), standard = active, scan.names.standard or ""
    now, shift = conform([scan.spectrum], model.axis)[0], 0.0
    if not np.isfinite(now).all():
        raise MismatchError("it has missing values; scan it again")
    if baseline := checks.baseline(site.db, standard, version.product):
        change = now - stored.on_axis(site.db, [baseline], model.axis)[0]
        shift = standards.shift(model, _typical(site, version), change)
    return Check(
        standard,
        version.product,
        scan.measured_at,
        number,
        baseline or number,
        version.id,
        shift,
        scan.source,
    )


def _is_current(site: Site, check: Check) -> bool:
    """A scan from a backlog says nothing about the instrument now."""
    same = (c.measured_at for c in checks.latest(site.db) if _key(c) == _key(check))
    return check.measured_at >= max(same, default=clock.now(days=-site.settings.lab.keep_days))


def _key(check: Check) -> str:
    return f"check:{check.product}:{check.standard}"
