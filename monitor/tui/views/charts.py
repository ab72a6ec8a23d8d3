"""Q against T², lab minus NIR, and check samples."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType

from monitor.tui import figures
from monitor.tui.plot import Figure, Plot
from monitor.tui.view import TURN, View
from monitor.workflows import chart
from storage.queries import checks


class Figures(NamedTuple):
    distances: Figure
    differences: Figure
    checks: Figure


class Charts(View[Figures], can_focus=True):
    TITLE = "Charts"
    BINDINGS: ClassVar[list[BindingType]] = [*TURN]

    def compose(self) -> ComposeResult:
        yield from map(Plot, Figures._fields)

    def question(self) -> Callable[[], Figures]:
        site, product, name = self.site, self.desk.plotted, next(iter(self.desk.properties), "")
        latest = self.desk.now.latest.results if self.desk.now else []

        def read() -> Figures:
            points = chart.points(site, product) if product in site.state().active else {}
            return Figures(
                figures.distances([one for one in latest if one.result.product == product], name),
                figures.differences(points.get(name, []), name),
                figures.check_samples(checks.chart(site.db, product)),
            )

        return read

    def show(self, answer: Figures) -> None:
        for plot, figure in zip(self.query(Plot), answer, strict=True):
            plot.show(figure)
