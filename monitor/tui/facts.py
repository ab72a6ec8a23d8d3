"""Labelled facts, in a pane that scrolls."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from monitor.tui import look

Fact = tuple[str, str]

WIDE = 60  # columns, from which labels stand beside their texts


class Facts(VerticalScroll):
    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._facts: Sequence[Fact] = ()
        self._body = Static()

    def compose(self) -> ComposeResult:
        yield self._body

    def on_resize(self) -> None:
        self._draw()

    def show(self, title: str, facts: Sequence[Fact]) -> None:
        if facts != self._facts:
            self._facts, self.border_title = facts, look.text(title)
            self._draw()
            self.scroll_home(animate=False)

    def _draw(self) -> None:
        grid = Table.grid(padding=(0, 2))
        wide = self.size.width >= WIDE
        if wide:
            grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for label, words in self._facts:
            pair = _label(label), look.text(words)
            grid.add_row(*pair) if wide else grid.add_row(look.joined(*pair, by=": "))
        self._body.update(grid)


def _label(label: str) -> Text:
    colours = {mark: look.COLOURS[tone] for tone, mark in look.MARKS.items()}
    return look.text(label, colours.get(label[:1], look.DIM))
