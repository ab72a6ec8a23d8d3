"""A person at the screen, who presses keys and waits until something can be seen."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events

from monitor.tui.app import Nirwatch
from monitor.tui.form import Form
from monitor.workflows.site import Site
from storage import clock, heartbeat

PATIENCE = 40


class Operator:
    def __init__(self, pilot):
        self.app, self.pilot = pilot.app, pilot

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    def line(self, words):
        return next((line for line in self.lines if words in line), "")

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.app.is_running
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.03)

    async def see(self, *words):
        """All of them at once."""
        await self.until(lambda: all(map(self.text.__contains__, words)))

    async def miss(self, words):
        await self.until(lambda: words not in self.text)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def type(self, text):
        box = self.app.focused
        self.app.post_message(events.Paste(text))
        await self.until(lambda: box.value.endswith(text))

    async def fill(self, *answers):
        """A field each, from the first; then Enter until it is submitted."""
        await self.until(lambda: isinstance(self.app.screen, Form) and self.app.focused)
        form = self.app.screen
        for box, answer in zip(form.query("Input"), answers, strict=False):
            box.value = answer
        form.query("Input").last().focus()
        await self.press("enter")
        return form

    async def act(self, key, offered, *answers):
        """Once the footer offers it."""
        await self.until(lambda: f"{key} {offered}" in self.lines[-1])
        await self.press(key)
        form = await self.fill(*answers)
        await self.until(lambda: form not in self.app.screen_stack)


@asynccontextmanager
async def at(app, size=(80, 24)):
    async with app.run_test(size=size, notifications=True) as pilot:
        operator = Operator(pilot)
        await operator.see("Backlog")
        yield operator


@asynccontextmanager
async def at_the_screen(plant, size=(80, 24), daemon=True, writable=True):
    """With `daemon`, a real heartbeat says that one is alive, though nothing scores or learns."""
    beating = asyncio.create_task(beat(plant)) if daemon else None
    with Site(plant.config, who="shift") as site:
        site.db.writable = writable
        try:
            async with at(Nirwatch(site), size) as operator:
                await operator.see("Running" * daemon)
                operator.beating = beating
                yield operator
        finally:
            if beating:
                beating.cancel()


async def beat(plant):
    started_at = clock.now()
    with heartbeat.Claim(plant.site.db.path) as claim:
        while True:
            claim.beat(heartbeat.Beat(started_at, clock.now()))
            await asyncio.sleep(0.5)
