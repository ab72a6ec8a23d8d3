"""The operator's screen, with the story's narration under it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from textual.app import ComposeResult
from textual.message import Message
from textual.widgets import Static

from monitor.demo.plant import Plant
from monitor.demo.story import STAGES, Line, Stopped, Story
from monitor.tui import look
from monitor.tui.app import Nirwatch
from monitor.tui.watcher import EXPECTED


@dataclass
class Narrated(Message):
    line: Line | None  # None leaves the last one standing
    ending: str | None = None


class Guided(Nirwatch):
    """The keys work as ever. The story turns to another view only while no dialog is open."""

    def __init__(self, plant: Plant, pace: float = 1) -> None:
        super().__init__(plant.site, Path(__file__).with_suffix(".tcss"))
        self.line = Line(STAGES[0], "")
        self.ending: str | None = None
        self._story = Story(plant, lambda line: self.post_message(Narrated(line)), pace)
        self._teller = Thread(target=self._tell, name="story", daemon=True)
        self._narration = Static(id="narration")

    def compose(self) -> ComposeResult:
        yield from super().compose()
        yield self._narration

    def on_mount(self) -> None:
        self._teller.start()

    def on_unmount(self) -> None:
        self._story.stopping.set()
        if self._teller.is_alive():
            self._teller.join()

    async def on_narrated(self, narrated: Narrated) -> None:
        before, self.line, self.ending = self.line, narrated.line or self.line, narrated.ending
        place = f"{STAGES.index(self.line.stage) + 1}/{len(STAGES)} {self.line.stage}"
        self._narration.border_title = f"Demo, on simulated spectra · {self.ending or place}"
        self._narration.update(look.text(self.line.text))
        if self.line.view != before.view and len(self.screen_stack) == 1:
            await self.action_view(self.line.view)

    def _tell(self) -> None:
        with suppress(Stopped):
            try:
                self._story.tell()
                self.post_message(Narrated(None, "The end: look around, or press q"))
                self._story.carry_on()
            except EXPECTED as error:
                self.post_message(Narrated(self.line._replace(text=str(error)), "Stopped: press q"))
