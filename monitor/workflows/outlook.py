"""Where a product's episodes stand: what each has, what the active model has learnt of it, what it lacks."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from monitor.chemometrics import updating
from monitor.chemometrics.domain import Domain
from monitor.chemometrics.labelled import Labelled
from monitor.chemometrics.updating.lesson import DRIFT, Lesson
from monitor.workflows import training
from monitor.workflows.basis import Learnt, basis_of
from monitor.workflows.site import Site
from monitor.workflows.versions import get as get_version
from storage import clock
from storage.queries import episodes, lab, versions
from storage.queries.episodes import Lead, Story
from storage.queries.lab import Known, Ruled
from storage.records import EpisodeStep, Version, Withdrawal

SPARE = 2  # requests beyond what an update needs, since not all are answered
CONFIRMING = 5  # later values that end the provisional stage
# Later values from which a provisional domain can be refuted. With fewer, one wrong value could do it.
REFUTING = 3
# An episode that this many samples have not repaired needs a chemist, not more lab work.
MOST_SAMPLES = 25
LATEST = 500  # samples whose reference values a domain learns from


@dataclass(frozen=True)
class Trial:
    """One property's expected error in a provisional domain, and the values that are to confirm it."""

    version: Version  # that made the promise
    later: list[Known]  # which it had not seen

    @property
    def count(self) -> int:
        return len({known.sample for known in self.later})


class Outlook:
    """As of one moment."""

    def __init__(self, site: Site, product: str) -> None:
        self.site = site
        with site.db.snapshot():
            self.version, self.model = site.active(product)
            self.basis = basis_of(self.version)
            self.known = lab.known(site.db, product)
            self.stories = episodes.stories(site.db, self.version.base)
            self.following = self.basis.drifting or bool(lab.signals(site.db, self.version.base))
        learnt = [domain.episode for domain in self.model.domains]
        # Episode 0 is the calibration's domain, with the routine checks.
        self.courses = {0: Course(self, 0, None)} | {
            story.episode.id: Course(self, story.episode.id, story)
            for story in self.stories
            # A person may have brought back the domain of one that had ended.
            if story.episode.id in learnt or not story.last("dismissed", "retired")
        }

    def still_holds(self) -> bool:
        """Nobody has changed the model, a reference value or an episode since."""
        now = Outlook(self.site, self.version.product)
        same_values = {k.reference.id for k in self.known} <= {k.reference.id for k in now.known}
        return now.version == self.version and same_values and self.courses.keys() <= now.courses.keys()

    @cached_property
    def calibration(self) -> Labelled:
        return training.of(self.site, self.version).calibration.clean()

    @property
    def options(self) -> updating.Options:
        update, product = self.site.settings.update, self.site.settings.product(self.version.product)
        limits = {name: product.property(name).max_error for name in self.model.properties}
        return updating.Options(
            method=update.method,
            selection=update.selection if update.method == "published" else None,
            weight=update.weight,
            factors=update.factors,
            max_error={name: limit for name, limit in limits.items() if limit},
            references=update.references,
            levels=training.of(self.site, self.version).calibration.options.levels,
        )

    def lessons(self, course: "Course") -> tuple[Lesson, list[Lesson]]:
        """Its own, and those of the model's other domains."""

        def lesson(of: Course, kept: list[Lead]) -> Lesson:
            return training.lesson(
                self.site, self.version, of.episode, [a.sample for a in kept], of.references
            )

        others = [
            lesson(other, []) for other in self.courses.values() if other.domain and other is not course
        ]
        return lesson(course, course.kept), others


