"""A row of fields that narrows a table."""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets import Input, Static

from monitor.errors import naming
from monitor.tui.table import Table
from monitor.workflows import times

PERIOD = {"From": "8h, today", "To": "14:30"}


class Search(Horizontal):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "ask", "Search", priority=True),
        Binding("tab", "app.focus_next", "Next field"),
        Binding("escape", "leave", "Go back"),
    ]

    @dataclass
    class Asked(Message):
        pass

    def __init__(self, hints: dict[str, str], table: Table[Any]) -> None:
        """The fields of a period follow those that are named."""
        super().__init__()
        self._table = table
        self._boxes = {
            label: Input(placeholder=hint, max_length=200, compact=True)
            for label, hint in (hints | PERIOD).items()
        }
        self.typed = dict.fromkeys(self._boxes, "")

    def compose(self) -> ComposeResult:
        for label, box in self._boxes.items():
            yield from (Static(label, classes="label"), box)

    @property
    def is_set(self) -> bool:
        return any(self.typed.values())

    def begin(self) -> None:
        next(iter(self._boxes.values())).focus()

    def reset(self) -> None:
        for box in self._boxes.values():
            box.value = ""
        self.action_ask()

    def action_ask(self) -> None:
        self.typed = {label: box.value.strip() for label, box in self._boxes.items()}
        self._table.start_over()
        self._table.focus()
        self.post_message(self.Asked())

    def action_leave(self) -> None:
        """The fields go back to what the table answers."""
        for label, box in self._boxes.items():
            box.value = self.typed[label]
        self._table.focus()


def period(typed: dict[str, str]) -> dict[str, Any]:
    """As `since` and `until`."""
    bounds = {}
    for name, label in zip(("since", "until"), PERIOD, strict=True):
        with naming(label):
            bounds[name] = times.bound(typed[label], end=name == "until") if typed[label] else None
    return bounds


def tally(count: int, more: bool) -> str:
    return f"the newest {count}; for older ones, fill in To" if more else f"{count} in all" if count else ""
