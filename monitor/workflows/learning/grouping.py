"""New samples into episodes."""

import numpy as np

from monitor.chemometrics import episodes as alike
from monitor.chemometrics.model import EXTRAPOLATION, WARNING, Model
from monitor.chemometrics.updating.lesson import thinned
from monitor.workflows import episodes, stored
from monitor.workflows.site import Site
from storage import positions
from storage.queries import episodes as queries
from storage.queries.episodes import Lead, Story

CHUNK = 2000  # samples at a time
TYPICAL = 50  # spectra that give an episode its direction
# A dismissed fault that has stayed away for this many results is news when it returns.
FORGOTTEN = 1000


def place_new_samples(site: Site, product: str) -> None:
    follower = f"episodes of {product}"
    while new := queries.logged_after(site.db, product, done := positions.get(site.db, follower) or 0, CHUNK):
        version, model = site.active(product)
        learnt = {domain.episode for domain in model.domains}
        stories = queries.stories(site.db, version.base)
        stories = [story for story in stories if story.episode.id in learnt or not story.last("retired")]
        joining: dict[int, list[Lead]] = {story.episode.id: [] for story in stories}
        for lead in new:
            if lead.domain in joining and not lead.flagged:
                joining[lead.domain].append(lead)
        groups = []
        if any(lead.flagged for lead in new):
            window = alike.window(site.settings.update.episode_size)
            run = [*queries.measured_before(site.db, product, new[0].measured_at, done, window), *new]
            groups = _group(site, model, run, _attracting(site, stories, learnt, new[0]), joining)
        with site.db.writing():
            if (
                site.active(product).version.base != version.base
                or (positions.get(site.db, follower) or 0) != done
            ):
                continue
            for number, leads in joining.items():
                episodes.extend(site, number, [lead.sample for lead in leads if lead.episode is None])
            for group in groups:
                episodes.begin(site, version, group, "flagged samples resemble each other")
            positions.advance(site.db, follower, max(lead.sample for lead in new))


def _attracting(site: Site, stories: list[Story], learnt: set[int], now: Lead) -> list[int]:
    """The episodes that a flagged sample may join: those that the model has not learnt."""

    def is_forgotten(story: Story) -> bool:
        fault = story.last("dismissed") is not None
        return fault and now.sample - queries.last_member(site.db, story.episode.id) > FORGOTTEN

    return [s.episode.id for s in stories if s.episode.id not in learnt and not is_forgotten(s)]


def _group(
    site: Site, model: Model, run: list[Lead], numbers: list[int], joining: dict[int, list[Lead]]
) -> list[list[Lead]]:
    """Adds the run's strays to the episodes that they resemble, and returns the groups that make new ones."""
    places = np.flatnonzero([lead.flagged and lead.episode is None for lead in run])
    spectra = stored.on_axis(site.db, [run[place].spectrum for place in places], model.axis)
    # The model may have changed since they were scored.
    scores = model.score(spectra)
    for place, domain in zip(
        places[scores.level <= WARNING], scores.domain[scores.level <= WARNING], strict=True
    ):
        joining.get(model.domains[domain].episode, []).append(run[place])
    flagged = scores.level >= EXTRAPOLATION
    if not flagged.any():
        return []
    directions = alike.directions(model, spectra[flagged])
    known = np.zeros((len(numbers), directions.shape[1]))
    for row, number in enumerate(numbers):
        if kept := [lead.spectrum for lead in queries.kept(site.db, number)]:
            typical = stored.on_axis(site.db, thinned(np.array(kept), TYPICAL).tolist(), model.axis)
            known[row] = alike.directions(model, typical).mean(axis=0)
    labels = alike.assign(directions, places[flagged], known, site.settings.update.episode_size)
    groups = [
        [run[place] for place in places[flagged][labels == n]]
        for n in range(max(labels.max() + 1, len(numbers)))
    ]
    for number, group in zip(numbers, groups, strict=False):
        joining[number] += group
    return groups[len(numbers) :]
