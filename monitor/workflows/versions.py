"""Adding model versions, and choosing which is active."""

import hashlib
from collections.abc import Sequence
from typing import Literal

import msgspec

from monitor.chemometrics import archive
from monitor.chemometrics.model import Model
from monitor.errors import NirwatchError
from monitor.workflows import alarms, checks
from monitor.workflows.basis import Basis, Finding, basis_of, findings_of
from monitor.workflows.site import Site
from monitor.workflows.training import Training
from storage.database import Stamped
from storage.queries import episodes, events, lab, results, versions
from storage.records import Blob, Check, Decision, Row, Version

Origin = Literal["calibration", "import", "update", "adjustment", "withdrawal", "retirement"]
State = Literal["active", "candidate", "held", "outdated", "rejected", "withdrawn", "earlier"]


def add(
    site: Site,
    product: str,
    origin: Origin,
    summary: str,
    model: Model,
    parent: Version | None,
    *,
    training: Training | None = None,
    basis: Basis | None = None,
    findings: Sequence[Finding] = (),
    episode: int | None = None,
    source: tuple[str, str] | None = None,
    rows: Sequence[Row] = (),
) -> Version:
    """With `training` it starts a line of its own. Otherwise it shares its parent's."""
    blobs = [_blob(model), *([_blob(training)] if training else [])]
    with site.db.writing():
        number = site.db.next_id(Version)
        base, kept = (parent.base, parent.training) if parent and not training else (number, blobs[1].digest)
        version = Version(
            number,
            product,
            parent and parent.id,
            base,
            origin,
            episode,
            summary,
            all(finding.passed for finding in findings),
            msgspec.json.encode(findings).decode(),
            msgspec.json.encode(basis or Basis()).decode(),
            source[0] if source else None,
            source[1] if source else None,
            blobs[0].digest,
            kept,
        )
        new = [blob for blob in blobs if not versions.has_blob(site.db, blob.digest)]
        site.record(origin, f"Version {number}: {summary}", [version, *new, *rows], product)
    return version


def offer(site: Site, version: Version) -> Version:
    """A product's first sound model is active at once."""
    with site.db.writing():
        if version.passed and version.product not in site.state().active:
            activate(site, version.id)
    return version


def get(site: Site, number: int | None = None, product: str | None = None) -> Stamped[Version]:
    """The active version unless a number is given."""
    found = versions.get(site.db, site.active(product).version.id if number is None else number)
    if found is None:
        raise NirwatchError(f"There is no version {number}; `nirwatch model list` shows those there are.")
    return found


def states(site: Site, product: str | None = None) -> list[tuple[Stamped[Version], State]]:
    with site.db.snapshot():
        listed, active = versions.listed(site.db, product), versions.active(site.db)
        acts = {decision.version: decision.act for decision, _ in versions.decisions(site.db, product)}
        withdrawn = {withdrawal.version for withdrawal in versions.withdrawals(site.db)}
        faults = episodes.dismissed(site.db)
    newest = {
        (version.base, version.episode): version.id for version, _ in listed if version.origin == "update"
    }

    def state(version: Version) -> State:
        if version == active.get(version.product):
            return "active"
        if version.id in withdrawn:
            return "withdrawn"
        if version.id in acts:
            return "rejected" if acts[version.id] == "rejected" else "earlier"
        superseded = version.origin == "update" and newest[version.base, version.episode] != version.id
        if superseded or version.episode in faults or _is_orphan(version, active.get(version.product)):
            return "outdated"
        return "candidate" if version.passed else "held"

    return [(stamped, state(stamped.row)) for stamped in listed]


