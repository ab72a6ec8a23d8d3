"""Opening an episode, naming its cause, dismissing it, and retiring what was learnt from it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from monitor.chemometrics.updating.envelope import FEWEST
from monitor.errors import NirwatchError, listing
from monitor.workflows import alarms, versions, withdrawal, wording
from monitor.workflows.basis import basis_of
from monitor.workflows.outlook import Outlook
from monitor.workflows.site import Site
from storage.queries import episodes, results
from storage.queries.episodes import Lead, Story
from storage.records import Episode, EpisodeStep, Member, Version


class Summary(NamedTuple):
    episode: int
    product: str
    opened_at: str
    samples: int
    state: str
    cause: str | None


def summaries(site: Site, product: str | None = None) -> list[Summary]:
    stories = [s for s in episodes.stories(site.db) if product in (None, s.episode.product)]
    outlooks = {name: Outlook(site, name) for name in {story.episode.product for story in stories}}

    def summary(story: Story) -> Summary:
        number, name, _ = story.episode
        course, named = outlooks[name].courses.get(number), story.last("named", "dismissed")
        ended = story.last("dismissed") or (None if course else story.last("retired"))
        state = ended.act if ended else course.progress if course else "of another calibration"
        return Summary(number, name, story.opened.at, story.members, state, named and named.cause)

    return list(map(summary, stories))


def begin(site: Site, version: Version, leads: Sequence[Lead], occasion: str) -> int:
    with site.db.writing():
        number = site.db.next_id(Episode)
        members = [Member(number, lead.sample, ordinal) for ordinal, lead in enumerate(leads)]
        text = f"Episode {number}: {len(leads)} {occasion}, from {leads[0].sample_id} on."
        site.record(
            "episode", text, [Episode(number, version.product, version.base), *members], version.product
        )
        alarm = (
            f"Episode {number}: the material or the instrument has changed. A chemist must name the cause."
        )
        alarms.raise_(site, _alarm(number), alarm, version.product)
    return number


def extend(site: Site, number: int, samples: Sequence[int]) -> None:
    if samples:
        with site.db.writing():
            first = episodes.size(site.db, number)
            site.append("members", [Member(number, sample, n) for n, sample in enumerate(samples, first)])


def open_from(site: Site, sample_ids: Sequence[str]) -> int:
    """For material that is too rare to open one by itself. Of a reused id, the latest sample is meant."""
    found = {name: results.named(site.db, name, newest=1) for name in sample_ids}
    if unknown := [name for name, scans in found.items() if not scans]:
        raise NirwatchError(f"There is no sound scan of {listing(unknown)}; see `nirwatch history`.")
    if len(products := {scans[0].product for scans in found.values()}) > 1:
        raise NirwatchError(f"Those samples are of {listing(sorted(products))}; name those of one product.")
    leads = episodes.leads(site.db, [scans[0].sample for scans in found.values()])
    if len(leads) < FEWEST:
        raise NirwatchError(f"An episode needs at least {FEWEST} samples, not {len(leads)}; name more.")
    return begin(site, site.active(products.pop()).version, leads, "samples were named by hand")


def name_cause(site: Site, number: int, cause: str) -> None:
    """The change is real, and what is learnt from it may stand."""
    if not cause.strip():
        raise NirwatchError("The cause is empty; say what changed, such as a new supplier or a new lamp.")
    with site.db.writing():
        product = _story(site, number).episode.product
        text = f"Episode {number} was caused by: {cause}"
        site.record("cause", text, [EpisodeStep(number, "named", cause)], product)
        alarms.clear(site, _alarm(number), f"The cause of episode {number} is known.")


def dismiss(site: Site, number: int, cause: str | None = None) -> None:
    """It was a fault: nothing more is requested, and what was learnt from it is withdrawn."""
    with site.db.writing():
        story = _story(site, number)
        if story.last("dismissed"):
            raise NirwatchError(f"Episode {number} is dismissed already.")
        text = f"Episode {number} is dismissed as a fault" + (f": {cause}" if cause else ".")
        site.record("dismissal", text, [EpisodeStep(number, "dismissed", cause)], story.episode.product)
        alarms.clear(site, _alarm(number), f"Episode {number} is dismissed.")
        withdrawal.withdraw_episode(site, story.episode.product, number, withdrawal.DISMISSED)
        withdrawal.withdraw_spoilt(site, story.episode.product)


def retire(site: Site, number: int, product: str | None = None) -> Version:
    """A domain whose material has gone: it is flagged if it returns. 0 is the calibration's domain."""
    with site.db.writing():
        active, model = site.active(_story(site, number).episode.product if number else product)
        others = tuple(domain for domain in model.domains if domain.episode != number)
        if len(others) in (0, len(model.domains)):
            raise NirwatchError(
                f"The active model has the domains {listing(d.episode for d in model.domains)}, and keeps at "
                f"least one, so {number} cannot be retired; see `nirwatch model show`."
            )
        basis = basis_of(active)
        version = versions.add(
            site,
            active.product,
            "retirement",
            f"Version {active.id} without the domain of {wording.domain(number)}.",
            replace(model, domains=others),
            active,
            basis=structs.replace(basis, domains={n: one for n, one in basis.domains.items() if n != number}),
            rows=[EpisodeStep(number, "retired")] if number else [],
        )
        return versions.activate(site, version.id)


def _story(site: Site, number: int) -> Story:
    if not (found := episodes.stories(site.db, number=number)):
        raise NirwatchError(f"There is no episode {number}; `nirwatch episode list` shows those there are.")
    return found[0]


def _alarm(number: int) -> str:
    return f"episode:{number}"
