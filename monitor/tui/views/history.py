"""Results, searched by sample, product, status and date."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from monitor.chemometrics.model import STATUSES
from monitor.errors import NirwatchError, listing
from monitor.tui import results, search
from monitor.tui.desk import Desk
from monitor.tui.detail import Detail
from monitor.tui.search import Search
from monitor.tui.table import Table
from monitor.tui.view import TURN, View
from storage.queries import overview
from storage.queries import results as queries
from storage.queries.results import Scored

PAGE = 200
GROUPS: dict[str, list[str]] = {
    **{status: [status] for status in STATUSES},
    "flagged": ["extrapolation", "new_variance", "bad_scan"],
}


class Found(NamedTuple):
    results: list[Scored]
    superseded: set[int]
    more: bool


class History(View[Found]):
    TITLE = "History"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "detail", "Detail"),
        Binding("slash", "search", "Search"),
        Binding("escape", "reset", "Show all"),
        *TURN,
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.table = Table[Scored]("Results", "found")
        self.search = Search({"Sample": "part of its id", "Status": "flagged"}, self.table)

    def compose(self) -> ComposeResult:
        yield from (self.search, self.table)

    def question(self) -> Callable[[], Found]:
        db, typed, product = self.site.db, self.search.typed, self.desk.product
        wanted = queries.Filter(product=product, statuses=_statuses(typed["Status"]), **search.period(typed))

        def read() -> Found:
            found = overview.search(db, PAGE + 1, wanted, typed["Sample"])
            return Found(
                found[:PAGE], overview.superseded(db, [one.result for one in found]), len(found) > PAGE
            )

        return read

    def show(self, answer: Found) -> None:
        first = next(iter(self.desk.properties), None)
        empty = "No result matches." if self.search.is_set else "No results yet."
        self.table.show(*results.rows(self.site.settings, answer.results, first, answer.superseded), empty)
        self.table.border_subtitle = search.tally(len(answer.results), answer.more)

    def refuse(self, reason: str) -> None:
        self.table.show([], [], reason)
        self.table.border_subtitle = None

    def offers(self, action: str) -> bool:
        return {"detail": self.table.chosen is not None, "reset": self.search.is_set}.get(action, True)

    def on_search_asked(self) -> None:
        self.reload()

    def action_search(self) -> None:
        self.search.begin()

    def action_reset(self) -> None:
        self.search.reset()

    def action_detail(self) -> None:
        if one := self.table.chosen:
            self.app.push_screen(Detail(self.desk, one.result.id))


def _statuses(typed: str) -> list[str]:
    """The start of a name is enough."""
    start = typed.lower().replace(" ", "_")
    if not (
        found := [status for name, group in GROUPS.items() if name.startswith(start) for status in group]
    ):
        raise NirwatchError(f"{typed} is not a status; there are {listing(GROUPS)}.")
    return found if typed else []
