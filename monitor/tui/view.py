"""One of the screen's views. It reads only while it is shown, and never on the thread that draws."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events, on
from textual.binding import Binding
from textual.containers import Container

from monitor.tui import look
from monitor.tui.desk import Desk
from monitor.tui.table import Table
from monitor.tui.watcher import EXPECTED

T = TypeVar("T")

TURN = [
    Binding("right", "turn(1)", "Property", key_display="←→"),
    Binding("left", "turn(-1)", show=False),
]


class View(Container, Generic[T]):
    TITLE: ClassVar[str]
    ACTS: ClassVar[tuple[str, ...]] = ()  # the actions that write

    def __init__(self, desk: Desk) -> None:
        super().__init__(id=self.TITLE.lower())
        self.desk, self.site = desk, desk.site
        self._due, self._hurry = asyncio.Event(), asyncio.Event()
        self._read_for: object = None
        self._refused = ""
        self._offered: list[bool] = []

    def question(self) -> Callable[[], T]:
        """What the reader's thread is to find out."""
        raise NotImplementedError

    def show(self, answer: T) -> None:
        raise NotImplementedError

    def refuse(self, reason: str) -> None:
        """There is no answer."""
        if reason != self._refused:
            self._refused = reason
            self.notify(reason, severity="error")

    def offers(self, action: str) -> bool:
        """Whether it applies to what is chosen."""
        return True

    def on_mount(self) -> None:
        self.run_worker(self._keep_reading())

    def follow(self) -> None:
        """There is news, or it has come into view."""
        desk = self.desk
        if desk.now and (state := (desk.now.head, desk.product, desk.turns)) != self._read_for:
            same_question = isinstance(self._read_for, tuple) and self._read_for[1:] == state[1:]
            self._read_for = state
            self._due.set() if same_question else self.reload()

    def reload(self) -> None:
        self._due.set()
        self._hurry.set()

    def enter(self) -> None:
        self.follow()
        self._hurry.set()
        next((table for table in self.query(Table) if table.display), self).focus()

    def check_action(self, action: str, parameters: tuple[Any, ...]) -> bool:
        if action == "turn":
            return len(self.desk.properties) > 1
        return (self.site.db.writable or action not in self.ACTS) and self.offers(action)

    @on(Table.Moved)
    @on(events.DescendantFocus)
    def review_keys(self) -> None:
        """The footer is slow to draw, so only where its keys change."""
        actions = [binding.action.partition("(")[0] for binding in Binding.make_bindings(self.BINDINGS)]
        if (offered := [self.check_action(action, ()) for action in actions]) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def product_cell(self, product: str | None) -> Text:
        """Empty where there is only one product to speak of."""
        several = self.desk.now and len(self.desk.now.products) > 1 and not self.desk.product
        return look.text(product if several and product else "", look.DIM)

    def action_turn(self, step: int) -> None:
        self.desk.turns += step
        self.follow()

    async def _keep_reading(self) -> None:
        """After a slow answer it rests, unless a person is waiting."""
        while await self._due.wait():
            self._due.clear()
            self._hurry.clear()
            start = time.monotonic()
            try:
                self.show(await self.desk.read(self.question()))
            except EXPECTED as error:
                self.refuse(str(error))
            self.review_keys()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hurry.wait(), 4 * (time.monotonic() - start))
