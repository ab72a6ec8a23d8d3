"""One result: its numbers, its spectrum, what flagged it, and where it came from."""

from typing import ClassVar, NamedTuple

from rich.console import Group
from rich.table import Table
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from monitor.settings import DEFAULT_PRODUCT, Settings
from monitor.tui import acts, figures, look, results
from monitor.tui.desk import Desk
from monitor.tui.headline import Banner
from monitor.tui.plot import Figure, Plot
from monitor.tui.status_bar import AlarmLine, StatusBar
from monitor.tui.watcher import EXPECTED
from monitor.workflows import explain, overview, training, versions, wording
from monitor.workflows.overview import Verdict
from monitor.workflows.site import Site
from storage import clock
from storage.queries import lab
from storage.queries import overview as screen_queries
from storage.queries import results as queries
from storage.queries.lab import Ruled
from storage.queries.results import Scored


class Story(NamedTuple):
    one: Scored
    scans: list[Scored]  # that share its id by being replicates; itself alone otherwise
    verdict: Verdict
    references: list[Ruled]
    summary: str
    spectrum: Figure
    contributions: Figure


class Detail(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Go back"),
        Binding("m", "amend", "Amend"),
        Binding("v", "void", "Void"),
        Binding("e", "enter", "Enter value"),
        Binding("question_mark", "app.help", "Help"),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(self, desk: Desk, number: int) -> None:
        super().__init__()
        self._desk, self._number = desk, number
        self.story: Story | None = None
        self._read_at: int | None = None
        self._is_reading = False

    def compose(self) -> ComposeResult:
        yield from (StatusBar(), AlarmLine())
        with Vertical(id="detail"):
            yield Banner()
            yield VerticalScroll(Static(id="numbers"))
            yield Horizontal(Plot("spectrum"), Plot("contributions"))
        yield Footer()

    def on_mount(self) -> None:
        self.follow()

    def follow(self) -> None:
        self.query_one(StatusBar).show(self._desk)
        self.query_one(AlarmLine).show(self._desk)
        head = self._desk.now.head if self._desk.now else 0
        if head != self._read_at and not self._is_reading:
            self._read_at, self._is_reading = head, True
            self.run_worker(self._read())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action not in ("amend", "void", "enter"):
            return True
        one = self.story.one if self.story and self._desk.site.db.writable else None
        return bool(one and not one.amended and (action != "enter" or one.predictions))

    def action_amend(self) -> None:
        if story := self.story:
            self.app.push_screen(acts.amend_result(self._desk, story.one.result, story.scans))

    def action_void(self) -> None:
        if story := self.story:
            self.app.push_screen(acts.void(self._desk, story.one.result))

    def action_enter(self) -> None:
        if result := self.story and self.story.one.result:
            form = acts.enter(self._desk, result.sample_id, result.product, result.sample, result.measured_at)
            self.app.push_screen(form)

    async def _read(self) -> None:
        site, latest = self._desk.site, self._desk.now.latest.results if self._desk.now else []
        try:
            story = await self._desk.read(lambda: _story(site, self._number, self.story, latest))
        except EXPECTED as error:
            self.query_one(Banner).show(Verdict("stale", str(error)))
        else:
            self._show(story)
        self._is_reading = False

    def _show(self, story: Story) -> None:
        self.query_one(Banner).show(story.verdict)
        if story == self.story:
            return
        self.story, result, frame = story, story.one.result, self.query_one("#detail")
        product = None if result.product == DEFAULT_PRODUCT else look.cut(result.product, 20)
        frame.border_title = look.joined(look.cut(result.sample_id, 40, "bold"), product)
        frame.border_subtitle = f"result {result.id}, measured {clock.local(result.measured_at)}"
        frame.styles.border = ("round", look.COLOURS[story.verdict.tone])
        self.query_one("#numbers", Static).update(
            Group(_numbers(self._desk.site.settings, story), _facts(story))
        )
        self.query_one("#spectrum", Plot).show(story.spectrum)
        self.query_one("#contributions", Plot).show(story.contributions)
        self.refresh_bindings()


def _story(site: Site, number: int, before: Story | None, latest: list[Scored]) -> Story:
    """It agrees with the `latest` results. What a spectrum shows never changes, so that is kept."""
    with site.db.snapshot():
        (one,) = [one for one in latest if one.result.id == number] or queries.by_id(site.db, [number])
        result = one.result
        replicates = queries.of_samples(site.db, [result.sample]) if result.replicate is not None else {}
        scans = replicates.get(result.sample, [one])
        verdict = overview.of(one, bool(screen_queries.superseded(site.db, [result])))
        values = [] if one.amended else lab.references(site.db, samples=[result.sample], states=lab.CURRENT)
        if before:
            return before._replace(one=one, scans=scans, verdict=verdict, references=values)
        explained = explain.explain(site, one)
        spectra = training.of(site, versions.get(site, result.model).row).calibration.clean().spectra
    spectrum = figures.spectrum(explained, spectra.min(axis=0), spectra.max(axis=0))
    summary = explained.explanation.summary
    return Story(one, scans, verdict, values, summary, spectrum, figures.contributions(explained))


def _numbers(settings: Settings, story: Story) -> Table:
    one, grid = story.one, Table(box=None, padding=(0, 2, 0, 0), header_style=look.DIM)
    if not one.predictions:
        return Table.grid()
    replicated = one.result.scans > 1
    for heading in ["Property", f"Mean of {one.result.scans}" if replicated else "NIR"]:
        grid.add_column(heading, no_wrap=True)
    for heading in ["Scan"] * replicated + ["Lab", "Q/limit", "T²/limit"]:
        grid.add_column(heading, overflow="fold")
    for p in one.predictions:
        places = wording.decimals(settings, one.result.product, p)
        values = [
            look.marked("partial", f"{r.text} held") if ruling.state == "held" else look.text(r.text)
            for r, ruling in story.references
            if r.property == p.property
        ]
        grid.add_row(
            look.cut(p.property, 14),
            results.number(settings, one, p, doubted=story.verdict.tone == "stale"),
            *[look.text(f"{p.value:z.{places}f}", look.DIM)] * replicated,
            look.joined(*values) or look.text("none", look.DIM),
            *(
                look.text(f"{r:,.2f}", look.RED if r > 1 else "")
                for r in (p.q / p.q_limit, p.t2 / p.t2_limit)
            ),
        )
    return grid


def _facts(story: Story) -> Table:
    result, grid = story.one.result, Table.grid(padding=(0, 2))
    grid.add_column(style=look.DIM, no_wrap=True, min_width=8)
    grid.add_column(overflow="fold")
    model = f"Version {result.model}, in the domain of {wording.domain(result.domain)}"
    grid.add_row("Status", look.joined(results.status(story.one), look.text(story.summary)))
    grid.add_row("Model", look.text(model + ", provisional" * result.provisional))
    if look.cut(result.sample_id, 40).plain != result.sample_id:
        grid.add_row("Sample", look.text(result.sample_id))
    grid.add_row("File", look.text(result.source))
    return grid
