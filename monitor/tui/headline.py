"""The newest result, large, under the one instruction."""

from dataclasses import dataclass

from rich.align import Align
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from monitor.settings import DEFAULT_PRODUCT, Settings
from monitor.tui import letters, look, results
from monitor.workflows import wording
from monitor.workflows.overview import Latest, Verdict
from storage.queries.results import Scored
from storage.records import Prediction

BESIDE = 24  # columns for the interval and the specification


class Banner(Static):
    def show(self, verdict: Verdict) -> None:
        self.styles.background = look.COLOURS[verdict.tone]
        self.update(look.text(f"{look.MARKS[verdict.tone]}  {verdict.instruction}"))


@dataclass(frozen=True)
class Shown:
    settings: Settings
    latest: Latest
    verdict: Verdict
    name: str | None  # of the property that is large


class Headline(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self.shown: Shown | None = None
        self._banner, self._body = Banner(), Static()

    def compose(self) -> ComposeResult:
        yield from (self._banner, self._body)

    def on_resize(self) -> None:
        self._draw()

    def show(self, shown: Shown) -> None:
        if shown != self.shown:
            self.shown = shown
            self._draw()
        else:
            self._entitle(shown.latest)

    def _draw(self) -> None:
        if self.shown is None or not self.size.width:
            return
        settings, latest, verdict = self.shown.settings, self.shown.latest, self.shown.verdict
        one = latest.results[0] if latest.results and not latest.refusal else None
        predictions = one.predictions if one else []
        width, colour, height = self.size.width, look.COLOURS[verdict.tone], self.app.size.height
        scale = 3 if height >= 44 else 2 if height >= 30 or len(predictions) < 2 else 1
        large = next((p for p in predictions if p.property == self.shown.name), None)
        parts: list[RenderableType] = []
        if one and large and not verdict.instead and wording.is_usable(one, large):
            parts.append(Align.center(_large(settings, one, large, verdict, scale, width)))
            predictions = predictions if len(predictions) > 1 else []
        else:
            words = verdict.instead or "DO NOT USE"
            parts.append(Align.center(letters.large(words, colour, scale, width)))
        note = look.text(verdict.note, look.AMBER if verdict.tone in ("good", "out", "partial") else "")
        if one and len(predictions) == 1:
            note = look.joined(_named(settings, one, predictions[0], True, 24), note)
        elif one and predictions:
            parts.append(_grid(settings, one, verdict.instead is not None or verdict.tone == "stale", width))
        if note or len(predictions) < 2:
            parts += note.wrap(self.app.console, width, justify="center", overflow="fold")[:3]
        for part in parts:
            if isinstance(part, Text):
                part.end = "\n"
        self.styles.border = ("round", colour)
        self._banner.show(verdict)
        self._body.update(Group(*parts))
        self._entitle(latest)

    def _entitle(self, latest: Latest) -> None:
        room, title, at = max(self.size.width - 30, 12), None, None
        if refusal := latest.refusal:
            title, at = look.cut(refusal.source, room, "bold"), refusal.measured_at
        elif latest.results:
            result = latest.results[0].result
            product = None if result.product == DEFAULT_PRODUCT else look.cut(result.product, 20)
            title, at = look.joined(look.cut(result.sample_id, room, "bold"), product), result.measured_at
        subtitle = at and f"{look.when(at)}, {look.age(at)}"
        if (title, subtitle) != getattr(self, "_titles", None):
            self._titles = title, subtitle
            self.border_title, self.border_subtitle = title, subtitle


def _large(settings: Settings, one: Scored, p: Prediction, verdict: Verdict, scale: int, width: int) -> Table:
    digits, product = results.digits(settings, one, p), one.result.product
    tone = verdict.tone if verdict.tone == "stale" else "out" if p.specification == "out" else "good"
    interval = wording.number(settings, product, p, mean=True).removeprefix(digits).strip()
    mean = look.text(f"mean of {one.result.scans}", look.DIM) if one.result.scans > 1 else None
    lines = [look.joined(look.cut(p.property, 32, "bold"), mean), look.text(interval)]
    if p.specification:
        limits = settings.product(product).property(p.property)
        low, high = (None if limit is None else f"{limit:.10g}" for limit in (limits.low, limits.high))
        span = f"{low} to {high}" if low and high else f"≥ {low}" if low else f"≤ {high}" if high else ""
        lines.append(look.marked(tone, f"{'out of' if p.specification == 'out' else 'in'} spec {span}"))
    # Green is for a sample that is good throughout.
    colour = look.COLOURS[tone] if tone == verdict.tone else look.INK
    grid = Table.grid(padding=(0, 3))
    grid.add_column(no_wrap=True)
    grid.add_column(vertical="middle", overflow="fold")
    beside = max(BESIDE, *(line.cell_len + 3 for line in lines))
    grid.add_row(letters.large(digits, colour, scale, width - beside), Text("\n").join(lines))
    return grid


def _grid(settings: Settings, one: Scored, doubted: bool, width: int) -> Align:
    """Every property. Where many must fit, the interval and the unit give way to the values."""
    names = [look.cut(p.property, 12, look.DIM) for p in one.predictions]
    longest = max(name.cell_len for name in names)
    for brief in False, True:
        numbers = [results.number(settings, one, p, doubted, brief) for p in one.predictions]
        across = max(min((width + 3) // (longest + max(n.cell_len for n in numbers) + 4), len(names)), 1)
        if len(names) <= 4 * across:
            break
    grid = Table.grid(padding=(0, 1))
    down = -(-len(names) // across)
    for row in range(down):
        cells = [
            (Text.assemble("  " * (n >= down), names[n]), numbers[n]) for n in range(row, len(names), down)
        ]
        grid.add_row(*(cell for pair in cells for cell in pair))
    return Align.center(grid)


def _named(settings: Settings, one: Scored, p: Prediction, doubted: bool, width: int) -> Text:
    return look.joined(
        look.cut(p.property, width, look.DIM), results.number(settings, one, p, doubted), by=" "
    )
