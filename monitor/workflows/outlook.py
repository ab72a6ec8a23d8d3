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
from storage.queries import episodes, lab, versions
from storage.queries.episodes import Lead, Story
from storage.queries.lab import Known
from storage.records import Version

SPARE = 2  # requests beyond what an update needs, since not all are answered
CONFIRMING = 5  # later values that end the provisional stage
# An episode that this many samples have not repaired needs a chemist, not more lab work.
MOST_SAMPLES = 25
LATEST = 500  # samples whose reference values a domain learns from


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
        live = [story for story in self.stories if not story.last("dismissed", "retired")]
        # Episode 0 is the calibration's domain, with the routine checks.
        self.courses = {
            0: Course(self, 0, None),
            **{s.episode.id: Course(self, s.episode.id, s) for s in live},
        }
        for domain in self.model.domains:  # one that a person has brought back
            self.courses.setdefault(domain.episode, Course(self, domain.episode, None))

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
        """A stray flag counts with the calibration only if it lies as near as a drift does."""
        base, names = self.outlook.version.base, self.outlook.model.properties
        ours = {story.episode.id for story in self.outlook.stories}
        own = [
            k
            for k in self.outlook.known
            if k.reference.property in names
            and (
                k.episode == self.episode
                if k.episode in ours
                else (self.episode, k.domain, k.base) == (0, 0, base) and k.distance < DRIFT
            )
        ]
        latest = set(list(dict.fromkeys(k.sample for k in own))[-LATEST:])
        return [k for k in own if k.sample in latest]

    @property
    def ids(self) -> list[int]:
        return [known.reference.id for known in self.references]

    @property
    def vouched(self) -> list[int]:
        return [known.reference.id for known in self.references if known.confirmed]

    @property
    def counts(self) -> Counter[str]:
        return _counts(self.references)

    @property
    def count(self) -> int:
        """Of samples, for the property that has most."""
        return max(self.counts.values(), default=0)

    @property
    def needed(self) -> int:
        """For a candidate. After a refutation, the values that there were then do not make another."""
        refuted = self.story and self.story.last("refuted")
        return self.outlook.site.settings.update.references + (refuted.labelled if refuted else 0)

    @property
    def confirmed(self) -> bool:
        verdict = self.story and self.story.last("confirmed", "refuted")
        return bool(verdict and verdict.act == "confirmed")

    @property
    def on_trial(self) -> bool:
        """A refuted domain that a person has brought back is not tried again."""
        if not (self.story and self.domain and self.domain.provisional) or self.confirmed:
            return False
        return all(
            w.domain != self.episode for w in versions.withdrawals(self.outlook.site.db, self.trial.id)
        )

    @cached_property
    def trial(self) -> Version:
        """The version that made the promise which later values are to confirm."""
        first = self.learnt.trial and versions.get(self.outlook.site.db, self.learnt.trial)
        return first.row if first else self.outlook.version

    @cached_property
    def later(self) -> list[Known]:
        seen = set((basis_of(self.trial).domains.get(self.episode) or Learnt()).references)
        return [known for known in self.references if known.reference.id not in seen]

    @property
    def later_count(self) -> int:
        return max(_counts(self.later).values(), default=0)

    def wanted(self, pending: int) -> int:
        """How many requests should be open or at the lab, given how many are."""
        if self.domain is not None:
            return CONFIRMING - self.later_count if self.on_trial else 0
        if self.count >= max(MOST_SAMPLES, self.outlook.site.settings.update.references + SPARE):
            return 0
        if self.count < self.needed:
            return self.needed - self.count + SPARE
        last = versions.last_update(self.outlook.site.db, self.outlook.version.base, self.episode)
        return pending if last is None or last.passed else SPARE

    @property
    def progress(self) -> str:
        if self.on_trial:
            return f"provisional: {self.later_count} of {CONFIRMING} later reference values"
        if self.domain is not None:
            return "confirmed" if self.confirmed else "learnt"
        if self.count < self.needed:
            return f"{self.count} of {self.needed} reference values"
        last = versions.last_update(self.outlook.site.db, self.outlook.version.base, self.episode)
        if last is None:
            return f"{self.count} reference values; an update is due"
        fate = "is not active" if last.passed else "failed a gate"
        return f"{self.count} reference values; version {last.id} {fate}"


def _counts(references: list[Known]) -> Counter[str]:
    return Counter(name for name, _ in {(known.reference.property, known.sample) for known in references})