@dataclass(eq=False)
class Course:
    """One episode on its way from flags to a confirmed domain."""

    outlook: Outlook
    episode: int
    story: Story | None

    @cached_property
    def domain(self) -> Domain | None:
        return next((d for d in self.outlook.model.domains if d.episode == self.episode), None)

    @property
    def learnt(self) -> Learnt:
        return self.outlook.basis.domains.get(self.episode) or Learnt()

    @cached_property
    def kept(self) -> list[Lead]:
        return episodes.kept(self.outlook.site.db, self.episode) if self.episode else []

    @cached_property
    def references(self) -> list[Known]:
        """Nothing is learnt from a fault."""
        if self.dismissed:
            return []
        names, ours = self.outlook.model.properties, {story.episode.id for story in self.outlook.stories}

        def is_own(known: Known) -> bool:
            if known.episode in ours:
                return known.episode == self.episode
            # A stray flag counts with the calibration only if it lies as near as a drift does.
            routine = (known.domain, known.base) == (0, self.outlook.version.base) and known.distance < DRIFT
            return routine and self.episode == 0

        own = [known for known in self.outlook.known if known.reference.property in names and is_own(known)]
        latest = set(list(dict.fromkeys(k.sample for k in own))[-LATEST:])
        return [k for k in own if k.sample in latest]

    @cached_property
    def answers(self) -> list[Ruled]:
        """All that the lab has said of its samples, whatever became of it."""
        return lab.references(self.outlook.site.db, episode=self.episode)

    @property
    def ids(self) -> list[int]:
        return [known.reference.id for known in self.references]

    @property
    def vouched(self) -> list[int]:
        return [known.reference.id for known in self.references if known.confirmed]

    @property
    def counts(self) -> Counter[str]:
        return Counter(name for name, _ in {(k.reference.property, k.sample) for k in self.references})

    @property
    def count(self) -> int:
        """Of samples, for the property that has most."""
        return max(self.counts.values(), default=0)

    @cached_property
    def needed(self) -> int:
        """For a candidate. After a refutation, the same values do not make another."""
        refutation = self._verdict("refuted", lapses_at=1)
        return self.outlook.site.settings.update.references + (refutation.labelled if refutation else 0)

    @property
    def dismissed(self) -> bool:
        return bool(self.story and self.story.last("dismissed"))

    @cached_property
    def confirmed(self) -> bool:
        return self._verdict("confirmed", lapses_at=REFUTING) is not None

    def _verdict(self, act: str, lapses_at: int) -> EpisodeStep | None:
        """The last one, if it is `act`, until that many of the samples behind it have lost their values."""
        steps = [s for s in self.story.steps if s.row.act in ("confirmed", "refuted")] if self.story else []
        if not steps or steps[-1].row.act != act:
            return None
        step, record = steps[-1]
        return (
            step if lab.retracted_since(self.outlook.site.db, self.episode, record.seq) < lapses_at else None
        )

    @cached_property
    def trials(self) -> dict[str, Trial]:
        """By usable property, while the domain is provisional. A refuted one is not tried again."""
        if not (self.domain and self.domain.provisional) or self.confirmed or self.dismissed:
            return {}
        site, trials = self.outlook.site, {}
        for name in (name for name, predictor in self.domain.predictors.items() if predictor.referenced):
            version = get_version(site, self.learnt.trials.get(name, self.outlook.version.id)).row
            if Withdrawal(version.id, self.episode) in versions.withdrawals(site.db, version.id):
                return {}
            seen = basis_of(version).domains[self.episode].references
            later = [
                k for k in self.references if k.reference.property == name and k.reference.id not in seen
            ]
            trials[name] = Trial(version, later)
        return trials

    @property
    def last_update(self) -> Version | None:
        return versions.last_update(self.outlook.site.db, self.outlook.version.base, self.episode)

    @property
    def impasse(self) -> str | None:
        """Why more lab work would not help."""
        enough = self.outlook.site.settings.update.references + SPARE
        held = {ruling.sample for _, ruling in self.answers if ruling.state == "held"}
        if len(held - {known.sample for known in self.references}) >= enough:
            return "its held values need a chemist"
        spent = max((t.count for t in self.trials.values()), default=0) if self.domain else self.count
        return "it needs a chemist, not more samples" if spent >= max(MOST_SAMPLES, enough) else None

    def wanted(self, pending: int) -> int:
        """How many requests should be open or at the lab, given how many are."""
        if (self.domain and not self.trials) or self.impasse:
            return 0
        if self.trials:
            return CONFIRMING - min(trial.count + self._awaited(name) for name, trial in self.trials.items())
        if self.count < self.needed:
            return self.needed - self.count + SPARE
        return SPARE if (last := self.last_update) and not last.passed else pending

    def _awaited(self, name: str) -> int:
        """Samples that the lab has answered in part, and may still keep: some methods take longer."""
        site = self.outlook.site
        begun = {known.sample for trial in self.trials.values() for known in trial.later}
        begun -= {ruling.sample for reference, ruling in self.answers if reference.property == name}
        oldest = clock.now(days=-site.settings.lab.keep_days)
        return sum(lead.measured_at > oldest for lead in episodes.leads(site.db, list(begun)))

    @property
    def progress(self) -> str:
        if self.trials:
            counts = {name: trial.count for name, trial in self.trials.items()}
            fewest = min(counts, key=counts.__getitem__)
            which = f" of {fewest}" if len(set(counts.values())) > 1 else ""
            stage = f"provisional: {counts[fewest]} of {CONFIRMING} later reference values{which}"
        elif self.domain:
            return "confirmed" if self.confirmed else "learnt"
        elif self.count < self.needed:
            stage = f"{self.count} of {self.needed} reference values"
        elif last := self.last_update:
            fate = "is not active" if last.passed else "failed a gate"
            stage = f"{self.count} reference values; version {last.id} {fate}"
        else:
            stage = f"{self.count} reference values; an update is due"
        return f"{stage}; {impasse}" if (impasse := self.impasse) else stage
