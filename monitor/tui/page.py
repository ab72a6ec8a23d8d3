"""Something to read, over the view."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from monitor.tui.facts import Fact, Facts

HELP = [
    ("1 to 6", "Go to a view."),
    ("↑ ↓  Tab", "Move in a list, and to the next. The footer has its keys."),
    ("← →  p", "Choose the property, and the product."),
    ("Enter  Esc", "Open what is chosen, and go back."),
    ("q", "Close the screen. The daemon goes on."),
    ("", ""),
    ("✓ ok, warning", "Use the result. Its ± is a 95 % interval."),
    ("✓ provisional", "Use it. The lab has yet to confirm the update behind it."),
    ("◆ out of spec", "The number is sound, and outside the specification."),
    ("✗ new variance", "Something that the model has not seen. Keep the sample."),
    ("✗ extrapolation", "Outside the model's range. Keep the sample."),
    ("✗ bad scan", "Not the spectrum of a sample. Scan again."),
    ("(8.91)", "A number in brackets is not to be used."),
    ("S17 ×3", "The mean of three replicates."),
]


class Page(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,question_mark", "dismiss"),
        Binding("q", "app.quit"),
    ]

    def __init__(self, title: str, facts: Sequence[Fact]) -> None:
        super().__init__()
        self._title, self._facts = title, facts

    def compose(self) -> ComposeResult:
        yield Facts("page").add_class("dialog")

    def on_mount(self) -> None:
        page = self.query_one(Facts)
        page.show(self._title, self._facts)
        page.border_subtitle = "Esc  Go back"
