"""Taking back what was learnt from a wrong value, a fault, or a promise that did not hold."""

from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from monitor.errors import listing
from monitor.workflows import alarms, versions
from monitor.workflows.basis import Learnt, basis_of
from monitor.workflows.site import Site
from storage.queries import episodes, lab, results
from storage.queries import versions as queries
from storage.queries.results import Filter
from storage.records import Version, Withdrawal

DISMISSED = "It learnt from an episode that was dismissed as a fault."
RETRACTED = "It learnt from a reference value that no longer stands."

Tainted = Callable[[int, Learnt], bool]  # of a domain, by its episode and what it was learnt from


def withdraw_spoilt(site: Site, product: str) -> None:
    """Whatever learnt from a dismissed episode, or from a value that no longer stands."""
    with site.db.snapshot():
        faults, spoilt = episodes.dismissed(site.db), lab.ever_accepted(site.db, product)
        spoilt -= {known.reference.id for known in lab.known(site.db, product) if known.episode not in faults}
    if faults:
        _withdraw(site, product, _of_episodes(faults), DISMISSED)
    if spoilt:
        _withdraw(site, product, lambda _, learnt: learnt.uses(spoilt), RETRACTED)
    versions.clear_if_decided(site, product)
    key = f"recalibrate:{product}"
    if spoilt.isdisjoint(basis_of(site.active(product).version).gathered):
        alarms.clear(site, key, "The active model rests on no corrected value.")
    else:
        text = (
            "The active model was calibrated or adjusted on a value that no longer stands; "
            "calibrate again, or roll back and adjust again."
        )
        alarms.raise_(site, key, text, product)


def withdraw_episode(site: Site, product: str, episode: int, reason: str) -> None:
    """At its dismissal or refutation, which also reaches a withdrawn version that was brought back."""
    _withdraw(site, product, _of_episodes({episode}), reason, again=True)


def _of_episodes(numbers: set[int]) -> Tainted:
    return lambda episode, learnt: not numbers.isdisjoint([episode, *learnt.shares])


def _withdraw(site: Site, product: str, tainted: Tainted, reason: str, again: bool = False) -> None:
    """Every version is marked, since results name theirs. The active one is replaced at once."""

    def unmarked() -> list[Withdrawal]:
        active = site.active(product).version
        marked = {mark for mark in queries.withdrawals(site.db) if not (again and mark.version == active.id)}
        return [
            mark
            for version, _ in queries.listed(site.db, product)
            for episode, learnt in basis_of(version).domains.items()
            if (mark := Withdrawal(version.id, episode)) not in marked and tainted(episode, learnt)
            if version.passed or queries.is_decided(site.db, version.id)  # else the gates have stopped it
        ]

    if not unmarked():
        return
    with site.db.writing():
        marks, active = unmarked(), site.active(product).version
        numbers = list(dict.fromkeys(mark.version for mark in marks))
        text = f"Withdrawn, wholly or in part: version {listing(numbers)}. {reason}"
        site.record("withdrawn", text, marks, product)
        if active.id in numbers:
            _replace(site, active, tainted, reason)
        if affected := _reported_usable(site, set(marks)):
            text += (
                f" {len(affected)} results were reported as usable under it: {listing(affected)}. "
                "`nirwatch history --withdrawn` lists them."
            )
            alarms.raise_(site, f"notice:withdrawal:{numbers[-1]}", text, product)


def _replace(site: Site, active: Version, tainted: Tainted, reason: str) -> None:
    """Each tainted domain goes back to its last sound state, or goes."""
    model, basis = site.model(active), basis_of(active)
    domains, learnt = [], dict[int, Learnt]()
    for episode in (domain.episode for domain in model.domains):
        sound = _last_sound(site, active, episode, tainted)
        if sound and (kept := [one for one in site.model(sound).domains if one.episode == episode]):
            domains += kept
            learnt |= {n: was for n, was in basis_of(sound).domains.items() if n == episode}
    if not domains:  # the calibration's had been retired, so it only serves to flag
        first = site.model(versions.get(site, active.base).row).domains[0]
        predictors = {name: replace(one, referenced=False) for name, one in first.predictors.items()}
        domains = [replace(first, predictors=predictors, episode=0, provisional=False)]
    drifting = any(len(one.shares) > 1 or episode == 0 for episode, one in learnt.items())
    version = versions.add(
        site,
        active.product,
        "withdrawal",
        f"Version {active.id} without what was withdrawn. {reason}",
        replace(model, domains=tuple(domains)),
        active,
        basis=structs.replace(basis, domains=learnt, drifting=drifting),
    )
    versions.activate(site, version.id)


def _last_sound(site: Site, version: Version, episode: int, tainted: Tainted) -> Version | None:
    """It or its nearest ancestor in which the episode's domain, if it has one, is not tainted."""
    while (learnt := basis_of(version).domains.get(episode)) and tainted(episode, learnt):
        if version.id == version.base:
            return None
        version = versions.get(site, version.parent).row
    return version


def _reported_usable(site: Site, marks: set[Withdrawal]) -> list[str]:
    return [
        one.result.sample_id
        for one in results.history(site.db, Filter(withdrawn=True, standing=True))
        if (one.result.model, one.result.domain) in marks and any(p.usable for p in one.predictions)
    ]
