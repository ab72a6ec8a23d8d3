"""The demo's story. Each stage waits for what the daemon really does, and each figure comes from the log."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean
from threading import Event
from typing import NamedTuple, TypeVar

from monitor.demo.plant import CALIBRATION_SAMPLES, Plant
from monitor.demo.polyols import UNIT
from monitor.errors import NirwatchError, listing
from monitor.workflows import episodes, queue, status, wording
from monitor.workflows.outlook import CONFIRMING
from storage.queries import results
from storage.queries.results import Filter, Scored

T = TypeVar("T")

OLD, NEW = 1, 2  # families of polyol
STAGES = ("Normal running", "A bad scan", "New material", "The lab's answers", "The update", "Normal again")
PATIENCE = 40.0  # seconds for any one thing that the daemon has to do


class Line(NamedTuple):
    stage: str
    text: str
    view: str = "Live"  # where it can be seen
    is_passing: bool = False  # only for those who watch it happen


class Stopped(Exception):
    """The audience has left."""


class Story:
    def __init__(self, plant: Plant, say: Callable[[Line], object], pace: float) -> None:
        """A `pace` of 1 suits people who watch. At 0 it waits for nothing but the daemon."""
        self.plant, self.site = plant, plant.site
        self.stopping = Event()
        self._say, self._pace, self._stage = say, pace, STAGES[0]

    def tell(self) -> None:
        """Raises NirwatchError where things went otherwise."""
        self._normal_running()
        self._bad_scan()
        before = self._new_material()
        asked = self._lab_answers()
        self._update(asked)
        self._normal_again(before, asked)

    def carry_on(self) -> None:
        """For those who stay to look around."""
        while True:
            self._pause(6)
            self.plant.measure(NEW)

    def _normal_running(self) -> None:
        self._narrate(
            "A simulated spectrometer measures the hydroxyl number of polyols. Its spectra are simulated, "
            "but the files, the daemon and the database are real."
        )
        self._until("the daemon did not start", lambda: status.status(self.site).daemon == "alive")
        found = self._measure(OLD, 18, every=0.8)
        self._expect(_usable(found) >= 0.8 * len(found), "ordinary samples were flagged")
        self._narrate(
            f"Calibrated on {CALIBRATION_SAMPLES} samples, the model gives {_usable(found)} usable results "
            f"of {len(found)}, with an error (RMSEP) of {self._error(found):.2f} {UNIT}.",
            seconds=7,
        )

    def _bad_scan(self) -> None:
        self._stage = STAGES[1]
        (one,) = self._scored([self.plant.measure_an_empty_vial()])
        self._expect(one.result.status == "bad_scan", "an empty vial was taken for a sample")
        self._narrate(
            "Someone scans an empty vial. It gets no number, and one instruction: "
            f"{wording.instruction(one)}.",
            seconds=8,
        )
        self._measure(OLD, 3, every=1)

    def _new_material(self) -> float:
        self._stage = STAGES[2]
        self._narrate(
            "The plant changes to a polyol that is capped with ethylene oxide. Nobody tells nirwatch."
        )
        found = self._measure(NEW, 16, every=0.8)
        self._expect(not _usable(found), "wrong numbers were shown as usable")
        self._until("no episode opened", lambda: episodes.summaries(self.site))
        error = self._error(found)
        self._narrate(
            f"The model is now wrong by {error:.2f} {UNIT}, and all {len(found)} results are flagged, so "
            "none is used. Together they raise one alarm.",
            "Charts",
            seconds=9,
        )
        return error

    def _lab_answers(self) -> int:
        self._stage = STAGES[3]
        needed = self.site.settings.update.references
        wanted = self._until("nothing was requested", lambda: self._requested("update"))
        self._narrate(
            f"nirwatch requests the {len(wanted)} samples that it would learn most from. It needs {needed}.",
            "Lab",
            seconds=7,
        )
        answered = []
        for _ in range(needed):
            answered.append(self._answer("update"))
            self._narrate(
                f"The simulated lab titrates {listing(answered)}.", "Lab", 2.5, passing=len(answered) < needed
            )
        return needed

    def _update(self, asked: int) -> None:
        self._stage = STAGES[4]
        self._until("no update became active", lambda: self.site.active().version.origin == "update")
        self._narrate(
            f"From {asked} reference values the daemon builds version {self.site.active().version.id}. It "
            "passes its gates and is active at once, but provisional until later values bear it out.",
            "Models",
            seconds=11,
        )

    def _normal_again(self, before: float, asked: int) -> None:
        self._stage = STAGES[5]
        self._narrate("The new polyol gets usable results, marked as provisional.")
        found = self._measure(NEW, 16, every=0.7)
        after = self._error(found)
        self._expect(_usable(found) >= 0.7 * len(found), "the new material was still flagged")
        self._expect(after < before / 2, f"the error only went from {before:.2f} to {after:.2f} {UNIT}")
        self._narrate(
            f"The lab checks {CONFIRMING} later samples, which the update has not seen.", "Lab", seconds=3
        )
        for _ in range(CONFIRMING):
            self._answer("confirmation")
            self._pause(1.2)
        self._until(
            "the update was not confirmed", lambda: not status.status(self.site).models[0].provisional
        )
        episodes.name_cause(
            self.site, episodes.summaries(self.site)[0].episode, "a new grade, capped with EO"
        )
        self._narrate(
            f"{CONFIRMING} later reference values confirm the update. The cause is named, which clears the "
            "alarm.",
        )
        old = self._measure(OLD, 12, every=0.6)
        self._expect(_usable(old) >= 0.7 * len(old), "the old material was flagged after the update")
        self._narrate(
            f"With {asked} reference values, the error on the new polyol fell from {before:.2f} to "
            f"{after:.2f} {UNIT}. On the old one it is {self._error(old):.2f}.",
        )

    def _measure(self, family: int, count: int, every: float) -> list[Scored]:
        names = []
        for _ in range(count):
            names.append(self.plant.measure(family))
            self._pause(every)
        return self._scored(names)

    def _scored(self, names: Sequence[str]) -> list[Scored]:
        """A bad scan's id is used again, so an id that has a lab value means its sound scan."""

        def newest(name: str) -> Scored | None:
            found = results.latest(self.site.db, 1, Filter(sample_id=name))
            is_awaited = found and bool(found[0].predictions) == (name in self.plant.titrated)
            return found[0] if is_awaited else None

        return [
            self._until(f"{name} was not scored as it should be", partial(newest, name)) for name in names
        ]

    def _requested(self, purpose: str) -> list[str]:
        requests = (wanted.request for wanted in queue.wanted(self.site))
        return [r.sample_id for r in requests if r.purpose == purpose and r.sample_id in self.plant.titrated]

    def _answer(self, purpose: str) -> str:
        name = self._until("too few samples were requested", lambda: self._requested(purpose))[0]
        self.plant.titrate(name)
        return name

    def _error(self, found: Sequence[Scored]) -> float:
        errors = (one.predictions[0].value - self.plant.titrated[one.result.sample_id] for one in found)
        return math.sqrt(fmean(error**2 for error in errors))

    def _narrate(self, text: str, view: str = "Live", seconds: float = 0, passing: bool = False) -> None:
        self._say(Line(self._stage, text, view, passing))
        self._pause(seconds)

    def _pause(self, seconds: float) -> None:
        if self.stopping.wait(seconds * self._pace):
            raise Stopped

    def _until(self, otherwise: str, found: Callable[[], T | None]) -> T:
        deadline = time.monotonic() + PATIENCE
        while not (answer := found()):
            self._expect(time.monotonic() < deadline, otherwise)
            if self.stopping.wait(0.05):
                raise Stopped
        return answer

    def _expect(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise NirwatchError(f"The demo's story stops here: {otherwise}; start it again.")


def _usable(found: Sequence[Scored]) -> int:
    return sum(wording.is_usable(one, one.predictions[0]) for one in found)
