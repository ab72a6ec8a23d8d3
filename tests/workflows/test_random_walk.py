"""Whatever people and the plant do, in whatever order, some things stay true."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from monitor.errors import NirwatchError
from monitor.workflows import amend, episodes, queue, references, rulings, versions
from monitor.workflows.basis import basis_of
from storage.queries import episodes as episode_queries
from storage.queries import lab, results
from tests.plant import CHANGES, material

BUDGET = 6
PROPERTIES = ("protein", "oil")


class Walk:
    def __init__(self, plant, seed):
        self.plant, self.chance, self.truth = plant, random.Random(seed), {}
        self.properties = PROPERTIES[: self.chance.choice([1, 2])]
        self.replicates = self.chance.random() < 0.3
        patterns = '["{sample}_{replicate}.csv"]' if self.replicates else '["{sample}.csv"]'
        activate = self.chance.choice(["auto", "auto", "approve"])
        plant.configure(
            f'[files]\npatterns = {patterns}\n[lab]\nbudget = {BUDGET}\n[update]\nactivate = "{activate}"'
        )
        plant.calibrate(*self.properties)
        self.site = plant.site
        self.scan(CHANGES[0])
        plant.learn()

    def step(self):
        acts = {
            self.scan: 3,
            self.answer: 8,
            self.correct: 2,
            self.discard: 1,
            self.confirm: 1,
            self.amend: 2,
            self.mark: 1,
            self.approve: 2,
            self.intervene: 1,
        }
        (act,) = self.chance.choices(list(acts), list(acts.values()))
        with suppress(NirwatchError):
            act()

    def pick(self, choices):
        if not (choices := list(choices)):
            raise NirwatchError("There is nothing to act on.")
        return self.chance.choice(choices)

    def scan(self, change=None):
        change = self.pick([0.0, CHANGES[0], CHANGES[1], 0.1 * CHANGES[2]]) if change is None else change
        data = material(14, f"b{len(self.truth)}-", change, seed=self.chance.getrandbits(32))
        data.spectra[self.chance.randrange(len(data))] = 0  # an empty cup
        for n, name in enumerate(data.ids):
            self.truth[name] = {p: data.values[p][n] for p in self.properties}
        if self.replicates:
            ids = tuple(f"{name}_{k}" for name in data.ids for k in (1, 2))
            data = replace(data[[n // 2 for n in range(len(ids))]], ids=ids)
            data.spectra[1::2] *= 1.0001
        self.plant.log(data)

    def enter(self, name, slip):
        some = self.properties[: self.pick([1, 2, 2])]
        references.enter(self.site, name, {p: f"{self.truth[name][p] + slip:.3f}" for p in some})

    def answer(self):
        names = [request.sample_id for request in lab.pending(self.site.db)] or [self.pick(self.truth)]
        offset = self.pick([0] * 7 + [0.8])
        for name in names[: self.pick([1, 3, 5])]:
            self.enter(name, offset + self.pick([0] * 12 + [1.5, 90]))

    def value(self, *states):
        return self.pick(lab.references(self.site.db, states=states)).reference

    def correct(self):
        self.enter(self.value(*lab.CURRENT).sample_id, self.chance.gauss(0, 0.03))

    def discard(self):
        rulings.discard(self.site, [self.value(*lab.CURRENT).id])

    def confirm(self):
        rulings.confirm(self.site, [self.value("held").id])

    def amend(self):
        name = self.pick([self.value(*lab.CURRENT).sample_id, self.pick(self.truth)])
        scans = [scan.id for scan in results.named(self.site.db, name)]
        numbers = self.pick([scans, [self.pick(scans)]])
        amend.amend(self.site, numbers, self.pick([None, self.pick(self.truth)]))

    def mark(self):
        queue.mark(self.site, self.pick(lab.pending(self.site.db)).sample, self.pick(["sent", "cancelled"]))

    def version(self, *states):
        return self.pick(version.id for (version, _), state in versions.states(self.site) if state in states)

    def approve(self):
        versions.activate(self.site, self.version("candidate"))

    def intervene(self):
        site, episode = self.site, self.pick(episode_queries.stories(self.site.db)).episode.id
        self.pick(
            [
                lambda: episodes.dismiss(site, episode),
                lambda: episodes.retire(site, self.pick([0, episode])),
                lambda: episodes.open_from(site, self.chance.sample(list(self.truth), 6)),
                lambda: versions.roll_back(site),
                lambda: versions.reject(site, self.version("candidate", "held")),
                lambda: versions.activate(site, self.version("earlier", "rejected", "outdated")),
            ]
        )()

    def learn_and_check(self):
        db = self.site.db
        self.plant.learn()
        head = db.head()
        self.plant.learn()
        assert db.head() == head, "learning twice changed something"

        version, model = self.site.active()
        faults = episode_queries.dismissed(db)
        standing = {known.reference.id for known in lab.known(db, "default") if known.episode not in faults}
        for learnt in basis_of(version).domains.values():
            assert standing >= {*learnt.references, *learnt.others}
        assert faults.isdisjoint(domain.episode for domain in model.domains)

        values = lab.references(db, states=lab.GOOD)
        scans = results.of_samples(db, [ruling.sample for _, ruling in values])
        assert len({(ruling.sample, value.property) for value, ruling in values}) == len(values)
        for value, ruling in values:
            assert {one.result.sample_id for one in scans[ruling.sample]} == {value.sample_id}
            assert value.id in standing or faults

        wanted = [one.request for one in queue.wanted(self.site)]
        assert len({request.sample_id for request in wanted}) == len(wanted) <= BUDGET
        assert not {request.sample for request in wanted} & scans.keys()
        for one in results.by_id(db, [request.sample for request in wanted]):
            assert one.result.status != "bad_scan"
            assert not one.amended

        keys, states = self.plant.alarms(), {state for _, state in versions.states(self.site)}
        assert ("held values" in keys) == bool(lab.references(db, states=["held"]))
        assert "candidate:default" in keys or "candidate" not in states


def walk(plant, seed, steps):
    walker = Walk(plant, seed)
    for _ in range(steps):
        walker.step()
        if walker.chance.random() < 0.6:
            walker.learn_and_check()
    walker.learn_and_check()
    plant("episode", "list")
    plant("model", "show")
    plant("verify", "--recompute")


@pytest.mark.parametrize(("seed", "steps"), [(1, 20), (36, 40)])
def test_a_random_walk_through_the_workflows_keeps_every_promise(plant, seed, steps):
    walk(plant, seed, steps)
    assert len(plant.rows("model", "list")) > 1
