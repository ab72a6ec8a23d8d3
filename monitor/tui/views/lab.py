"""The samples that the lab should measure, and the values that it has sent."""

from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from monitor.tui import acts, look
from monitor.tui.desk import Desk
from monitor.tui.table import PRODUCT, SAMPLE, Column, Row, Table
from monitor.tui.view import View
from monitor.workflows import queue
from monitor.workflows.queue import Wanted
from storage.queries import lab, overview
from storage.queries.lab import Ruled

LATEST = 50  # reference values, besides those that are held

REQUESTS = [
    SAMPLE,
    PRODUCT,
    Column("Measured", need=1),
    Column("State"),
    Column("Why", least=12, wraps=True),
    Column("Episode", least=12, wraps=True),
]
VALUES = [
    SAMPLE,
    PRODUCT._replace(need=1),
    Column("Property", least=8),
    Column("Value", least=16, right=True),
    Column("State", least=16, wraps=True),
]


class Work(NamedTuple):
    wanted: list[Wanted]
    values: list[Ruled]


class Lab(View[Work]):
    TITLE = "Lab"
    ACTS = ("enter", "sent", "cancel", "confirm", "discard")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "enter", "Enter value"),
        Binding("s", "sent", "Sent"),
        Binding("c", "cancel", "Cancel"),
        Binding("y", "confirm", "Confirm"),
        Binding("d", "discard", "Discard"),
        Binding("tab", "app.focus_next", "Other list"),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.requests = Table[Wanted]("Samples for the lab, most wanted first", "requests")
        self.values = Table[Ruled]("Reference values", "values")

    def compose(self) -> ComposeResult:
        yield from (self.requests, self.values)

    def question(self) -> Callable[[], Work]:
        site, product = self.site, self.desk.product

        def read() -> Work:
            held = [
                r
                for r in lab.references(site.db, states=["held"])
                if product in (None, r.reference.product or product)
            ]
            ids = overview.last_references(site.db, LATEST, product)
            good = lab.references(site.db, ids=ids, states=lab.GOOD)
            return Work(queue.wanted(site, product), held[::-1][: 4 * LATEST] + good[::-1])

        return read

    def show(self, answer: Work) -> None:
        empty = "The lab has nothing to measure. Flagged samples and routine checks will be listed here."
        self.requests.show(REQUESTS, list(map(self._request, answer.wanted)), empty)
        self.values.show(VALUES, list(map(self._value, answer.values)), "None yet.")
        held = sum(one.ruling.state == "held" for one in answer.values)
        self.values.border_title = f"Reference values, {held} held" if held else "Reference values"

    def offers(self, action: str) -> bool:
        request, value = self._chosen()
        return {
            "enter": bool(request or (value and value.reference.product)),
            "sent": bool(request and request.request.state == "open"),
            "cancel": bool(request),
            "confirm": bool(value and value.ruling.state == "held" and value.reference.value is not None),
            "discard": bool(value),
        }.get(action, True)

    def action_enter(self) -> None:
        wanted, value = self._chosen()
        if wanted:
            request = wanted.request
            self.app.push_screen(acts.enter(self.desk, request.sample_id, request.product, request.sample))
        elif value:
            old, sample = value.reference, value.ruling.sample
            self.app.push_screen(
                acts.enter(self.desk, old.sample_id, old.product or "", sample, old.sampled_at)
            )

    def action_sent(self) -> None:
        self._mark("sent")

    def action_cancel(self) -> None:
        self._mark("cancelled")

    def action_confirm(self) -> None:
        if value := self.values.chosen:
            self.app.push_screen(acts.confirm(self.desk, value))

    def action_discard(self) -> None:
        if value := self.values.chosen:
            self.app.push_screen(acts.discard(self.desk, value))

    def _mark(self, state: Literal["sent", "cancelled"]) -> None:
        if wanted := self.requests.chosen:
            self.app.push_screen(acts.mark(self.desk, wanted.request, state))

    def _chosen(self) -> tuple[Wanted | None, Ruled | None]:
        on_values = self.screen.focused is self.values
        return (None, self.values.chosen) if on_values else (self.requests.chosen, None)

    def _request(self, wanted: Wanted) -> Row[Wanted]:
        request = wanted.request
        cells = [
            look.text(request.sample_id, "bold"),
            self.product_cell(request.product),
            look.text(look.when(request.measured_at), look.DIM),
            look.text(request.state, look.GREEN if request.state == "sent" else look.AMBER),
            look.text(wanted.why),
            look.text(f"{request.episode}: {wanted.progress}" if wanted.progress else "", look.BLUE),
        ]
        return Row(request.sample, wanted, cells)

    def _value(self, one: Ruled) -> Row[Ruled]:
        reference, ruling = one
        held = ruling.state == "held"
        cells = [
            look.text(reference.sample_id),
            self.product_cell(reference.product),
            look.text(reference.property, look.DIM),
            look.text(reference.text),
            look.marked("partial", f"held: {ruling.reason}") if held else look.marked("good", ruling.state),
        ]
        return Row(reference.id, one, cells)
