"""The newest result, the latest ones, and their trends."""

from datetime import date
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Horizontal

from monitor.tui import figures, results
from monitor.tui.desk import Desk
from monitor.tui.detail import Detail
from monitor.tui.headline import Headline, Shown
from monitor.tui.page import Page
from monitor.tui.plot import Plot
from monitor.tui.table import Table
from monitor.tui.view import TURN, View
from monitor.workflows import overview
from storage import clock
from storage.queries.results import Scored

PLOT_LINES, PLOT_COLUMNS, MOST_PLOTS = 9, 20, 4


class Live(View[None]):
    """It asks for nothing: each pulse brings all that it shows."""

    TITLE = "Live"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "detail", "Detail"),
        Binding("escape", "release", "Follow the newest"),
        *TURN,
    ]

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.headline, self.table = Headline(), Table[Scored]("Latest results", "latest", follows=True)
        self._trends = Grid(id="trends")
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        yield self.headline
        yield Horizontal(self.table, self._trends)

    def on_resize(self) -> None:
        self.call_after_refresh(self.follow)

    def follow(self) -> None:
        desk, settings = self.desk, self.site.settings
        if desk.now is None:
            return
        latest, names = desk.now.latest, desk.properties
        verdict, first = overview.now(settings, latest, desk.not_live), next(iter(names), None)
        self.headline.show(Shown(settings, latest, verdict, first))
        room = min(max((self.size.height - self.headline.outer_size.height) // PLOT_LINES, 1), MOST_PLOTS)
        # Yesterday's times need their date.
        if (drawn := (settings, latest, verdict, names, room, self.size, date.today())) == self._drawn:
            return
        self._drawn = drawn
        columns, rows = results.rows(settings, latest.results, first)
        rows = [row._replace(key=overview.sample_key(row.item)) for row in rows]
        self.table.show(columns, rows, "No results yet.")
        self.table.set_class(bool(desk.not_live), "stale")
        own = [one for one in latest.results if one.result.product == desk.plotted]
        product = settings.product(desk.plotted)
        shown = [figures.trend(own, name, product.property(name), not desk.not_live) for name in names[:room]]
        if 0 < len(shown) < room:
            shown.append(figures.distances(own, names[0]))
        plots = list(self._trends.query(Plot))
        plots += [Plot() for _ in shown[len(plots) :]]
        self._trends.mount_all([plot for plot in plots if plot.parent is None])
        for n, plot in enumerate(plots):
            plot.display = n < len(shown)
            if plot.display:
                plot.show(shown[n])
        self.table.styles.min_width = min(self.table.least_width, self.size.width)
        self._trends.display = bool(shown) and self.size.width - self.table.least_width >= PLOT_COLUMNS
        self.review_keys()

    def offers(self, action: str) -> bool:
        return {"detail": bool(self.table.items), "release": self.table.chosen is not None}.get(action, True)

    def action_detail(self) -> None:
        refusal = self.desk.now.latest.refusal if self.desk.now else None
        if refusal and not self.table.chosen:
            facts = [
                ("File", refusal.source),
                ("Saved", clock.local(refusal.measured_at)),
                ("Why", refusal.reason),
            ]
            self.app.push_screen(Page("No result", facts))
        else:
            self.app.push_screen(Detail(self.desk, (self.table.chosen or self.table.items[0]).result.id))

    def action_release(self) -> None:
        self.table.release()
