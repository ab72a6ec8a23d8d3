"""Open alarms, and what has happened, with the files that gave no result."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from monitor.tui import acts, look, search
from monitor.tui.desk import Desk
from monitor.tui.page import Page
from monitor.tui.search import Search
from monitor.tui.table import PRODUCT, Column, Row, Table
from monitor.tui.view import View
from monitor.workflows.site import ITSELF
from monitor.workflows.status import OpenAlarm
from storage import clock
from storage.queries import events
from storage.queries.events import Told

PAGE = 200

ALARMS = [Column("Since"), Column("State"), PRODUCT, Column("Alarm", least=20, wraps=True)]
EVENTS = [
    Column("Time"),
    Column("Kind", need=2),
    PRODUCT._replace(need=3),
    Column("Who", least=8, need=1),
    Column("What", least=34, wraps=True),
]
COLOURS = {"alarm": look.RED, "refused": look.AMBER, "held": look.AMBER, "withdrawn": look.RED}


class Events(View[list[Told]]):
    TITLE = "Events"
    ACTS = ("acknowledge", "override", "note")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "acknowledge", "Acknowledge"),
        Binding("o", "override", "Override"),
        Binding("u", "unreadable", "Unreadable"),
        Binding("n", "note", "Note"),
        Binding("slash", "search", "Search"),
        Binding("escape", "reset", "Show all", show=False),
        Binding("enter", "read", show=False),
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.alarms, self.events = Table[OpenAlarm]("Open alarms", "alarms"), Table[Told]("Events", "told")
        self.search = Search({"Text": "a sample, a file"}, self.events)
        self._only_refusals = False

    def compose(self) -> ComposeResult:
        yield from (self.alarms, self.search, self.events)

    def follow(self) -> None:
        """Alarms come with the pulse, since one about the database cannot be in it."""
        super().follow()
        alarms = self.desk.now.status.alarms[::-1] if self.desk.now else []
        self.alarms.show(ALARMS, list(map(self._alarm, alarms)), "None.")
        self.review_keys()

    def enter(self) -> None:
        super().enter()
        if not self.alarms.items:
            self.events.focus()

    def question(self) -> Callable[[], list[Told]]:
        typed, kinds = self.search.typed, ["refused"] * self._only_refusals
        wanted = events.Filter(kinds, product=self.desk.product, text=typed["Text"], **search.period(typed))
        return lambda: list(events.listed(self.site.db, wanted, PAGE + 1))[::-1]

    def show(self, answer: list[Told]) -> None:
        self.events.show(EVENTS, list(map(self._event, answer[:PAGE])), "None.")
        self.events.border_title = "Files that gave no result" if self._only_refusals else "Events"
        self.events.border_subtitle = search.tally(len(answer[:PAGE]), len(answer) > PAGE)

    def refuse(self, reason: str) -> None:
        self.events.show([], [], reason)
        self.events.border_subtitle = None

    def offers(self, action: str) -> bool:
        alarm = self.alarms.chosen
        return {
            "acknowledge": bool(alarm and alarm.recorded and not alarm.acknowledged),
            "override": bool(alarm and alarm.key.startswith("check:")),
        }.get(action, True)

    def on_search_asked(self) -> None:
        self.reload()

    def action_search(self) -> None:
        self.search.begin()

    def action_reset(self) -> None:
        self._only_refusals = False
        self.search.reset()

    def action_unreadable(self) -> None:
        self._only_refusals = not self._only_refusals
        self.search.action_ask()

    def action_acknowledge(self) -> None:
        if alarm := self.alarms.chosen:
            self.app.push_screen(acts.acknowledge(self.desk, alarm))

    def action_override(self) -> None:
        if (alarm := self.alarms.chosen) and alarm.product:
            self.app.push_screen(acts.override(self.desk, alarm.product))

    def action_note(self) -> None:
        self.app.push_screen(acts.note(self.desk))

    def action_read(self) -> None:
        if self.alarms.has_focus and (alarm := self.alarms.chosen):
            self.app.push_screen(Page("Alarm", [("Since", clock.local(alarm.since)), ("What", alarm.text)]))
        elif self.events.has_focus and (one := self.events.chosen):
            facts = [
                ("When", clock.local(one.at)),
                ("Who", one.who),
                ("What", one.text),
                ("Why", one.why or ""),
            ]
            self.app.push_screen(Page(f"Record {one.seq}: {one.kind}", [fact for fact in facts if fact[1]]))

    def _alarm(self, alarm: OpenAlarm) -> Row[OpenAlarm]:
        state = (
            look.text("seen", look.AMBER) if alarm.acknowledged else look.text("▲ new", f"bold {look.RED}")
        )
        since = look.text(look.when(alarm.since), look.DIM)
        return Row(
            alarm.key,
            alarm,
            [since, state, self.product_cell(alarm.product), look.text(look.alarm(alarm.text))],
        )

    def _event(self, one: Told) -> Row[Told]:
        cells = [
            look.text(look.when(one.at), look.DIM),
            look.text(one.kind, COLOURS.get(one.kind, look.BLUE)),
            self.product_cell(one.product),
            look.text("" if one.who == ITSELF else one.who, look.DIM),
            look.text(f"{one.text} ({one.why})" if one.why else one.text),
        ]
        return Row((one.seq, one.text), one, cells)