def activate(site: Site, number: int, force: bool = False) -> Version:
    """`force`: even though it failed a gate, or has been withdrawn."""
    with site.db.writing():
        version = get(site, number).row
        active = versions.active(site.db).get(version.product)
        if version == active:
            raise NirwatchError(f"Version {number} is active already.")
        served = _served(site, version.product)
        if number not in served and _is_orphan(version, active):
            raise NirwatchError(
                f"Version {number} was built on version {version.parent}, which is no longer active; "
                "activate that first, or wait for a new candidate."
            )
        objections = [finding.text for finding in findings_of(version) if not finding.passed]
        objections = ["It has been withdrawn."] if versions.withdrawals(site.db, number) else objections
        if objections and not force:
            raise NirwatchError(
                f"Version {number} is in doubt: {objections[0]} Use --force to activate it anyway."
            )
        left = [Decision(n, version.product, "left") for n in served if active and number < n <= active.id]
        decisions = [*left, Decision(number, version.product, "activated")]
        site.record("activation", f"Version {number} is active.", decisions, version.product)
        clear_if_decided(site, version.product)
        if number not in served:
            _after_repair(site, version)
    return version


def reject(site: Site, number: int) -> Version:
    with site.db.writing():
        version = get(site, number).row
        if number in _served(site, version.product):
            raise NirwatchError(
                f"Version {number} is not a candidate; `nirwatch model rollback` leaves an active one."
            )
        rejected = Decision(number, version.product, "rejected")
        site.record("rejection", f"Version {number} is rejected.", [rejected], version.product)
        clear_if_decided(site, version.product)
    return version


def previous(site: Site, product: str | None = None) -> Version:
    """The nearest ancestor of the active version that has served and has not been withdrawn."""
    version = active = site.active(product).version
    served = _served(site, active.product)
    while version.parent:
        version = get(site, version.parent).row
        if version.id in served and not versions.withdrawals(site.db, version.id):
            return version
    raise NirwatchError(f"No sound version came before version {active.id}; `nirwatch model list` shows all.")


def roll_back(site: Site, product: str | None = None) -> Version:
    with site.db.writing():
        return activate(site, previous(site, product).id, force=True)


def call_for_decision(site: Site, version: Version) -> None:
    """One alarm for a product, raised afresh when there is something else to decide."""
    what = "is waiting for approval" if version.passed else "failed a gate, and is held"
    key, text = _candidate_alarm(version.product), f"An update {what}; see `nirwatch model list`."
    if (alarm := events.open_alarm(site.db, key)) and alarm.text != text:
        alarms.clear(site, key, f"Version {version.id} is a newer candidate.")
    alarms.raise_(site, key, text, version.product)


def clear_if_decided(site: Site, product: str) -> None:
    key = _candidate_alarm(product)
    if events.open_alarm(site.db, key) and not any(
        version.origin == "update" and state in ("candidate", "held")
        for (version, _), state in states(site, product)
    ):
        alarms.clear(site, key, "No update is waiting for a decision.")


def _candidate_alarm(product: str) -> str:
    return f"candidate:{product}"


def _blob(value: object) -> Blob:
    data = archive.pack(value)
    return Blob(hashlib.sha256(data).hexdigest(), data)


def _served(site: Site, product: str) -> set[int]:
    return {d.version for d, _ in versions.decisions(site.db, product) if d.act == "activated"}


def _is_orphan(version: Version, active: Version | None) -> bool:
    """It would undo whatever has been learnt since its parent."""
    return version.base != version.id and version.parent != (active and active.id)


def _after_repair(site: Site, version: Version) -> None:
    """A failed check sample is answered by a model that has seen the instrument as it is now."""
    for check in checks.failed(site, version.product):
        if version.origin == "update":
            repaired = _has_learnt_since(site, version, check)
        else:
            made = get(site, version.id).record.at
            repaired = version.origin not in ("withdrawal", "retirement") and made > check.measured_at
        if repaired:
            checks.release(site, check, f"answered by version {version.id}")


def _has_learnt_since(site: Site, update: Version, check: Check) -> bool:
    """From samples measured since the check, and leaving no older equation to answer for the instrument."""
    learnt = basis_of(update).domains[update.episode or 0]
    samples = [known.sample for known in lab.as_learnt(site.db, learnt.references)]
    since = sum(one.result.measured_at >= check.measured_at for one in results.by_id(site.db, samples))
    trusting = checks.trusting_domain(site, update, check)
    return since >= site.settings.update.references and trusting in (None, *learnt.shares)
